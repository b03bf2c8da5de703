package mcpserver

func (s *server) addTimelineTools() error { return nil }
