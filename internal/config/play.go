package config

// Play is the section of `testwright play`.
type Play struct {
	Shared
}
