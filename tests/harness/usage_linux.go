package harness

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// CPU returns the processor time that the node has used.
func (n *Node) CPU() (used time.Duration) {
	n.t.Helper()
	const tick, userTime, systemTime = 10 * time.Millisecond, 11, 12
	_, afterName, _ := strings.Cut(Read(n.t, fmt.Sprintf("/proc/%d/stat", n.Process.Pid)), ") ")
	for _, field := range strings.Fields(afterName)[userTime : systemTime+1] {
		ticks, err := strconv.Atoi(field)
		if err != nil {
			n.t.Fatal(err)
		}
		used += time.Duration(ticks) * tick
	}
	return used
}

// PeakMemory returns the most MiB that the node has had resident.
func (n *Node) PeakMemory() (mebibytes int) {
	n.t.Helper()
	var kibibytes int
	_, peak, _ := strings.Cut(Read(n.t, fmt.Sprintf("/proc/%d/status", n.Process.Pid)), "VmHWM:")
	if _, err := fmt.Sscan(peak, &kibibytes); err != nil {
		n.t.Fatal(err)
	}
	return kibibytes >> 10
}

// CapMemory has the kernel refuse the node more than some MiB of heap and stacks, which ends it.
func (n *Node) CapMemory(mebibytes uint64) {
	n.t.Helper()
	if err := unix.Prlimit(n.Process.Pid, unix.RLIMIT_DATA, &unix.Rlimit{Cur: mebibytes << 20, Max: mebibytes << 20}, nil); err != nil {
		n.t.Fatal(err)
	}
}
