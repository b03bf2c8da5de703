package config

// Model is the section that names a language model.
type Model struct {
	Shared
}
