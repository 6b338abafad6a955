// Package git gives each attempt at a lane a worktree of its own, and turns what the agent leaves there into commits.
// It runs the system's git.
//
// A worktree is not registered in the user's clone. It has two git folders, which borrow the clone's objects: one for the
// agent, in which this package never runs git, and a private one. Commands on the private one read no configuration but their
// own, so nothing that an agent writes can name a hook, a filter or a merge driver.
package git

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"
)

// The least version is the first whose merge-tree merges without a checkout.
const leastMajor, leastMinor = 2, 38

// A runner runs git in one folder, with one environment.
type runner struct {
	dir string
	env []string
}

// locating are the variables that would point git at another repository, as they do inside a hook.
var locating = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES",
	"GIT_NAMESPACE", "GIT_PREFIX", "GIT_SHALLOW_FILE", "GIT_GRAFT_FILE", "GIT_QUARANTINE_PATH", "GIT_CONFIG",
}

// asUser runs git with the user's settings and credentials.
func asUser(dir string) runner {
	return runner{dir, slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(locating, name)
	})}
}

// isolated runs git on a folder that this package made, with no settings but that folder's.
func isolated(gitDir string) runner {
	env := slices.DeleteFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "GIT_") })
	return runner{gitDir, env}.with("GIT_DIR="+gitDir, "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_ATTR_NOSYSTEM=1", "LC_ALL=C")
}

func (r runner) with(variables ...string) runner {
	return runner{r.dir, slices.Concat(r.env, variables)}
}

// unattended keeps git from asking for a password, and from running hooks.
func (r runner) unattended(ctx context.Context, in io.Reader, out io.Writer, args ...string) error {
	return r.with("GIT_TERMINAL_PROMPT=0").exec(ctx, in, out, []string{"-c", "core.hooksPath=" + os.DevNull, "-c", "core.fsmonitor=false"}, args)
}

func (r runner) exec(ctx context.Context, in io.Reader, out io.Writer, options, args []string) error {
	var complaint bytes.Buffer
	cmd := exec.CommandContext(ctx, "git", slices.Concat(options, args)...) //nolint:gosec // the arguments are this package's
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = r.dir, r.env, in, out, &complaint
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) } // git then removes its lock files
	cmd.WaitDelay = 5 * time.Second
	if err := cmd.Run(); err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return &failure{command: args[0], complaint: strings.TrimSpace(complaint.String()), cause: cmp.Or(ctx.Err(), err)}
	}
	return nil
}

// feed gives a command some input, and returns its output less the final newline.
func (r runner) feed(ctx context.Context, input string, args ...string) (string, error) {
	var out strings.Builder
	err := r.unattended(ctx, strings.NewReader(input), &out, args...)
	return strings.TrimSuffix(out.String(), "\n"), err
}

func (r runner) text(ctx context.Context, args ...string) (string, error) {
	return r.feed(ctx, "", args...)
}

func (r runner) run(ctx context.Context, args ...string) error {
	return r.unattended(ctx, nil, nil, args...)
}

// list returns the output of a command that was given -z.
func (r runner) list(ctx context.Context, args ...string) ([]string, error) {
	out, err := r.text(ctx, args...)
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 }), err
}

// A failure is a command's, in git's own words.
type failure struct {
	command, complaint string
	cause              error
}

func (f *failure) Error() string {
	return "git " + f.command + ": " + cmp.Or(f.complaint, f.cause.Error())
}
func (f *failure) Unwrap() error { return f.cause }

// saidNo tells an answer, such as "not found" or "they conflict", from a failure.
func saidNo(err error) bool {
	exit, ok := errors.AsType[*exec.ExitError](err)
	return ok && exit.ExitCode() == 1
}

func checkVersion(ctx context.Context) error {
	version, err := asUser("").text(ctx, "version")
	if err != nil {
		return fmt.Errorf("work in a repository needs git %d.%d or later: %w", leastMajor, leastMinor, err)
	}
	var major, minor int
	if _, err := fmt.Sscanf(version, "git version %d.%d", &major, &minor); err != nil || cmp.Or(major-leastMajor, minor-leastMinor) < 0 {
		return fmt.Errorf("work in a repository needs git %d.%d or later, and this machine has %s", leastMajor, leastMinor, version)
	}
	return nil
}

// ErrTooLarge says that a bundle would exceed its limit.
var ErrTooLarge = errors.New("the commits are too large to store")

// upTo returns the start of a command's output, with ErrTooLarge if there is more.
func (r runner) upTo(ctx context.Context, limit int, input string, args ...string) ([]byte, error) {
	out := limitedWriter{limit: limit}
	err := r.unattended(ctx, strings.NewReader(input), &out, args...)
	if out.overflowed {
		err = ErrTooLarge
	}
	return out.kept, err
}

type limitedWriter struct {
	kept       []byte
	limit      int
	overflowed bool
}

func (w *limitedWriter) Write(p []byte) (int, error) {
	n := min(len(p), w.limit-len(w.kept))
	if w.kept = append(w.kept, p[:n]...); n < len(p) {
		w.overflowed = true
		return n, ErrTooLarge
	}
	return n, nil
}
