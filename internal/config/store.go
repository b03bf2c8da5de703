package config

// Store is the section of the store.
type Store struct {
	Shared
}
