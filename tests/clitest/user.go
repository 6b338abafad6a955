// Package clitest runs the command line as a user would.
package clitest

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"docket/tests/expect"
	"docket/tests/harness"
)

// A User runs the binary against one server with one token.
type User struct {
	T                 *testing.T
	URL, Token, Stdin string
	Env               []string
	Dir               string // in which commands are run
}

// Start makes a test parallel, starts a node, and returns its admin at the command line and at the API.
func Start(t *testing.T) (User, *harness.Client) {
	t.Helper()
	t.Parallel()
	admin := harness.SQLite(t).Start(t).Admin()
	return User{T: t, URL: admin.URL, Token: admin.Token}, admin
}

// As returns a user with another token.
func (u User) As(token string) User {
	u.Token = token
	return u
}

// Typing returns a user who gives a command some input.
func (u User) Typing(stdin string) User {
	u.Stdin = stdin
	return u
}

// Launch starts a command, and does not wait for it.
func (u User) Launch(args ...string) Process {
	u.T.Helper()
	ctx, cancel := context.WithTimeout(u.T.Context(), time.Minute)
	u.T.Cleanup(cancel)
	p := Process{t: u.T, dir: u.T.TempDir(), Cmd: harness.Command(ctx, append([]string{"DOCKET_URL=" + u.URL, "DOCKET_TOKEN=" + u.Token}, u.Env...), args...)}
	p.Cmd.Dir = u.Dir
	stdout, err1 := os.Create(filepath.Join(p.dir, "stdout"))
	stderr, err2 := os.Create(filepath.Join(p.dir, "stderr"))
	p.Cmd.Stdin, p.Cmd.Stdout, p.Cmd.Stderr = strings.NewReader(u.Stdin), stdout, stderr
	if err := errors.Join(err1, err2, p.Cmd.Start(), stdout.Close(), stderr.Close()); err != nil {
		u.T.Fatal(err)
	}
	return p
}

// Run returns what a command prints. The command must succeed.
func (u User) Run(args ...string) string {
	u.T.Helper()
	return u.Launch(args...).Exits(0).Stdout()
}

// ID runs a command that must print one word.
func (u User) ID(args ...string) string {
	u.T.Helper()
	out := u.Run(args...)
	words := strings.Fields(out)
	if len(words) != 1 || out != words[0]+"\n" {
		u.T.Fatalf("docket %q: want one word, got %q", args, out)
	}
	return words[0]
}

// JSON is Run with --json.
func (u User) JSON(args ...string) harness.JSON {
	u.T.Helper()
	return harness.Parse(u.T, u.Run(append(args, "--json")...))
}

// Fails returns the complaint of a command that must print nothing else.
func (u User) Fails(args ...string) string {
	u.T.Helper()
	p := u.Launch(args...).Exits(1)
	expect.SameText(u.T, p.Stdout(), "")
	return p.Stderr()
}
