//go:build unix

package supervise

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

const (
	// largestPipe is the most that a command can have written and nobody has read.
	largestPipe = 1 << 20
	// drainWait is how long the snapshot is put off for a reader that does not take the last output.
	drainWait = 2 * time.Second
)

// tap lies between the command and one of the caller's streams. It is a pseudo-terminal if that is a terminal, and else a pipe.
type tap struct {
	// The command writes to input, and what comes out of source goes to sink.
	input, source, sink *os.File
	isTerminal          bool
}

// tappedOutput passes the command's output on, and keeps its end.
type tappedOutput struct {
	taps       []*tap
	transcript transcript
	// Closing endOut tells the taps that the command has ended, and drained is closed once they have passed on what it wrote.
	endIn, endOut *os.File
	drained       chan struct{}
}

// tapOutput gives stdout and stderr one tap if they lead to one place, which keeps their order there.
func tapOutput() (o *tappedOutput, err error) {
	o = &tappedOutput{drained: make(chan struct{}), transcript: transcript{dropped: map[*tap]int{}}}
	sinks := []*os.File{os.Stdout, os.Stderr}
	stdout, stdoutErr := os.Stdout.Stat()
	if stderr, err := os.Stderr.Stat(); err == nil && stdoutErr == nil && os.SameFile(stdout, stderr) {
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

func newTap(sink *os.File) (t *tap, err error) {
	t = &tap{sink: sink}
	// Fd would make the caller's descriptor blocking, for all who share it.
	if t.isTerminal = term.IsTerminal(descriptorOf(sink)); !t.isTerminal {
		t.source, t.input, err = os.Pipe()
		return t, err
	}
	if t.source, t.input, err = pty.Open(); err != nil {
		return nil, err
	}
	t.copySize()
	// The real terminal turns \n into \r\n. Done here too, it would be done twice.
	_, err = term.MakeRaw(descriptorOf(t.input))
	return t, err
}

func descriptorOf(file *os.File) (descriptor int) {
	if raw, err := file.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { descriptor = int(fd) })
	}
	return descriptor
}

func (t *tap) copySize() {
	if size, err := unix.IoctlGetWinsize(descriptorOf(t.sink), unix.TIOCGWINSZ); err == nil && t.isTerminal {
		_ = unix.IoctlSetWinsize(descriptorOf(t.source), unix.TIOCSWINSZ, size)
	}
}

// streams returns the command's stdout and stderr.
func (o *tappedOutput) streams() (stdout, stderr *os.File) {
	if o == nil {
		return os.Stdout, os.Stderr
	}
	return o.taps[0].input, o.taps[len(o.taps)-1].input
}

// passOutput starts the copying. The command has its descriptors by now, or never will.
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
		_ = t.input.Close()
		copying.Go(func() {
			// A command whose reader has gone gets SIGPIPE, as it would with no tap.
			defer t.source.Close()
			if isStillHeld := o.copy(t); isStillHeld {
				s.startRelay(t)
			}
		})
	}
	go func() {
		copying.Wait()
		close(o.drained)
	}()
}

// copy goes on until the command has ended and what it wrote is through. It reports whether another process may write more.
func (o *tappedOutput) copy(t *tap) bool {
	buffer := make([]byte, 64<<10)
	for sinceEnd := 0; sinceEnd < largestPipe; {
		watched := []unix.PollFd{{Fd: int32(descriptorOf(t.source)), Events: unix.POLLIN}, {Fd: int32(descriptorOf(o.endIn)), Events: unix.POLLIN}}
		if _, err := unix.Poll(watched, -1); errors.Is(err, syscall.EINTR) {
			continue
		}
		// The command may have written its last between the looks at the two.
		hasEnded := watched[1].Revents != 0
		if ready, err := unix.Poll(watched[:1], 0); hasEnded && ready == 0 && err == nil {
			return true
		}
		n, err := t.source.Read(buffer)
		if err != nil {
			return false
		}
		o.transcript.add(t, buffer[:n])
		// After any other error, such as a full disk, the command goes on.
		if _, err := t.sink.Write(buffer[:n]); errors.Is(err, syscall.EPIPE) {
			return false
		}
		if hasEnded {
			sinceEnd += n
		}
	}
	return true
}

// startRelay leaves a process behind for as long as one that the command left behind holds the stream.
func (s *supervisor) startRelay(t *tap) {
	cmd := s.silentChild(nil, "run", "--"+RelayFlag)
	cmd.Stdin, cmd.Stdout = t.source, t.sink
	if relay := startChild(cmd); relay.pid == 0 {
		s.warn(fmt.Errorf("a background process loses its output: %w", relay.err))
	}
}

// Relay copies stdin to stdout. A pseudo-terminal ends with an error, so none is reported.
func Relay() { _, _ = io.Copy(os.Stdout, os.Stdin) }

// awaitOutput returns when the command's output is through, at the deadline if there is one, or at a signal.
func (s *supervisor) awaitOutput(deadline <-chan time.Time) {
	if s.output == nil {
		return
	}
	_ = s.output.endOut.Close()
	select {
	case <-s.output.drained:
	case <-deadline:
	case stop := <-s.stops:
		s.noteStop(stop)
	}
}
