package mcpserver

func (s *server) addRecordingTools() error { return nil }
