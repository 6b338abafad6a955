package wrapper

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"time"

	"docket/host/sandbox"
)

// exitGrace is how long a program has between SIGTERM and SIGKILL.
const exitGrace = 2 * time.Second

// policy returns the sandbox of one program. Remove its scratch folder afterwards.
func (at *attempt) policy(p Place, readOnly bool) (sandbox.Policy, error) {
	scratch, err := os.MkdirTemp(p.Scratch, "docket-")
	return sandbox.Policy{
		Settings: at.Sandbox, Self: at.self, Work: p.Work, ReadOnly: readOnly, Scratch: scratch,
		Project: cmp.Or(string(at.Repository.Name), p.Work), Readable: p.Readable, Writable: p.Writable, Hidden: at.Hidden,
	}, err
}

// explained adds to the output of a program that failed what the sandbox had to do with it, if anything.
func explained(policy sandbox.Policy, output string) string {
	return strings.TrimSpace(strings.TrimSpace(output) + "\n" + policy.Explain(output))
}

// execute runs a program, and leaves nothing behind that it started.
func execute(ctx context.Context, c sandbox.Command, work string, stdout, stderr io.Writer) error {
	cmd := exec.CommandContext(ctx, c.Argv[0], c.Argv[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = work, c.Env, strings.NewReader(c.Stdin), stdout, stderr
	cmd.SysProcAttr, cmd.WaitDelay = ownGroup(), exitGrace
	cmd.Cancel = func() error { return interruptGroup(cmd.Process) }

	runtime.LockOSThread() // the program is bound to the thread that starts it
	defer runtime.UnlockOSThread()
	bind(cmd.SysProcAttr)
	if err := cmd.Start(); err != nil {
		return err
	}
	err := cmd.Wait()
	killGroup(cmd.Process)
	killStrays()
	// The delay runs out when something that the program left running holds its output open.
	if errors.Is(err, exec.ErrWaitDelay) {
		return nil
	}
	return err
}
