//go:build unix

package supervise

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"syscall"
)

// guard starts a child that kills the command if this process is killed. That stands in for forwarding SIGKILL, which
// cannot be caught.
func (s *supervisor) guard(command *userCommand) (dismiss func()) {
	in, out, err := os.Pipe()
	if err != nil {
		return func() {}
	}
	defer in.Close()
	guard := startChild(s.silentChild([]*os.File{in}, "run", "--"+GuardFlag))
	_, _ = fmt.Fprint(out, command.job())
	return func() {
		// Processes that the command leaves running after a normal exit are not killed.
		_, _ = fmt.Fprint(out, " dismissed")
		guard.endWithin(0)
		_ = out.Close()
	}
}

// Guard reads descriptor 3 to its end, and kills the job named there unless it was dismissed.
func Guard() error {
	orders, err := io.ReadAll(io.LimitReader(os.NewFile(3, "the supervisor's pipe"), 64))
	if err != nil {
		return err
	}
	// kill(2) takes 0 for the caller's own group and -1 for every process, and 1 is init.
	job, err := strconv.Atoi(string(orders))
	if err != nil || max(job, -job) < 2 {
		return errors.New("there is no job to guard")
	}
	return syscall.Kill(job, syscall.SIGKILL)
}
