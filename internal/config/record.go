package config

// Record is the section of `testwright record` and start_recording.
type Record struct {
	Shared
	Attach    string `option:"attach"`
	Extension bool   `option:"extension"`
	Headless  bool   `option:"headless"`
	Fresh     bool   `option:"fresh"`
}
