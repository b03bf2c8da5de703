package mcpserver

func (s *server) addGeneratingTools() error { return nil }
