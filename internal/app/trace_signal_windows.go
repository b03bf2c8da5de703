package app

import (
	"os"
	"os/exec"
)

// prepareSignals passes nothing on, since a console sends its events to every process that it has.
func prepareSignals(*exec.Cmd) func(os.Signal) { return func(os.Signal) {} }
