package sandbox

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"

	"github.com/go-json-experiment/json"
	"github.com/landlock-lsm/go-landlock/landlock"
	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"

	"docket/domain/lane"
)

// The versions of Landlock's ABI that brought what the sandbox needs.
const (
	abiRename   = 2 // Linux 5.19. Before it, no file can be moved to another folder, which breaks most builds.
	abiTruncate = 3
	abiSockets  = 9
)

func kernelABI() int {
	abi, _ := ll.LandlockGetABIVersion() // without Landlock, it is below 1
	return abi
}

func available() lane.Sandbox {
	if abi := kernelABI(); abi >= abiSockets || abi >= abiRename && seccompArch != 0 {
		return lane.Landlock
	}
	return lane.Unconfined
}

func (r rules) command(self string, argv []string) []string {
	encoded, _ := json.Marshal(r) // a path that is not UTF-8 leaves it unfinished, which Enter refuses
	return append([]string{self, "host", "confine", string(encoded)}, argv...)
}

// Enter is `docket host confine`. It confines the process and replaces it with a command, or returns why it cannot.
func Enter(args []string) error { return enter(args, kernelABI()) }

func enter(args []string, abi int) error {
	var r rules
	if len(args) < 2 || json.Unmarshal([]byte(args[0]), &r) != nil {
		return errors.New("the sandbox's rules cannot be read")
	}
	program, err := exec.LookPath(args[1])
	if err != nil {
		return err
	}
	runtime.LockOSThread() // only this thread is confined, and only it outlives the exec
	if err := errors.Join(unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), dropCapabilities(), r.restrict(abi), filterCalls(r.gaps(abi))); err != nil {
		return fmt.Errorf("enter the sandbox: %w", err)
	}
	return fmt.Errorf("run %s in the sandbox: %w", program, unix.Exec(program, args[1:], os.Environ()))
}

func (r rules) restrict(abi int) error {
	const (
		read      = ll.AccessFSExecute | ll.AccessFSReadFile | ll.AccessFSReadDir
		forFiles  = ll.AccessFSExecute | ll.AccessFSReadFile | ll.AccessFSWriteFile | ll.AccessFSTruncate | ll.AccessFSIoctlDev | ll.AccessFSResolveUnix
		newDevice = ll.AccessFSMakeChar | ll.AccessFSMakeBlock
	)
	versions := []landlock.Config{landlock.V2, landlock.V3, landlock.V4, landlock.V5, landlock.V6, landlock.V7, landlock.V8, landlock.V9}
	known := versions[min(max(abi, abiRename), abiSockets)-abiRename]
	config := landlock.Config{HandledAccessFS: known.HandledAccessFS, Scoped: known.Scoped}
	if r.UnixSockets {
		config.HandledAccessFS &^= ll.AccessFSResolveUnix
		config.Scoped &^= ll.ScopeAbstractUnixSocket
	}
	var allowed []landlock.Rule
	for access, paths := range map[landlock.AccessFSSet][]string{read: r.Read, ll.AccessFSReadDir: r.List, config.HandledAccessFS &^ newDevice: r.Write} {
		for _, path := range paths {
			rights := access
			if !isFolder(path) {
				rights &= forFiles
			}
			allowed = append(allowed, landlock.PathAccess(rights, path).IgnoreIfMissing())
		}
	}
	// The library passes over the scopes of a kernel in which they are faulty. It may not pass over all.
	ruleset, flags, err := config.EnableLoggingForSubprocesses().BestEffort().NewRulesetFD(allowed...)
	if err != nil {
		return err
	} else if ruleset < 0 {
		return errors.New("this kernel has no Landlock")
	}
	return ll.LandlockRestrictSelf(ruleset, flags)
}

// dropCapabilities leaves root only its rights over files, which Landlock bounds. With others it could read any process.
func dropCapabilities() error {
	const kept = 1<<unix.CAP_CHOWN | 1<<unix.CAP_DAC_OVERRIDE | 1<<unix.CAP_FOWNER
	header := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	var held [2]unix.CapUserData
	if err := unix.Capget(&header, &held[0]); err != nil {
		return err
	}
	left := [2]unix.CapUserData{{Effective: held[0].Effective & kept, Permitted: held[0].Permitted & kept}}
	return unix.Capset(&header, &left[0])
}
