//go:build unix

package supervise

import (
	"errors"
	"os"
	"os/exec"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

// child is a process of inquest's own binary.
type child struct {
	pid int
	// done is closed when the child has ended or failed to start, and err is set by then.
	done chan struct{}
	err  error
	// abandoned is closed when the child outlives SIGKILL, as it can on a hung disk.
	abandoned chan struct{}
	abandon   sync.Once
	killed    atomic.Bool
}

// printingChild prepares a child that writes straight to the caller's stdout and stderr, so that it can see whether
// they are a terminal. See verdictStreams for the one exception.
func (s *supervisor) printingChild(args ...string) *exec.Cmd {
	if s.Annotate {
		args = slices.Insert(args, 1, "--"+AnnotationsFlag)
	}
	cmd := exec.Command(s.Self, args...)
	cmd.Stdout, cmd.Stderr = s.output.verdictStreams()
	return cmd
}

// silentChild prepares a child that inherits none of the caller's descriptors. It gets the files as descriptors 3 and
// up.
func (s *supervisor) silentChild(files []*os.File, args ...string) *exec.Cmd {
	cmd := exec.Command(s.Self, args...)
	// A nil entry closes its descriptor in the child.
	highest := slices.Max(append(inheritedDescriptors(), 0))
	cmd.ExtraFiles = make([]*os.File, max(len(files), highest-2))
	copy(cmd.ExtraFiles, files)
	return cmd
}

// startChild gives the child a session of its own, out of reach of the terminal and of signals to the job.
func startChild(cmd *exec.Cmd) *child {
	c := &child{done: make(chan struct{}), abandoned: make(chan struct{})}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.WaitDelay = 100 * time.Millisecond
	if c.err = cmd.Start(); c.err != nil {
		close(c.done)
		return c
	}
	c.pid = cmd.Process.Pid
	go func() {
		defer close(c.done)
		switch err := cmd.Wait(); {
		case err == nil || errors.Is(err, exec.ErrWaitDelay):
		case c.killed.Load():
			c.err = errors.New("it was killed at its deadline")
		default:
			c.err = err
		}
	}()
	return c
}

// diedOf reports whether a child that has ended was killed by the signal, without handling it.
func (c *child) diedOf(sig os.Signal) bool {
	var exit *exec.ExitError
	if !errors.As(c.err, &exit) {
		return false
	}
	status, ok := exit.Sys().(syscall.WaitStatus)
	return ok && status.Signaled() && status.Signal() == sig
}

// after calls do once the time has passed, unless the child ends first.
func (c *child) after(delay time.Duration, do func()) {
	if c.pid == 0 {
		return
	}
	go func() {
		select {
		case <-c.done:
		case <-time.After(delay):
			do()
		}
	}()
}

func (c *child) signalAfter(delay time.Duration, sig syscall.Signal) {
	c.after(delay, func() { _ = syscall.Kill(c.pid, sig) })
}

// killAfter kills the child's whole process group after the delay, so that a hung credential plugin dies too.
func (c *child) killAfter(delay time.Duration) {
	c.after(delay, func() {
		c.killed.Store(true)
		_ = syscall.Kill(-c.pid, syscall.SIGKILL)
		c.after(time.Second, func() { c.abandon.Do(func() { close(c.abandoned) }) })
	})
}

// endWithin waits for the child, and kills it if it takes longer than limit.
func (c *child) endWithin(limit time.Duration) {
	c.killAfter(limit)
	select {
	case <-c.done:
	case <-c.abandoned:
	}
}
