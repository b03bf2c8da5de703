package config

import "time"

// Model is the section that names a language model. Without a name, none is used.
type Model struct {
	Shared
	Provider string `option:"provider" oneof:"openai anthropic"`
	URL      string `option:"url"`
	Name     string `option:"name"`
	// KeyVariable is the name of the variable that holds the key, so that the key is in no file.
	KeyVariable string        `option:"key_variable"`
	Timeout     time.Duration `option:"timeout,positive"`
}
