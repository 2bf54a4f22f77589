package collect

import (
	"strings"
	"time"

	"github.com/inquest/inquest/bundle"
)

// TestRun is what is known of the test that a snapshot follows. Its texts are scrubbed before they are written.
type TestRun struct {
	// Began is zero if it is not known.
	Began time.Time
	// Tests are the cases of its reports. Output is what it printed, with a time at the start of each line.
	Tests  []*bundle.Test
	Output string
	// Secrets are further literals to mask, such as those of releases that the test has removed.
	Secrets []string
	// Gaps says which of its reports or its output could not be had.
	Gaps []bundle.Read
}

// words returns all that the failed tests said.
func (t *TestRun) words() string {
	said := []string{t.Output}
	for _, test := range t.Tests {
		if test.Status == bundle.TestFailed {
			said = append(said, test.Name, test.Message, test.Detail)
		}
	}
	return strings.Join(said, "\n")
}

// writeTestRun comes last, when every secret that the cluster can reveal is known.
func (s *snapshot) writeTestRun() {
	run := s.options.Test
	if run == nil {
		return
	}
	report := func(what string, err error) {
		if err != nil {
			s.record(bundle.Read{What: what, Outcome: bundle.Failed, Detail: err.Error()})
		}
	}
	for _, gap := range run.Gaps {
		s.record(gap)
	}
	if run.Output != "" {
		report(bundle.ReadTestOutput, s.writer.WriteOutput(s.redactor.Text(run.Output)))
	}
	var tests []*bundle.Test
	for _, test := range run.Tests {
		scrubbed := *test
		scrubbed.Name, scrubbed.Message, scrubbed.Detail = s.redactor.Text(test.Name), s.redactor.Text(test.Message), s.redactor.Text(test.Detail)
		scrubbed.FullName = s.redactor.Text(test.FullName)
		tests = append(tests, &scrubbed)
	}
	if len(tests) > 0 {
		report(bundle.ReadTestReport, s.writer.WriteTests(tests))
	}
}
