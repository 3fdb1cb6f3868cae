//go:build unix && !linux

package javapeer

import "syscall"

// dieWithParent has no portable form; here only cleanup ends a child.
func dieWithParent() *syscall.SysProcAttr { return nil }
