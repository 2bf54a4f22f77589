package health_test

import (
	"strings"
	"testing"
	"time"

	rt "github.com/inquest/inquest/analyze/internal/ruletest"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/model/readname"
)

// vanishesAfter is a failed test whose cluster vanished some time after it printed a line.
func vanishesAfter(delay time.Duration, line string) rt.Part {
	return rt.Edit(func(e *bundle.Evidence) {
		e.TestStatus = new(1)
		e.Reads = append(e.Reads, bundle.Read{What: readname.ClusterGone, Outcome: bundle.CutOff})
		e.Output = &bundle.Log{Text: e.Time.Add(-delay).Format(time.RFC3339Nano) + " " + line + "\n"}
	})
}

func TestAClusterThatGoesAfterTheTestsLastErrorWasCleanedUp(t *testing.T) {
	const timeout, refused = "error: timed out waiting for the condition", "error: dial tcp 127.0.0.1:6443: connect: connection refused"
	cleanedUp := healthy(vanishesAfter(time.Second, timeout))
	rt.Check(t, []rt.Rule{
		{Code: "doubts:connection-lost", Match: healthy(vanishesAfter(-time.Second, timeout)), NoMatch: cleanedUp},
		{Code: "doubts:connection-lost", Match: healthy(vanishesAfter(time.Hour, timeout)), NoMatch: cleanedUp},
		{Code: "doubts:connection-lost", Match: healthy(vanishesAfter(time.Second, refused)), NoMatch: cleanedUp},
	})
}

func TestCleanUpIsNotGivenAsWhyATestFailed(t *testing.T) {
	for line, mayBeWhy := range map[string]bool{"error: expected 3 orders": false, "error: unexpected EOF": true} {
		remark := rt.Verdict(t, healthy(vanishesAfter(time.Second, line)), nil).Tests[0].Remark
		if strings.Contains(remark, "may be why it failed") != mayBeWhy {
			t.Errorf("after %q the remark is %q", line, remark)
		}
	}
}
