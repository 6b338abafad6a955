package harness

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"docket/tests/pgtest"
)

// A Disk is a small file system in memory. It is mounted in a namespace that ends with the test, so only the
// test's own goroutine can see it, and the processes which that goroutine starts.
type Disk struct {
	Path string
	t    testing.TB
}

// NewDisk mounts an empty disk of some MiB.
func NewDisk(t testing.TB, mebibytes int) Disk {
	t.Helper()
	path, err := os.MkdirTemp("", "docket-disk-") // PostgreSQL's user could not enter t.TempDir
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.Remove(path) })

	if err = ownMounts(t); err == nil {
		err = syscall.Mount("tmpfs", path, "tmpfs", 0, fmt.Sprintf("size=%dm", mebibytes))
	}
	if err != nil {
		pgtest.Lacking(t, fmt.Sprintf("cannot mount a file system in a namespace, which takes root: %v", err))
	}
	return Disk{path, t}
}

// ownMounts puts the test's thread in a mount namespace of its own, until the test ends. The thread is then brought
// back, as Go would otherwise end it, and with it whatever other tests had started from it to die with their parent.
func ownMounts(t testing.TB) error {
	folder, err := os.Getwd()
	if err != nil {
		return err
	}
	home, err := os.Open("/proc/thread-self/ns/mnt")
	if err != nil {
		return err
	}
	t.Cleanup(func() { _ = home.Close() })
	runtime.LockOSThread()
	if err := syscall.Unshare(syscall.CLONE_NEWNS); err != nil {
		runtime.UnlockOSThread()
		return err
	}
	t.Cleanup(func() {
		if err := errors.Join(unix.Setns(int(home.Fd()), unix.CLONE_NEWNS), os.Chdir(folder)); err != nil {
			t.Fatalf("leave the mount namespace: %v", err)
		}
		runtime.UnlockOSThread()
	})
	return syscall.Mount("", "/", "", syscall.MS_REC|syscall.MS_PRIVATE, "")
}

func (d Disk) ballast() string { return filepath.Join(d.Path, "ballast") }

// Fill takes up all the space that is free, but for some bytes.
func (d Disk) Fill(spare int64) {
	d.t.Helper()
	file, err := os.OpenFile(d.ballast(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		d.t.Fatal(err)
	}
	defer file.Close()
	for block := make([]byte, 1<<20); err == nil; {
		_, err = file.Write(block)
	}
	if !errors.Is(err, syscall.ENOSPC) {
		d.t.Fatal(err)
	}
	info, err := file.Stat()
	if err == nil {
		err = file.Truncate(info.Size() - spare)
	}
	if err != nil {
		d.t.Fatal(err)
	}
}

// Free gives back what Fill took.
func (d Disk) Free() {
	d.t.Helper()
	if err := os.Remove(d.ballast()); err != nil {
		d.t.Fatal(err)
	}
}
