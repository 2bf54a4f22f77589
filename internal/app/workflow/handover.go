package workflow

import (
	"io"
	"os"
	"time"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/collect"
	"github.com/inquest/inquest/internal/model/readname"
)

// This file passes unscrubbed data to a run's collector through pipes, so that it is never written to disk.

// Hidden flags, each with the number of a descriptor.
const (
	// SecretsFlag names a pipe from the recorder to the collector. It carries the values of Secrets, and how to connect
	// to each cluster.
	SecretsFlag = "secrets-fd"
	// OutputFlag names a pipe from run to the collector, for what the command printed.
	OutputFlag = "output-fd"
)

// handoverWait bounds the wait for a process that should have written already.
const handoverWait = time.Second

// Send writes a message to a pipe and closes it. It gives up if nobody reads.
func Send(to *os.File, message []byte) {
	sent := make(chan struct{})
	go func() {
		defer close(sent)
		_, _ = to.Write(message)
		_ = to.Close()
	}()
	select {
	case <-sent:
	case <-time.After(handoverWait):
	}
}

// receive starts to read a pipe, which may be nil. The returned function gives all of its data, or false if the pipe is
// not closed within handoverWait.
func receive(from *os.File) func() ([]byte, bool) {
	if from == nil {
		return func() ([]byte, bool) { return nil, true }
	}
	received := make(chan []byte, 1)
	go func() {
		data, _ := io.ReadAll(from)
		received <- data
	}()
	return func() ([]byte, bool) {
		select {
		case data := <-received:
			return data, true
		case <-time.After(handoverWait):
			return nil, false
		}
	}
}

// testRun gathers what is known of the test.
func (r CollectRequest) testRun(recorded fromRecorder) *collect.TestRun {
	run := &collect.TestRun{Began: recorded.since, Secrets: recorded.Secrets}
	run.Tests, run.Gaps = readTestReports(r.TestReports, recorded.since)
	run.Tests = append(run.Tests, r.Tests...)
	text, arrived := receive(r.Output)()
	if run.Output = string(text); !arrived {
		run.Gaps = append(run.Gaps, bundle.Read{What: readname.TestOutput, Outcome: bundle.Failed, Detail: "it did not arrive in time"})
	}
	return run
}
