//go:build unix

package supervise

import (
	"crypto/rand"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"
)

const (
	// readyWait is how long the command's start may be put off for the recorder's first lists.
	readyWait = 2 * time.Second
	// shortTimeout bounds a snapshot after a stop signal. CI runners send SIGKILL about ten seconds after such a
	// signal.
	shortTimeout = 4 * time.Second
	// Two signals within echoWindow count as one, because timeout(1) signals its child and then its whole group.
	echoWindow = 100 * time.Millisecond
)

var (
	// stopSignals are held back until a short snapshot is taken.
	stopSignals = []os.Signal{syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP}
	// passedSignals are forwarded at once.
	passedSignals = []os.Signal{syscall.SIGQUIT, syscall.SIGABRT, syscall.SIGALRM, syscall.SIGUSR1, syscall.SIGUSR2}
)

// Run starts a recorder, runs the command and then takes a snapshot. It returns the command's exit status whatever else
// happens. It never restores the process's signal handling, so the caller should exit when it returns.
func Run(request RunRequest) int {
	s := newSupervisor(request)
	s.startRecorder()
	status := s.runCommand()
	commandEnd := time.Now()
	s.endOutput()
	s.finish(status)
	s.deliverOutput(status, commandEnd)
	return status
}

type supervisor struct {
	RunRequest
	stops, passed chan os.Signal
	// ignored are the stop signals that the caller ignores, as nohup does.
	ignored []os.Signal
	// id ties this run's collector to its recorder, when several runs share Out.
	id string

	recorder *recorderChild
	// output is nil unless it is kept.
	output *tappedOutput
	// early is the collector that a signal started, if one did.
	early *child
	// interrupt is the first stop signal, and interruptedAt is when it came.
	interrupt     os.Signal
	interruptedAt time.Time
}

func newSupervisor(request RunRequest) *supervisor {
	s := &supervisor{RunRequest: request, id: rand.Text(), stops: make(chan os.Signal, 8), passed: make(chan os.Signal, 8)}
	// Handle SIGPIPE, so that a warning to a closed stderr does not kill this process. Unlike SIG_IGN, a handler is not
	// inherited by the command.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	signal.Notify(s.passed, passedSignals...)
	for _, stop := range stopSignals {
		if signal.Ignored(stop) {
			s.ignored = append(s.ignored, stop)
		} else {
			signal.Notify(s.stops, stop)
		}
	}
	return s
}

// runCommand waits briefly for the recorder, runs the user's command, and returns its exit status.
func (s *supervisor) runCommand() int {
	select {
	case <-s.recorder.ready:
	case <-time.After(readyWait):
	case stop := <-s.stops:
		s.noteStop(stop)
		return signalStatus(stop)
	}
	command, err := s.startCommand()
	if err != nil {
		s.warn(err)
		return startFailureStatus(err)
	}
	defer s.guard(command)()
	// The command has now started, and has inherited these signals as ignored. They are forwarded from here on, because
	// it may install a handler of its own.
	for _, ignored := range s.ignored {
		signal.Notify(s.passed, ignored)
	}
	return s.relaySignals(command)
}

func (s *supervisor) startCommand() (*userCommand, error) {
	if s.KeepOutput {
		output, err := tapOutput()
		if err == nil {
			s.output = output
			defer s.passOutput()
		} else {
			s.warn(fmt.Errorf("the output is not kept: %w", err))
		}
	}
	stdout, stderr := s.output.streams()
	return startCommand(s.Command, stdout, stderr)
}

// relaySignals forwards signals to the command until it ends, and returns its status. The first stop signal is held
// back while a short snapshot is taken.
func (s *supervisor) relaySignals(command *userCommand) int {
	var held os.Signal
	var snapshotDone <-chan struct{}
	var patience <-chan time.Time
	mayRestart := true
	release := func() {
		if held != nil {
			command.signal(held)
		}
		held, snapshotDone, patience = nil, nil, nil
	}
	for {
		select {
		case status := <-command.status:
			return status
		case <-snapshotDone:
			// timeout(1) sends its second signal to the whole group, which the new collector may not have left yet.
			if mayRestart && s.early.diedOf(s.interrupt) {
				s.early = s.startCollector(signalStatus(s.interrupt), s.shortTimeout())
				snapshotDone, mayRestart = s.early.done, false
				continue
			}
			release()
		case <-patience:
			release()
		case passed := <-s.passed:
			if !command.gotFromTerminal(passed) {
				command.signal(passed)
			}
		case stop := <-s.stops:
			if !s.noteStop(stop) {
				continue
			}
			// A held signal that comes again is delivered once, as the kernel would merge them.
			if held != stop {
				release()
			}
			if !command.gotFromTerminal(stop) {
				held = stop
			}
			if s.early != nil {
				release()
				continue
			}
			s.early = s.startCollector(signalStatus(stop), s.shortTimeout())
			snapshotDone, patience = s.early.done, time.After(s.shortTimeout()+time.Second)
		}
	}
}

// noteStop records a stop signal. It returns false if the signal only repeats the first one within echoWindow.
func (s *supervisor) noteStop(stop os.Signal) bool {
	if s.interrupt == nil {
		s.interrupt, s.interruptedAt = stop, time.Now()
		return true
	}
	return stop != s.interrupt || time.Since(s.interruptedAt) > echoWindow
}

func (s *supervisor) shortTimeout() time.Duration { return min(shortTimeout, s.CollectTimeout) }

// warn prints a warning. It waits a second at most, in case nobody is reading stderr.
func (s *supervisor) warn(err error) {
	printed := make(chan struct{})
	go func() {
		defer close(printed)
		s.Warn(err)
	}()
	select {
	case <-printed:
	case <-time.After(time.Second):
	}
}

func signalStatus(sig os.Signal) int { return 128 + int(sig.(syscall.Signal)) }

func endsTheJob(sig os.Signal) bool {
	return sig == syscall.SIGQUIT || slices.Contains(stopSignals, sig)
}
