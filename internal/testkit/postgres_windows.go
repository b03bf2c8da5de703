package testkit

import (
	"os/exec"
	"testing"
)

// dropRoot has nothing to do where there is no root.
func dropRoot(testing.TB, *exec.Cmd) {}
