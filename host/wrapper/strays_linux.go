package wrapper

import (
	"bytes"
	"os"
	"strconv"
	"syscall"
)

const setChildSubreaper = 36 // an option of prctl

// bind makes an agent die with its wrapper, and makes the wrapper the parent of whatever the agent orphans.
// Agents start their shell commands in new groups, which a signal to their own does not reach.
func bind(agent *syscall.SysProcAttr) {
	agent.Pdeathsig = syscall.SIGKILL
	_, _, _ = syscall.RawSyscall(syscall.SYS_PRCTL, setChildSubreaper, 1, 0) // without it, the group is still ended
}

// killStrays ends the wrapper's children, and then theirs as it inherits them. It runs one agent at a time, so all are that agent's.
func killStrays() {
	for killed := true; killed; {
		killed = false
		for _, pid := range children() {
			if syscall.Kill(pid, syscall.SIGKILL) == nil {
				_, _ = syscall.Wait4(pid, nil, 0, nil) // if it is interrupted, the next round finds the child again
				killed = true
			}
		}
	}
}

func children() (pids []int) {
	self := strconv.Itoa(os.Getpid())
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		// The state and the parent follow the program's name, which is in brackets and may hold anything.
		stat, _ := os.ReadFile("/proc/" + entry.Name() + "/stat")
		if fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:]); len(fields) > 1 && string(fields[1]) == self {
			pids = append(pids, pid)
		}
	}
	return pids
}
