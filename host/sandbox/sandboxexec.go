//go:build !linux

package sandbox

import (
	"context"
	"errors"
	"os/exec"
	"runtime"
	"slices"
	"sync"

	"docket/domain/lane"
)

// available tries the profile, which fails inside another sandbox.
var available = sync.OnceValue(func() lane.Sandbox {
	probe := rules{Read: resolveAll(system), Write: devices}.command("", []string{"/usr/bin/true"})
	if runtime.GOOS == "darwin" && exec.CommandContext(context.Background(), probe[0], probe[1:]...).Run() == nil {
		return lane.SandboxExec
	}
	return lane.Unconfined
})

func (r rules) command(_ string, argv []string) []string {
	return slices.Concat([]string{"/usr/bin/sandbox-exec"}, r.seatbelt(), argv)
}

// Enter is `docket host confine`, which only Linux needs.
func Enter([]string) error { return errors.New("only Linux has Landlock") }
