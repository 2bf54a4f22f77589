package snapshot

import (
	"strings"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/collect/internal/fetch"
	"github.com/inquest/inquest/internal/model/readname"
)

// failureText returns the output of a test run, and the names and messages of its failed tests.
func failureText(t *fetch.TestRun) string {
	said := []string{t.Output}
	for _, test := range t.Tests {
		if test.Status == bundle.TestFailed {
			said = append(said, test.Name, test.Message, test.Detail)
		}
	}
	return strings.Join(said, "\n")
}

// writeTestRun scrubs and writes the test's output and results. It comes last, when every secret that the cluster can
// reveal is known.
func (s *snapshot) writeTestRun() {
	run := s.Options.Test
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
		report(readname.TestOutput, s.writer.WriteOutput(s.Redactor.Text(run.Output)))
	}
	var tests []*bundle.Test
	for _, test := range run.Tests {
		scrubbed := *test
		scrubbed.Name, scrubbed.Message, scrubbed.Detail = s.Redactor.Text(test.Name), s.Redactor.Text(test.Message), s.Redactor.Text(test.Detail)
		scrubbed.FullName = s.Redactor.Text(test.FullName)
		tests = append(tests, &scrubbed)
	}
	if len(tests) > 0 {
		report(readname.TestReport, s.writer.WriteTests(tests))
	}
}
