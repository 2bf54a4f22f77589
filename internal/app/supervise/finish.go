//go:build unix

package supervise

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"syscall"
	"time"

	"github.com/inquest/inquest/internal/app/workflow"
)

const (
	// killGrace is how long after its timeout the collector is killed. It gives up by itself a little earlier.
	killGrace = workflow.Overrun + time.Second
	// verdictTimeout bounds the attempt at a verdict after the collector died.
	verdictTimeout = 20 * time.Second
)

// finish completes the bundle and has the verdict printed. Nothing in it, not even a panic, may change the command's
// exit status.
func (s *supervisor) finish(status int) {
	defer func() {
		if cause := recover(); cause != nil {
			s.warn(fmt.Errorf("internal error: %v", cause))
		}
	}()
	err := s.completeBundle(status)
	s.recorder.stop()
	if err == nil {
		return
	}
	s.warn(fmt.Errorf("the collector failed: %w", err))
	if status != 0 {
		s.judgeRecording()
	}
}

// judgeRecording prints the verdict on the recording alone, without a snapshot.
func (s *supervisor) judgeRecording() {
	folder := workflow.FolderOf(s.Out, s.id)
	if folder == "" {
		return
	}
	s.warn(fmt.Errorf("judging what was recorded in %s", folder))
	analyzer := startChild(s.printingChild("analyze", "--", folder))
	analyzer.killAfter(min(verdictTimeout, s.CollectTimeout+killGrace))
	if s.interrupt != nil {
		analyzer.killAfter(shortTimeout)
	}
	if err := s.await(analyzer); err != nil {
		s.warn(fmt.Errorf("no verdict from the recording: %w", err))
	}
}

// completeBundle runs the collector after the command has ended. After an interrupt, it gives the collector only a
// short time.
func (s *supervisor) completeBundle(status int) error {
	// If the command kept running this long after the signal, the signal did not stop it, so the run counts as
	// uninterrupted.
	if s.interrupt != nil && time.Since(s.interruptedAt) > max(s.CollectTimeout, time.Minute) {
		s.interrupt = nil
	}
	if s.early != nil {
		// A signal has already started a snapshot. A second one would show the teardown, and would be judged instead of
		// the first.
		err := s.await(s.early)
		if s.interrupt != nil && (status != 0 || err != nil) {
			return err
		}
	}
	if s.interrupt != nil {
		return s.await(s.startCollector(status, s.shortTimeout()))
	}
	return s.await(s.startCollector(status, s.CollectTimeout))
}

// startCollector starts inquest collect as a child. The recorder's secrets and the command's output reach it through
// pipes, so that they are never on disk unscrubbed.
func (s *supervisor) startCollector(status int, timeout time.Duration) *child {
	args := slices.Concat([]string{"collect", "--" + OwnerFlag, s.id, "--out", s.Out, "--status", strconv.Itoa(status), "--timeout", timeout.String()}, s.Flags)
	cmd := s.printingChild(append(args, s.CollectFlags...)...)
	messages := map[string]func() []byte{workflow.SecretsFlag: s.recorder.handover}
	if s.output != nil {
		text := s.output.transcript.text()
		messages[workflow.OutputFlag] = func() []byte { return []byte(text) }
	}
	for _, flag := range []string{workflow.SecretsFlag, workflow.OutputFlag} {
		if pipe := s.pipeOf(messages[flag]); pipe != nil {
			defer pipe.Close()
			cmd.Args, cmd.ExtraFiles = append(cmd.Args, fmt.Sprintf("--%s=%d", flag, 3+len(cmd.ExtraFiles))), append(cmd.ExtraFiles, pipe)
		}
	}
	s.recorder.expectExit()
	collector := startChild(cmd)
	collector.killAfter(timeout + killGrace)
	return collector
}

// pipeOf returns a pipe that delivers a message to a collector. It is nil if there is no message.
func (s *supervisor) pipeOf(message func() []byte) *os.File {
	if message == nil {
		return nil
	}
	in, out, err := os.Pipe()
	if err != nil {
		s.warn(fmt.Errorf("the bundle will lack the output or a cluster: %w", err))
		return nil
	}
	go func() {
		defer out.Close()
		_, _ = out.Write(message()) // fails only if the collector has died
	}()
	return in
}

// await waits for a child. After a first stop signal the child still has shortTimeout to finish. A second signal stops
// it at once.
func (s *supervisor) await(c *child) error {
	for {
		select {
		case <-c.done:
			return c.err
		case stop := <-s.stops:
			first := s.interrupt == nil
			switch {
			case !s.noteStop(stop):
			case first:
				c.signalAfter(shortTimeout, syscall.SIGTERM)
				c.killAfter(shortTimeout + killGrace)
			default:
				c.signalAfter(0, syscall.SIGTERM)
				c.killAfter(2 * time.Second)
			}
		case <-c.abandoned:
			return errors.New("it did not end when it was killed")
		}
	}
}
