//go:build !linux

package wrapper

import "syscall"

// Only Linux lets a process inherit its descendants. Elsewhere, one that leaves the agent's group is out of reach.

func bind(*syscall.SysProcAttr) {}

func killStrays() {}
