package config

// Record is the section of `testwright record`.
type Record struct {
	Shared
}
