// Package app has one function for each command. The command line and the MCP server both call
// it, and it wires the other packages together.
package app

import "github.com/testwright/testwright/internal/config"

// Env is what every command is given.
type Env struct {
	Root    string // the project root, absolute
	Dir     string // what relative paths are relative to, absolute
	Offline bool   // install nothing
	// Contained refuses to read or write any path outside Root.
	Contained bool
	Store     config.Store
	// Progress and Notice may be nil, and are called from several goroutines, one at a time.
	Progress func(done, total int, what string)
	Notice   func(line string)
}
