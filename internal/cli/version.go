package cli

import "runtime/debug"

// release is set by the linker, in a build for a package.
var release string

// version is the release's, or else the module's, which the go command takes from the tag or commit that it builds.
func version() string {
	if release != "" {
		return release
	}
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
