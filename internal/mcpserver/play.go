package mcpserver

func (s *server) addPlayTest() error { return nil }
