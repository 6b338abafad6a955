package pgtest

import "syscall"

// DieWithParent keeps a test that panics or times out from leaving its servers running.
func DieWithParent() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGQUIT} }
