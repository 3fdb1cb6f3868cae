//go:build integration && !linux

package inspector

import "syscall"

// dieWithParent has no portable form; here only cleanup ends a child.
func dieWithParent() *syscall.SysProcAttr { return nil }
