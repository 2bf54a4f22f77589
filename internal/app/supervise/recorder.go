//go:build unix

package supervise

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/inquest/inquest/internal/app/workflow"
	"github.com/inquest/inquest/internal/kube/message"
)

// recorderChild is the process of inquest record.
type recorderChild struct {
	// process is nil if it could not be set up.
	process *child
	// ready is closed when the recorder has listed the cluster once, or has ended.
	ready chan struct{}
	// lifeline is a pipe that stops the recorder when it is closed. That also happens if the supervisor is killed.
	lifeline *os.File
	// handover waits for the message that the recorder sends when it stops: the values of Secrets, and how to connect
	// to each cluster. The supervisor keeps the message, because a run that gets a signal may start two collectors.
	handover func() []byte
	// reported is closed once the recorder has exited and any warning about that has been printed.
	reported chan struct{}
	expected atomic.Bool
}

// startRecorder starts inquest record as a child, with three pipes. On the first it says that it is ready, the second
// closes to make it stop, and on the third it hands over the secrets that it has learned.
func (s *supervisor) startRecorder() {
	r := &recorderChild{ready: make(chan struct{}), reported: make(chan struct{})}
	s.recorder = r
	readyIn, readyOut, readyErr := os.Pipe()
	lifelineIn, lifelineOut, lifelineErr := os.Pipe()
	secretsIn, secretsOut, secretsErr := os.Pipe()
	defer secretsOut.Close()
	defer readyOut.Close()
	defer lifelineIn.Close()
	if err := cmp.Or(readyErr, lifelineErr, secretsErr); err != nil {
		close(r.ready)
		s.warn(fmt.Errorf("the recorder did not start: %w", err))
		return
	}
	var said firstWords
	cmd := s.silentChild([]*os.File{readyOut, lifelineIn, secretsOut},
		slices.Concat([]string{"record", "--" + OwnerFlag, s.id, "--out", s.Out}, s.Flags, []string{"--ready-fd", "3", "--lifeline-fd", "4", "--" + workflow.SecretsFlag, "5"})...)
	cmd.Stderr = &said
	r.process, r.lifeline = startChild(cmd), lifelineOut
	r.handover = sync.OnceValue(func() []byte {
		defer secretsIn.Close()
		message, _ := io.ReadAll(secretsIn) // a recorder that died has sent none
		return message
	})
	go r.handover()
	go func() {
		defer close(r.ready)
		defer readyIn.Close()
		_, _ = readyIn.Read(make([]byte, 1))
	}()
	go func() {
		defer close(r.reported)
		<-r.process.done
		if err := r.process.err; err != nil {
			s.warn(fmt.Errorf("the recorder failed: %w%s", err, said.quoted()))
		} else if !r.expected.Load() {
			s.warn(errors.New("the recorder stopped early" + said.quoted()))
		}
	}()
}

// expectExit notes that a collector is about to stop the recorder, so that its exit causes no warning.
func (r *recorderChild) expectExit() { r.expected.Store(true) }

// stop ends the recorder if it is still running. Normally the collector has stopped it already.
func (r *recorderChild) stop() {
	if r.process == nil {
		return
	}
	_ = r.lifeline.Close()
	r.process.endWithin(3 * time.Second)
	select {
	case <-r.reported:
	case <-r.process.abandoned:
	}
}

// firstWords keeps the start of a child's stderr, and drops the rest.
type firstWords struct{ text []byte }

func (w *firstWords) Write(p []byte) (int, error) {
	const kept = 4096
	w.text = append(w.text, p[:min(len(p), kept-len(w.text))]...)
	return len(p), nil
}

// quoted returns the first line in brackets, or "" if that line is incomplete. Half a line could end in half a secret,
// which the redactor would not recognise.
func (w *firstWords) quoted() string {
	line, _, whole := strings.Cut(string(w.text), "\n")
	if !whole || line == "" {
		return ""
	}
	return " (" + message.Inert(strings.TrimPrefix(line, "inquest: ")) + ")"
}
