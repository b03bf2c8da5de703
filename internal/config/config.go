// Package config finds the project root and reads its options from testwright.yaml and the
// environment. Flags and tool arguments, which beat both, are the caller's business.
package config

import (
	"path/filepath"
	"reflect"
	"time"

	"github.com/testwright/testwright/internal/diag"
)

// FileName is the configuration file in the project root.
const FileName = "testwright.yaml"

// Config is a project's options. A zero field means the command's own default.
//
// The structs are the whole schema. A field with a section tag is a command's section, and embeds
// Shared. A field with an option tag is an option: its name, then optionally its kind, which is
// positive, path or program. A oneof tag lists the values allowed.
type Config struct {
	Shared
	Unit   Unit   `section:"unit" once:"function module crash_log accept list"`
	Record Record `section:"record" once:"name"`
	E2E    E2E    `section:"e2e" once:"test_name part last_n_actions tag verify"`
	Play   Play   `section:"play"`
	Trace  Trace  `section:"trace"`
	Heal   Heal   `section:"heal" once:"write"`
	Report Report `section:"report"`
	Model  Model  `section:"model"`
	Store  Store  `section:"store"`
}

// Shared is what every command takes. It is set at the top level, and a section may override it.
type Shared struct {
	Offline bool   `option:"offline"`
	Python  string `option:"python,program"`
	Z3      string `option:"z3,program"`
	Node    string `option:"node,program"`
	Browser string `option:"browser,program"`
}

// Unit is the section of `testwright unit` and generate_unit_tests.
type Unit struct {
	Shared
	Framework  string        `option:"framework" oneof:"pytest unittest jest mocha vitest"`
	DataDriven bool          `option:"data_driven"`
	MaxTests   int           `option:"max_tests,positive"`
	Effort     string        `option:"effort" oneof:"quick normal deep"`
	Timeout    time.Duration `option:"timeout,positive"`
	Seed       int64         `option:"seed"`
	EnvFile    string        `option:"env,path"`
	Setup      string        `option:"setup"`
	Jobs       int           `option:"jobs,positive"`
	Shard      string        `option:"shard"`
	Out        string        `option:"out,path"`
}

// Load reads root's testwright.yaml, if there is one, and lays the environment over it. Paths
// from the file come back absolute; those from the environment come back as they were given.
func Load(root string, getenv func(string) string) (*Config, error) {
	config := new(Config)
	if err := readFile(filepath.Join(root, FileName), sectionsOf(config)); err != nil {
		return nil, err
	}
	return withEnvironment(config, getenv)
}

// FromEnvironment is Load without a file.
func FromEnvironment(getenv func(string) string) (*Config, error) {
	return withEnvironment(new(Config), getenv)
}

func withEnvironment(config *Config, getenv func(string) string) (*Config, error) {
	for _, section := range sectionsOf(config) {
		for _, option := range section.options {
			name := section.variable(option)
			if text := getenv(name); text != "" {
				if err := option.set(text, ""); err != nil {
					return nil, diag.New("%s %w", name, err)
				}
			}
		}
	}
	return config, nil
}

// EveryShared returns each section's copy of the shared options.
func (c *Config) EveryShared() (all []*Shared) {
	for field, value := range reflect.ValueOf(c).Elem().Fields() {
		if field.Tag.Get("section") != "" {
			all = append(all, value.FieldByName("Shared").Addr().Interface().(*Shared))
		}
	}
	return all
}
