//go:build unix

package supervise

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// detachPatience is how long Detach waits for the recorder to report that it has started or failed.
const detachPatience = 10 * time.Second

// Detach runs this program with the given arguments, in a session of its own and with none of this process's
// descriptors. It returns when the recorder has started or failed, or after detachPatience.
func Detach(args []string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	news, ready, err := os.Pipe()
	if err != nil {
		return err
	}
	defer func() { _ = news.Close() }()
	keepDescriptorsFromChildren()
	cmd := exec.Command(self, args...)
	cmd.ExtraFiles, cmd.SysProcAttr = []*os.File{ready}, &syscall.SysProcAttr{Setsid: true}
	err = cmd.Start()
	if _ = ready.Close(); err != nil {
		return err
	}
	_ = news.SetReadDeadline(time.Now().Add(detachPatience))
	switch said, err := io.ReadAll(news); {
	case string(said) == Ready || os.IsTimeout(err):
		return cmd.Process.Release()
	case len(said) > 0:
		return fmt.Errorf("%s", strings.TrimSpace(string(said)))
	default:
		_ = cmd.Wait() // the state below tells how it ended
		return fmt.Errorf("the recorder ended before it had started: %s", cmd.ProcessState)
	}
}

// keepDescriptorsFromChildren marks inherited descriptors close-on-exec, such as the descriptor 3 that bats waits on.
// Go marks only those that it opens itself.
func keepDescriptorsFromChildren() {
	const firstInherited, usualLimit = 3, 1024
	for fd := firstInherited; fd < usualLimit; fd++ {
		syscall.CloseOnExec(fd)
	}
	open, _ := os.ReadDir("/dev/fd")
	for _, entry := range open {
		if fd, err := strconv.Atoi(entry.Name()); err == nil && fd >= usualLimit {
			syscall.CloseOnExec(fd)
		}
	}
}

// Inherited opens a descriptor that this process was given, and marks it close-on-exec so that credential plugins do
// not inherit it.
func Inherited(fd int, name string) *os.File {
	syscall.CloseOnExec(fd)
	return os.NewFile(uintptr(fd), name)
}
