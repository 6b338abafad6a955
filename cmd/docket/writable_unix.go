//go:build unix

package main

import "syscall"

// mayWrite asks the system, and writes nothing.
func mayWrite(path string) error {
	const readAndWrite = 4 | 2
	return syscall.Access(path, readAndWrite)
}
