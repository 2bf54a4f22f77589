//go:build e2e

package faults

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// parentOf returns 0 for a process that has ended, even if nobody has reaped it.
func parentOf(pid int) (parent int) {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	_, afterName, _ := strings.Cut(string(stat), ") ")
	var state string
	if _, err := fmt.Sscan(afterName, &state, &parent); err != nil || state == "Z" {
		return 0
	}
	return parent
}

func (t *trial) awaitEnd(what string, pid int) {
	t.Helper()
	t.await(what+" has ended", func() bool { return parentOf(pid) == 0 })
}

// child returns the process id of the inquest command that a run has started.
func (p *process) child(verb string) (child int) {
	p.t.Helper()
	p.t.await("run has started "+verb, func() bool {
		folders, _ := filepath.Glob("/proc/[0-9]*")
		for _, folder := range folders {
			if pid, _ := strconv.Atoi(filepath.Base(folder)); parentOf(pid) == p.cmd.Process.Pid {
				if line, _ := os.ReadFile(filepath.Join(folder, "cmdline")); strings.Contains(string(line), "\x00"+verb+"\x00") {
					child = pid
				}
			}
		}
		return child != 0
	})
	return child
}
