package pgtest

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"net"
	"os"
	osexec "os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
)

// A Server is a PostgreSQL on loopback that belongs to the tests.
type Server struct {
	dir     string
	port    int
	process *osexec.Cmd
}

// Private starts a server for one test, which may stop it and start it again.
func Private(t testing.TB) *Server {
	t.Helper()
	return PrivateIn(t, "")
}

// PrivateIn is Private with the server's data under a given folder.
func PrivateIn(t testing.TB, parent string) *Server {
	t.Helper()
	s, err := newServer(parent)
	need(t, err)
	t.Cleanup(s.Remove)
	return s
}

// Program finds one of PostgreSQL's programs, which Debian keeps off the PATH.
func Program(name string) (string, error) {
	if found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/" + name); len(found) > 0 {
		return found[len(found)-1], nil
	}
	if found, err := osexec.LookPath(name); err == nil {
		return found, nil
	}
	return "", ErrNotInstalled
}

// Unprivileged prepares a program that refuses to run as root, and gives it a folder to work in.
func Unprivileged(dir, program string, args ...string) (*osexec.Cmd, error) {
	cmd := osexec.CommandContext(context.Background(), program, args...)
	cmd.Dir, cmd.SysProcAttr = dir, DieWithParent()
	if os.Geteuid() != 0 {
		return cmd, nil
	}
	nobody, err := user.Lookup("nobody")
	if err != nil {
		return nil, err
	}
	uid, _ := strconv.Atoi(nobody.Uid)
	gid, _ := strconv.Atoi(nobody.Gid)
	cmd.SysProcAttr.Credential = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
	return cmd, filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		return cmp.Or(err, os.Lchown(path, uid, gid))
	})
}

// FreePort returns a loopback port that nothing is listening on.
func FreePort() (int, error) {
	l, err := new(net.ListenConfig).Listen(context.Background(), "tcp", "127.0.0.1:0")
	if err != nil {
		return 0, err
	}
	return l.Addr().(*net.TCPAddr).Port, l.Close()
}

// Standby starts a copy of a server, which replays its WAL until it is promoted.
func (s *Server) Standby(t testing.TB) *Server {
	t.Helper()
	standby, err := startServer("", func(dir string) error {
		return run(dir, "pg_basebackup", "-D", dir, "-d", s.URL(), "--write-recovery-conf", "--checkpoint=fast", "--no-sync")
	})
	need(t, err)
	t.Cleanup(standby.Remove)
	return standby
}

// Promote makes a standby the primary.
func (s *Server) Promote(t testing.TB) {
	t.Helper()
	Exec(t, s.URL(), `SELECT pg_promote()`)
}

// Demote stops a primary, once its standbys have all of its WAL, and starts it again as a standby.
func (s *Server) Demote(t testing.TB) {
	t.Helper()
	s.stop(syscall.SIGINT)
	need(t, os.WriteFile(filepath.Join(s.dir, "standby.signal"), nil, 0o644))
	need(t, s.Start())
}

func newServer(parent string) (*Server, error) { return startServer(parent, initialize) }

// startServer starts a server on the data that fill puts in a new folder.
func startServer(parent string, fill func(dir string) error) (_ *Server, err error) {
	s := &Server{}
	if s.port, err = FreePort(); err != nil {
		return nil, err
	}
	if s.dir, err = os.MkdirTemp(parent, "docket-postgres-"); err != nil {
		return nil, err
	}
	if err = fill(s.dir); err == nil {
		err = s.Start()
	}
	if err != nil {
		s.Remove()
		return nil, err
	}
	return s, nil
}

// run runs one of PostgreSQL's programs to its end.
func run(dir, name string, args ...string) error {
	cmd, err := command(dir, name, args...)
	if err != nil {
		return err
	}
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w: %s", name, err, out)
	}
	return nil
}

func command(dir, name string, args ...string) (*osexec.Cmd, error) {
	program, err := Program(name)
	if err != nil {
		return nil, err
	}
	return Unprivileged(dir, program, args...)
}

// Address returns the server's host and port.
func (s *Server) Address() string { return fmt.Sprint("127.0.0.1:", s.port) }

// URL returns the address of the server's own database.
func (s *Server) URL() string {
	return "postgres://docket@" + s.Address() + "/postgres?sslmode=disable"
}

// Start starts the server, and waits until it answers. A benchmark's syncs its commits. A test's does not: tests kill
// processes, never the machine, and that loses nothing that was written.
func (s *Server) Start() (err error) {
	s.process, err = command(s.dir, "postgres", "-D", s.dir, "-p", strconv.Itoa(s.port),
		"-c", "listen_addresses=127.0.0.1", "-c", "unix_socket_directories=", "-c", "max_connections=400", "-c", fmt.Sprint("fsync=", !testing.Testing()))
	if err == nil {
		err = s.process.Start()
	}
	if err != nil {
		s.process = nil
		return err
	}
	return awaitAnswer(s.URL())
}

// Crash stops the server without a checkpoint, as a power cut would.
func (s *Server) Crash() { s.stop(syscall.SIGQUIT) }

func (s *Server) stop(how syscall.Signal) {
	if s.process != nil {
		_ = s.process.Process.Signal(how)
		_ = s.process.Wait()
		s.process = nil
	}
}

// Remove stops the server and deletes its data.
func (s *Server) Remove() {
	s.Crash()
	_ = os.RemoveAll(s.dir)
}
