//go:build integration

package outbox

import "syscall"

// dieWithParent covers the ends that run no cleanup: a timeout, a crash, a kill.
func dieWithParent() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }
