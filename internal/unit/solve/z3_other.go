//go:build !linux

package solve

import "syscall"

// Here Z3 exits when it next reads its closed input, which the resource limit makes soon.
func dieWithParent() *syscall.SysProcAttr { return nil }
