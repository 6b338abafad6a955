package pgtest

import (
	"context"
	"fmt"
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
	return cmd, os.Chown(dir, uid, gid)
}

// FreePort returns a loopback port that nothing is listening on.
func FreePort() (int, error) {
	l, err := new(net.ListenConfig).Listen(context.Background(), "tcp", "127.0.0.1:0")
	if err != nil {
		return 0, err
	}
	return l.Addr().(*net.TCPAddr).Port, l.Close()
}

func newServer(parent string) (_ *Server, err error) {
	s := &Server{}
	if s.port, err = FreePort(); err != nil {
		return nil, err
	}
	if s.dir, err = os.MkdirTemp(parent, "docket-postgres-"); err != nil {
		return nil, err
	}
	initdb, err := s.command("initdb", "-D", s.dir, "-U", "docket", "-A", "trust", "-E", "UTF8", "--locale=C", "--no-sync")
	if err == nil {
		if out, failed := initdb.CombinedOutput(); failed != nil {
			err = fmt.Errorf("initdb: %w: %s", failed, out)
		}
	}
	if err == nil {
		err = s.Start()
	}
	if err != nil {
		s.Remove()
		return nil, err
	}
	return s, nil
}

func (s *Server) command(name string, args ...string) (*osexec.Cmd, error) {
	program, err := Program(name)
	if err != nil {
		return nil, err
	}
	return Unprivileged(s.dir, program, args...)
}

// URL returns the address of the server's own database.
func (s *Server) URL() string {
	return fmt.Sprintf("postgres://docket@127.0.0.1:%d/postgres?sslmode=disable", s.port)
}

// Start starts the server, and waits until it answers. A benchmark's syncs its commits. A test's does not: tests kill
// processes, never the machine, and that loses nothing that was written.
func (s *Server) Start() (err error) {
	s.process, err = s.command("postgres", "-D", s.dir, "-p", strconv.Itoa(s.port),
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
func (s *Server) Crash() {
	if s.process != nil {
		_ = s.process.Process.Signal(syscall.SIGQUIT)
		_ = s.process.Wait()
		s.process = nil
	}
}

// Remove stops the server and deletes its data.
func (s *Server) Remove() {
	s.Crash()
	_ = os.RemoveAll(s.dir)
}
