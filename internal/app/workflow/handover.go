package workflow

import (
	"encoding/json"
	"io"
	"os"
	"time"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/collect"
)

// This file passes to the collector of a run what must not be on disk before it is scrubbed.

// Hidden flags, each with the number of a descriptor.
const (
	// SecretsFlag names a pipe from the recorder to the collector, for the secrets of what the test has since removed.
	SecretsFlag = "secrets-fd"
	// OutputFlag names a pipe from run to the collector, for what the command printed.
	OutputFlag = "output-fd"
)

// handoverWait bounds the wait for a process that should have written already.
const handoverWait = time.Second

// SendSecrets gives up if no collector reads.
func SendSecrets(to *os.File, secrets []string) {
	sent := make(chan struct{})
	go func() {
		defer close(sent)
		_ = json.NewEncoder(to).Encode(secrets)
		_ = to.Close()
	}()
	select {
	case <-sent:
	case <-time.After(handoverWait):
	}
}

// receive starts to read a pipe, which may be nil. The function returns all of it, or false if it does not end in time.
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

// expectTestRun must be called before the recorder is stopped, and its result after that.
func (r CollectRequest) expectTestRun() func(began time.Time) *collect.TestRun {
	secrets, output := receive(r.RecorderSecrets), receive(r.Output)
	return func(began time.Time) *collect.TestRun {
		run := &collect.TestRun{Began: began}
		run.Tests, run.Gaps = readTestReports(r.TestReports, began)
		list, _ := secrets()
		_ = json.Unmarshal(list, &run.Secrets) // a recorder that died has told none
		run.Tests, run.Secrets = append(run.Tests, r.Tests...), append(run.Secrets, r.Secrets...)
		text, arrived := output()
		if run.Output = string(text); !arrived {
			run.Gaps = append(run.Gaps, bundle.Read{What: bundle.ReadTestOutput, Outcome: bundle.Failed, Detail: "it did not arrive in time"})
		}
		return run
	}
}
