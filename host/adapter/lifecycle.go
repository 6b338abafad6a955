package adapter

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"docket/domain/lane"
	"docket/domain/roster"
	"docket/host/bus"
)

// A program is all that an adapter has to add to the lifecycle.
type program interface {
	Dialect
	profile() profile
	// invoke runs the program unattended, on a prompt from stdin.
	invoke(l Launch) Part
	// declare runs the specialist as one of the program's own agents.
	declare(l Launch) Part
}

// A profile is what a program can do, before the operator takes anything away.
type profile struct {
	versioned   bool // it answers --version
	support     lane.ToolSupport
	permissions []lane.Permission
	surfaces    map[lane.Concern]lane.Fidelity // where they differ from usualSurfaces
}

// lifecycle is the concerns that are the same for every program.
type lifecycle struct {
	program
	settings Settings
}

func (a lifecycle) Capabilities(ctx context.Context) (lane.Manifest, error) {
	m := lane.Manifest{
		Schema: lane.ManifestSchema, Kind: a.settings.Kind, Source: "docket-host", TierModels: a.settings.Models,
		Support: a.support(), Permissions: a.permissions(), Surfaces: maps.Clone(usualSurfaces),
	}
	maps.Copy(m.Surfaces, a.profile().surfaces)
	if len(m.Permissions) == 0 {
		return m, fmt.Errorf("this %s can enforce only %v, and permissions lists none of those", m.Kind, a.profile().permissions)
	}
	for _, tier := range roster.Tiers {
		if a.runs(tier) {
			m.Tiers = append(m.Tiers, tier)
		}
	}
	m.Models = slices.Compact(slices.Sorted(maps.Values(m.TierModels)))
	err := a.installed()
	if err == nil && a.profile().versioned {
		m.Version, err = a.version(ctx)
	}
	return m, err
}

func (a lifecycle) support() lane.ToolSupport {
	s := a.profile().support
	s.Tmux, s.PreToolUseAsk = false, slices.Contains(a.permissions(), lane.Ask)
	return s
}

func (a lifecycle) permissions() []lane.Permission {
	return slices.DeleteFunc(slices.Clone(a.profile().permissions), func(p lane.Permission) bool {
		return a.settings.Permissions != nil && !slices.Contains(a.settings.Permissions, p)
	})
}

func (a lifecycle) runs(tier roster.Tier) bool {
	return len(a.settings.Models) == 0 || a.settings.Models[tier] != ""
}

func (a lifecycle) installed() error {
	for _, command := range [][]string{a.settings.Command, a.settings.ReadOnlyCommand} {
		if len(command) > 0 {
			if _, err := locate(command); err != nil {
				return err
			}
		}
	}
	return nil
}

// locate makes the program's path absolute, so that nothing in the work folder can stand in for it.
func locate(command []string) ([]string, error) {
	found, err := exec.LookPath(command[0])
	if err == nil {
		found, err = filepath.Abs(found)
	}
	if err != nil {
		return nil, fmt.Errorf("find the agent's program: %w", err)
	}
	return append([]string{found}, command[1:]...), nil
}

var versionNumber = regexp.MustCompile(`\d+\.\d+[\w.+-]*`)

func (a lifecycle) version(ctx context.Context) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	command := a.settings.Command
	probe := exec.CommandContext(ctx, command[0], slices.Concat(command[1:], []string{"--version"})...)
	probe.Env, probe.WaitDelay = a.settings.Environment(), time.Second
	var stderr strings.Builder
	probe.Stderr = &stderr
	out, err := probe.Output()
	if err != nil {
		return "", fmt.Errorf("%s --version: %w: %.300s", command[0], err, stderr.String())
	}
	if number := versionNumber.Find(out); number != nil {
		return string(number), nil
	}
	return "", fmt.Errorf("%s --version gave no version: %.300q", command[0], out)
}

func (a lifecycle) Bootstrap(work string) error {
	// Agents write in this folder, so a link in it must not lead these files out.
	root, err := os.OpenRoot(work)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, file := range slices.Concat(a.Package(), a.CommandSurface()) {
		if _, err := root.Lstat(file.Path); err == nil {
			continue
		} else if !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if err := bus.Put(root, file.Path, file.Content); err != nil {
			return err
		}
	}
	return nil
}

func (a lifecycle) Preflight(_ context.Context, l Launch) error {
	if err := a.admit(l); err != nil {
		return err
	}
	if info, err := os.Stat(l.Work); err != nil || !info.IsDir() {
		return fmt.Errorf("the work folder %s is gone", l.Work)
	}
	return a.installed()
}

// admit does not rely on the server's having read the manifest.
func (a lifecycle) admit(l Launch) error {
	switch {
	case !slices.Contains(a.permissions(), l.Permission):
		return fmt.Errorf("this host cannot enforce the permission %q, only %v", l.Permission, a.permissions())
	case !a.runs(l.Tier):
		return fmt.Errorf("this host has no model for the tier %q", l.Tier)
	case l.Substrate == lane.Native && !a.support().AgentTeam:
		return errors.New("this host has no agents of its own, which the native rung needs")
	}
	return nil
}

func (a lifecycle) Dispatch(l Launch) (Process, error) {
	if err := a.admit(l); err != nil {
		return Process{}, err
	}
	role := Part{Prompt: text("role", l)}
	if l.Substrate == lane.Native || l.Substrate == lane.Tmux && a.support().AgentTeam {
		role = a.declare(l)
	}
	return a.Wrapper(l, a.invoke(l), a.PermissionDecision(l), role, a.ModelParams(l), a.Memory(l))
}
