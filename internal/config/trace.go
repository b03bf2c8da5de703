package config

// Trace is the section of `testwright trace`.
type Trace struct {
	Shared
}
