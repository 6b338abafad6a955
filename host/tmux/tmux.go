// Package tmux gives each job a session of titled panes. A pane runs a wrapper that calls back on a socket, so all
// that tmux is ever told is a session's name and two paths, and a pane closes by itself when its host has gone.
package tmux

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"docket/host/wrapper"
)

const (
	orchestrator = "orchestrator"
	// panesPerWindow keeps each readable, and the window from running out of room.
	panesPerWindow = 9
	patience       = 15 * time.Second
)

// A Server is a tmux server of the host's own. It runs while it has a session.
type Server struct {
	// Socket is what tmux -S takes.
	Socket string

	program, self, dir string
	env                []string
	panes              atomic.Int64
}

// Find returns the path of a tmux that runs.
func Find(ctx context.Context) (string, error) {
	program, err := exec.LookPath("tmux")
	if err != nil {
		return "", err
	}
	return program, exec.CommandContext(ctx, program, "-V").Run()
}

// New prepares a server whose panes run the docket at self. Without a socket, it has one in a temporary folder.
func New(program, socket, self string, env []string) (*Server, error) {
	dir, err := os.MkdirTemp("", "docket-tmux-")
	if socket == "" {
		socket = filepath.Join(dir, "tmux")
	}
	return &Server{Socket: socket, program: program, self: self, dir: dir, env: env}, err
}

// Close removes the server's files. Close its sessions first.
func (s *Server) Close() { _ = os.RemoveAll(s.dir) }

func (s *Server) run(ctx context.Context, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, s.program, append([]string{"-u", "-f", os.DevNull, "-S", s.Socket}, args...)...)
	cmd.Env, cmd.Stderr, cmd.WaitDelay = s.env, &stderr, time.Second
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("tmux %s: %w: %s", args[0], err, bytes.TrimSpace(stderr.Bytes()))
	}
	return strings.TrimSpace(string(out)), nil
}

// A Session is one job's panes. They open when the first is taken.
type Session struct {
	Name string

	server *Server
	mu     sync.Mutex
	panes  []*pane // of the team
	board  *pane
}

type pane struct {
	id, title string
	listener  *net.UnixListener
	busy      bool
}

var special = regexp.MustCompile(`[^A-Za-z0-9_-]`)

// Session returns a session that has not been opened.
func (s *Server) Session(name string) *Session {
	return &Session{Name: special.ReplaceAllString(name, "_"), server: s}
}

// Take returns a link to a free pane with a title. First it opens whichever of the team's panes are missing, so one
// that somebody closed comes back. Closing the link frees the pane.
func (s *Session) Take(ctx context.Context, team []string, title string) (wrapper.Link, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.seat(ctx, team); err != nil {
		return nil, err
	}
	i := slices.IndexFunc(s.panes, func(p *pane) bool { return p.title == title && !p.busy })
	if i < 0 {
		if err := s.add(ctx, title); err != nil {
			return nil, err
		}
		i = len(s.panes) - 1
	}
	p := s.panes[i]
	conn, err := p.accept()
	if err != nil {
		return nil, err
	}
	p.busy = true
	return taken{conn, sync.OnceFunc(func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		p.busy = false
	})}, nil
}

type taken struct {
	*net.UnixConn
	free func()
}

func (t taken) Close() error {
	defer t.free()
	return t.UnixConn.Close()
}

func (s *Session) seat(ctx context.Context, team []string) (err error) {
	listed, _ := s.server.run(ctx, "list-panes", "-s", "-t", s.target(), "-F", "#{pane_id}") // none, if there is no session
	if ctx.Err() != nil {
		return ctx.Err()
	}
	open := strings.Fields(listed)
	gone := func(p *pane) bool {
		if slices.Contains(open, p.id) {
			return false
		}
		_ = p.listener.Close()
		return true
	}
	s.panes = slices.DeleteFunc(s.panes, gone)
	if s.board == nil || gone(s.board) {
		how := []string{"new-window", "-d", "-t", s.target()}
		if len(open) == 0 {
			how = []string{"new-session", "-d", "-s", s.Name, "-x", "240", "-y", "72"}
		}
		// A server that is just leaving, as its last session has closed, refuses once.
		if s.board, err = s.open(ctx, orchestrator, how); err != nil {
			if s.board, err = s.open(ctx, orchestrator, how); err != nil {
				return err
			}
		}
	}
	for _, title := range team {
		if !slices.ContainsFunc(s.panes, func(p *pane) bool { return p.title == title }) {
			if err := s.add(ctx, title); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *Session) target() string { return "=" + s.Name + ":" }

func (s *Session) add(ctx context.Context, title string) (err error) {
	var p *pane
	if last := append([]*pane{s.board}, s.panes...)[len(s.panes)]; (len(s.panes)+1)%panesPerWindow != 0 {
		p, _ = s.open(ctx, title, []string{"split-window", "-d", "-t", last.id}) // a small terminal may leave no room
	}
	if p == nil {
		if p, err = s.open(ctx, title, []string{"new-window", "-d", "-t", s.target()}); err != nil {
			return err
		}
	}
	s.panes = append(s.panes, p)
	_, err = s.server.run(ctx, "select-layout", "-t", p.id, "tiled", ";", "set-option", "-w", "-t", p.id, "pane-border-status", "top")
	return err
}

func (s *Session) open(ctx context.Context, title string, how []string) (_ *pane, err error) {
	socket := filepath.Join(s.server.dir, strconv.FormatInt(s.server.panes.Add(1), 10))
	p := &pane{title: title}
	if p.listener, err = net.ListenUnix("unix", &net.UnixAddr{Net: "unix", Name: socket}); err != nil {
		return nil, err
	}
	// Given a command in several words, tmux runs it without a shell.
	if p.id, err = s.server.run(ctx, append(how, "-P", "-F", "#{pane_id}", s.server.self, "host", "exec", "--pane", socket)...); err == nil {
		err = p.tell(func(link wrapper.Link) error { return wrapper.Title(link, title) })
	}
	if err != nil {
		return nil, errors.Join(err, p.listener.Close())
	}
	return p, nil
}

func (p *pane) accept() (*net.UnixConn, error) {
	_ = p.listener.SetDeadline(time.Now().Add(patience)) // a closed listener shows below
	conn, err := p.listener.AcceptUnix()
	if err != nil {
		return nil, fmt.Errorf("the pane of %s does not answer: %w", p.title, err)
	}
	return conn, nil
}

func (p *pane) tell(say func(wrapper.Link) error) error {
	conn, err := p.accept()
	if err != nil {
		return err
	}
	return errors.Join(say(conn), conn.Close())
}

// Announce adds a line to the orchestrator's pane, if that is open.
func (s *Session) Announce(line string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.board != nil && s.board.tell(func(link wrapper.Link) error {
		_, err := fmt.Fprintln(wrapper.Screen(link), line)
		return err
	}) != nil {
		_ = s.board.listener.Close()
		s.board = nil
	}
}

// Close ends the panes, and with the last of them the session.
func (s *Session) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, p := range append(s.panes, s.board) {
		if p != nil {
			_ = p.listener.Close()
		}
	}
	s.panes, s.board = nil, nil
}
