package sandbox

import (
	"fmt"
	"net"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"docket/domain/lane"
)

// onEachKernel runs a test with this kernel's Landlock, and with the oldest that will do.
func onEachKernel(t *testing.T, test func(m *machine)) {
	for _, abi := range []int{kernelABI(), abiRename} {
		t.Run(fmt.Sprint("ABI", abi), func(t *testing.T) {
			m := newMachine(t)
			m.abi = abi
			test(m)
		})
	}
}

func TestALaneHasItsOwnFilesAndNoOthers(t *testing.T) {
	onEachKernel(t, func(m *machine) {
		secrets := []string{
			"home/notes", "home/.ssh/id_ed25519", "home/.config/docket/hosts/a.token", "home/docket-data/log.db", "home/checkout/.env",
			"trees/other/file", "scratch/other/file", "server/log.db", "shared/host.yaml", "shared/deep/token",
		}
		m.write(secrets...)
		m.write("shared/guide", "shared/deep/guide", "out/file", "home/checkout/.git/config", "home/checkout/.git/hooks/pre-commit", "trees/mine.git/index")
		must(m.t, os.Symlink("deep/token", m.path("shared/link")))
		m.Hidden = append(m.Hidden, m.path("shared/host.yaml"), m.path("shared/deep/token"))
		m.Read, m.Write = []string{m.path("shared")}, []string{m.path("out")}
		m.Readable, m.Writable = []string{m.path("home/checkout/.git")}, []string{m.path("trees/mine.git")}

		m.allows(`mkdir d; echo a >d/f; ln d/f hard; mv d/f g; : >g; ./file; rm -r d; echo a >$HOME/f; mktemp; echo a >/dev/null; head -c1 /dev/urandom
			ls $ROOT/shared; cat $ROOT/shared/guide $ROOT/shared/deep/guide $ROOT/home/checkout/.git/config /etc/passwd
			touch $ROOT/out/new $ROOT/trees/mine.git/new; test ! -e $HOME/notes`)
		for _, secret := range append(secrets, "shared/link") {
			m.refuses("cat $ROOT/" + secret)
		}
		m.refuses(
			"ls $ROOT/home", "ls $ROOT/trees", "ln -sf $ROOT/home/notes link; cat link",
			"echo a >>$ROOT/home/checkout/.git/config", "echo a >$ROOT/home/checkout/.git/hooks/post-commit", "$SELF truncate $ROOT/shared/guide",
			"echo a >$ROOT/home/.profile", "echo a >$ROOT/trees/other/file", "mkdir $ROOT/new", "rm $ROOT/shared/guide",
		)
		if out, err := m.run("ln $ROOT/home/notes stolen"); err == nil {
			m.t.Errorf("it made a hard link: %s", out)
		}

		m.ReadOnly = true
		m.allows("cat file $ROOT/trees/mine.git/index; touch $HOME/f $TMPDIR/f")
		m.refuses("echo a >>file", "touch new", "touch $ROOT/trees/mine.git/newer", "rm file")
	})
}

func TestALaneCannotReachAnotherProcess(t *testing.T) {
	onEachKernel(t, func(m *machine) {
		host := m.start(Command{Argv: []string{"sleep", "600"}, Env: []string{"DOCKET_TOKEN=secret"}})
		must(m.t, host.Start())
		m.t.Cleanup(func() { _ = host.Wait() })
		m.env = []string{fmt.Sprint("HOST=", host.Process.Pid)}
		m.refuses("cat /proc/$HOST/environ", "ls /proc/$HOST/root/")
		m.allows("cat /proc/self/environ; sleep 600 & kill $!")
		if m.abi >= 6 {
			m.refuses("kill -0 $HOST")
		}

		terminal, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
		must(m.t, err)
		defer terminal.Close()
		must(m.t, unix.IoctlSetPointerInt(int(terminal.Fd()), unix.TIOCSPTLCK, 0))
		number, err := unix.IoctlGetInt(int(terminal.Fd()), unix.TIOCGPTN)
		must(m.t, err)
		m.refuses(fmt.Sprint("echo a >/dev/pts/", number), fmt.Sprint("true </dev/pts/", number))

		m.write("shared/file")
		m.Read = []string{m.path("shared")}
		for _, socket := range []string{m.path("agent.sock"), m.path("shared/tmux.sock"), "@" + m.root} {
			listener, err := new(net.ListenConfig).Listen(m.t.Context(), "unix", socket)
			must(m.t, err)
			m.t.Cleanup(func() { _ = listener.Close() })
			m.UnixSockets = false
			m.refuses("$SELF dial " + socket)
			m.UnixSockets = true
			m.allows("$SELF dial " + socket)
		}
	})
}

func TestASecretInAWritableFolderIsRefused(t *testing.T) {
	m := newMachine(t)
	m.write("trees/mine/host.yaml", "home/.ssh/id_ed25519")
	for want, p := range map[string]Policy{
		"host.yaml": {Work: m.Work, Hidden: []string{m.path("trees/mine/host.yaml")}},
		".ssh":      {Work: m.Work, Settings: Settings{Write: []string{"~/"}}},
	} {
		if _, _, err := p.Confine(m.command("true")); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %s named, got %v", want, err)
		}
	}
}

func TestProgramsInstalledUnderTheHomeRun(t *testing.T) {
	m := newMachine(t)
	m.write("home/go/bin/linter", "home/.local/share/tool/v1/tool", "home/.rustup/rustc", "home/jdk/lib/runtime", "home/agent/prompt",
		"home/.local/share/keyrings/login", "home/go/src/private", "home/.cargo/credentials.toml", "home/agent/unnamed", "home/.config/app/settings")
	m.put("home/.cargo/bin/rustc", "#!/bin/sh\n$HOME/.rustup/rustc")
	m.put("home/jdk/bin/javac", "#!/bin/sh\n${0%/*}/../lib/runtime")
	m.write("home/.local/bin/own")
	must(t, os.Symlink("../share/tool/v1/tool", m.path("home/.local/bin/tool")))
	m.env = []string{"PATH=" + strings.ReplaceAll("~/go/bin:~/.local/bin:~/.cargo/bin:~/jdk/bin:~:/usr/bin:/bin", "~", m.path("home"))}
	m.Read = []string{"~/.config/app"}
	m.allows(`linter; tool; own; rustc; javac; cat "$0" $HOME/.config/app/settings`, m.path("home/agent/prompt"))
	m.refuses("cat $ROOT/home/.local/share/keyrings/login", "cat $ROOT/home/go/src/private", "cat $ROOT/home/.cargo/credentials.toml",
		"cat $ROOT/home/agent/unnamed", "cat $ROOT/home/notes", "echo >>$HOME/.rustup/rustc", "touch $ROOT/home/.local/bin/git")

	m.allows("ln -s $ROOT/home/notes script")
	if out, err := m.run(`cat "$0"`, m.path("trees/mine/script")); err == nil {
		t.Errorf("a link that a lane made opened %s", out)
	}
}

func TestWithoutLandlockNothingRunsUnaskedOutsideAContainer(t *testing.T) {
	m := newMachine(t)
	runtime.LockOSThread() // the thread ends with the test
	must(t, unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
	must(t, filterCalls([]refusal{{call: unix.SYS_LANDLOCK_CREATE_RULESET, errno: unix.ENOSYS}}))

	offered := lane.Manifest{Permissions: lane.AllPermissions, Checks: []lane.CheckName{"test"}}
	bare, contained := offered, offered
	must(t, Settings{}.Limit(&bare))
	if bare.Sandbox != lane.Unconfined || bare.Checks != nil || !slices.Equal(bare.Permissions, []lane.Permission{lane.Deny, lane.Ask}) {
		t.Errorf("it offers %+v", bare)
	}
	must(t, Settings{Container: true}.Limit(&contained))
	if contained.Sandbox != lane.Container || len(contained.Checks) != 1 || len(contained.Permissions) != 3 {
		t.Errorf("a container offers %+v", contained)
	}
	if err := (Settings{}).Limit(&lane.Manifest{Permissions: []lane.Permission{lane.Allow}}); err == nil || !strings.Contains(err.Error(), "sandbox.container") {
		t.Errorf("with nothing left to offer: %v", err)
	}
	m.allows("cat $HOME/notes")
	if err := (rules{}).restrict(abiSockets); err == nil {
		t.Error("it claimed to have entered a sandbox")
	}
}
