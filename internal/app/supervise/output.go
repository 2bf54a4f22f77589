//go:build unix

package supervise

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"
)

const (
	// drainWait is how long the snapshot waits for a slow reader to take the command's last output.
	drainWait = 2 * time.Second
	// lateSignalWait is how long a slow reader still has when a stop signal comes after the command has ended.
	lateSignalWait = 10 * time.Second
)

// tappedOutput forwards the command's output to the caller, and keeps the last part of it for the bundle.
type tappedOutput struct {
	taps       []*tap
	transcript transcript
	// Closing endOut tells the taps that the command has ended.
	endIn, endOut *os.File
	hasEnded      bool
	// drained is closed once the taps have passed on all that the command wrote.
	drained chan struct{}
	// heldStdout and heldStderr take the verdict while a slow reader is still reading the command's output.
	heldStdout, heldStderr heldText
}

// tapOutput sets up the copying of stdout and stderr. If both go to the same place they share one tap, which keeps
// their lines in order.
func tapOutput() (o *tappedOutput, err error) {
	o = &tappedOutput{drained: make(chan struct{}), transcript: transcript{dropped: map[*tap]int{}}}
	sinks := []*os.File{os.Stdout, os.Stderr}
	if sameFile(descriptorOf(os.Stdout), descriptorOf(os.Stderr)) {
		sinks = sinks[:1]
	}
	for _, sink := range sinks {
		t, err := newTap(sink)
		if err != nil {
			return nil, err
		}
		o.taps = append(o.taps, t)
	}
	o.endIn, o.endOut, err = os.Pipe()
	return o, err
}

// streams returns the command's stdout and stderr.
func (o *tappedOutput) streams() (stdout, stderr *os.File) {
	if o == nil {
		return os.Stdout, os.Stderr
	}
	return o.taps[0].commandStream(os.Stdout), o.taps[len(o.taps)-1].commandStream(os.Stderr)
}

// passOutput starts the copying. Call it after the command has started or failed to start.
func (s *supervisor) passOutput() {
	o := s.output
	resized := make(chan os.Signal, 1)
	signal.Notify(resized, syscall.SIGWINCH)
	go func() {
		for range resized {
			for _, t := range o.taps {
				t.copySize()
			}
		}
	}()
	var copying sync.WaitGroup
	for _, t := range o.taps {
		t.releaseInput()
		copying.Go(func() { s.readTap(t) })
	}
	go func() {
		copying.Wait()
		close(o.drained)
	}()
}

// readTap copies one stream. It returns when the command has ended and all of its output has been forwarded.
func (s *supervisor) readTap(t *tap) {
	if t.kind == untapped {
		s.warn(fmt.Errorf("the output is not kept: %s is a device that cannot be read back", t.name()))
		return
	}
	// If the caller's reader has gone, closing the source gives the command SIGPIPE, as it would get without a tap.
	defer t.source.Close()
	keep := func(data []byte) { s.output.transcript.add(t, data) }
	if t.kind == followedFile {
		t.follow(s.output.endIn, keep)
		return
	}
	if isStillHeld := t.copy(s.output.endIn, keep); isStillHeld {
		s.startRelay(t)
	}
}

// startRelay starts a process that goes on copying after inquest exits, for as long as a background process of the
// command keeps the stream open.
func (s *supervisor) startRelay(t *tap) {
	cmd := s.silentChild(nil, "run", "--"+RelayFlag)
	cmd.Stdin, cmd.Stdout = t.source, t.sink
	if relay := startChild(cmd); relay.pid == 0 {
		s.warn(fmt.Errorf("a background process loses its output: %w", relay.err))
	}
}

// Relay copies stdin to stdout. It reports no error, because reading a pseudo-terminal normally ends with one.
func Relay() { _, _ = io.Copy(os.Stdout, os.Stdin) }

// endOutput tells the taps that the command has ended, and gives them a moment, so that the snapshot has its last lines.
func (s *supervisor) endOutput() {
	if s.output == nil {
		return
	}
	s.output.hasEnded = true
	_ = s.output.endOut.Close()
	select {
	case <-s.output.drained:
	case <-time.After(drainWait):
	case stop := <-s.stops:
		s.noteStop(stop)
	}
}

// verdictStreams returns where inquest's own children print. That is a buffer while the command's last output
// is still on its way, or the verdict would land in the middle of one of its lines.
func (o *tappedOutput) verdictStreams() (stdout, stderr io.Writer) {
	if o == nil || !o.hasEnded {
		return os.Stdout, os.Stderr
	}
	select {
	case <-o.drained:
		return os.Stdout, os.Stderr
	default:
		return &o.heldStdout, &o.heldStderr
	}
}

// deliverOutput returns when the reader has taken the command's output and the verdict.
//
// There is normally no time limit, since without a tap a slow reader would have blocked the command itself. A stop
// signal would have ended that blocked command, so one that arrives after the command's end sets a limit of
// lateSignalWait.
func (s *supervisor) deliverOutput(status int, commandEnd time.Time) {
	if s.output == nil {
		return
	}
	delivered := make(chan struct{})
	go func() {
		defer close(delivered)
		<-s.output.drained
		s.output.heldStdout.flushTo(os.Stdout)
		s.output.heldStderr.flushTo(os.Stderr)
	}()
	var deadline <-chan time.Time
	if s.interruptedAt.After(commandEnd) {
		deadline = time.After(time.Until(s.interruptedAt.Add(lateSignalWait)))
	}
	for {
		select {
		case <-delivered:
			s.reportWriteErrors(status)
			return
		case stop := <-s.stops:
			if s.noteStop(stop) && deadline == nil {
				deadline = time.After(lateSignalWait)
			}
		case <-deadline:
			s.warn(errors.New("stopped by a signal before the reader had taken all of the command's output"))
			return
		}
	}
}

// reportWriteErrors tells the user of output that the command wrote without an error, but that never arrived.
func (s *supervisor) reportWriteErrors(status int) {
	if status == signalStatus(syscall.SIGPIPE) {
		return // The command got SIGPIPE, so it did see the error.
	}
	for _, t := range s.output.taps {
		if t.writeErr != nil {
			s.warn(fmt.Errorf("some of the command's %s was lost (%w); with --keep-output the command may not have seen that error", t.name(), t.writeErr))
		}
	}
}

// heldText is a buffer that a child's output can be copied to while it is being flushed.
type heldText struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (h *heldText) Write(data []byte) (int, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.text.Write(data)
}

func (h *heldText) flushTo(stream *os.File) {
	h.mu.Lock()
	defer h.mu.Unlock()
	_, _ = h.text.WriteTo(stream)
}
