package config

// Report is the section of `testwright report`.
type Report struct {
	Shared
	Format string `option:"format" oneof:"html json junit ctrf"`
	Out    string `option:"out,path"`
}
