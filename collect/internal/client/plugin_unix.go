//go:build unix

package client

import (
	"os/exec"
	"syscall"
)

// cancelWithChildren makes the cancellation of a credential plugin kill the processes that it started too.
func cancelWithChildren(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
