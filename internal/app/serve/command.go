package serve

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/term"
)

// StopSignals are those that end a server.
var StopSignals = []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP}

// Run runs a command against the servers, passes the signals on to it, and returns its status as a shell would.
// The error says why it could not be started.
func (s *Servers) Run(command *exec.Cmd, signals <-chan os.Signal) (status int, err error) {
	const cannotExecute, notFound, signalled = 126, 127, 128
	command.Env = append(command.Environ(), s.Environment()...)
	if err := command.Start(); err != nil {
		status = cannotExecute
		if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
			status = notFound
		}
		return status, fmt.Errorf("cannot run the command: %w", err)
	}
	ended := make(chan error, 1)
	go func() { ended <- command.Wait() }()
	for {
		select {
		case signal := <-signals:
			// A terminal sends Ctrl-C to the command itself, and some programs quit on a second one.
			if signal != os.Interrupt || !term.IsTerminal(int(os.Stdin.Fd())) {
				_ = command.Process.Signal(signal) // it may have ended
			}
		case err := <-ended:
			if command.ProcessState == nil {
				return cannotExecute, err
			}
			if wait, ok := command.ProcessState.Sys().(syscall.WaitStatus); ok && wait.Signaled() {
				return signalled + int(wait.Signal()), nil
			}
			return command.ProcessState.ExitCode(), nil
		}
	}
}
