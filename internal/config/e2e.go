package config

// E2E is the section of `testwright e2e`.
type E2E struct {
	Shared
}
