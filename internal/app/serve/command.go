package serve

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"golang.org/x/term"
)

// CatchSignals keeps a signal from ending the process at once, which would leave the kubeconfig behind. It returns a
// channel of the signals that ask the process to stop. A signal that is already ignored, such as SIGHUP under nohup,
// stays ignored.
func CatchSignals() <-chan os.Signal {
	stops := make(chan os.Signal, 1)
	for _, stop := range []os.Signal{os.Interrupt, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(stop) {
			signal.Notify(stops, stop)
		}
	}
	return stops
}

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
		case stop := <-signals:
			if !isFromTheTerminal(stop) {
				_ = command.Process.Signal(stop) // it may have ended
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

// isFromTheTerminal reports whether a signal probably came from a key press, such as Ctrl-C. The terminal has then sent
// it to the command too, and some programs quit if they get it twice.
func isFromTheTerminal(stop os.Signal) bool {
	return (stop == os.Interrupt || stop == syscall.SIGQUIT) && term.IsTerminal(int(os.Stdin.Fd()))
}
