package config

// Store is the section of the store, which recording, tracing and playing share.
type Store struct {
	Shared
	Redact   []string `option:"redact"`
	KeepRuns int      `option:"keep_runs,positive"`
}
