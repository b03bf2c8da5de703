package config

// Report is the section of `testwright report`.
type Report struct {
	Shared
}
