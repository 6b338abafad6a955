//go:build unix

package wrapper

import (
	"os"
	"syscall"
)

// ownGroup starts a process in a session of its own, so that it also has no terminal to read from or to type into.
func ownGroup() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

func interruptGroup(leader *os.Process) error { return syscall.Kill(-leader.Pid, syscall.SIGTERM) }

func killGroup(leader *os.Process) {
	_ = syscall.Kill(-leader.Pid, syscall.SIGKILL) // as a rule, nobody is left in it
}
