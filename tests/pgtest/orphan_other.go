//go:build !linux

package pgtest

import "syscall"

// DieWithParent does nothing here: only Linux offers it.
func DieWithParent() *syscall.SysProcAttr { return &syscall.SysProcAttr{} }
