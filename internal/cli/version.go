package cli

import "runtime/debug"

// version is the module's version, which the go command takes from the tag or commit that it builds.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

func (s *session) printVersion() error {
	result := struct {
		Success  bool     `json:"success"`
		Warnings []string `json:"warnings"`
		Version  string   `json:"version"`
	}{true, []string{}, version()}
	return s.finish(result, nil, false, func() { s.stdout.line("testwright %s", result.Version) })
}
