package cluster_test

import (
	"testing"

	rt "github.com/inquest/inquest/analyze/internal/ruletest"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// job ran for ten seconds, and ended with the condition Complete or Failed.
func job(name, end string, created int) rt.Part {
	return rt.Object(`{kind: Job, metadata: {name: %s, namespace: ns, creationTimestamp: %s}, status: {conditions: [%s]}}`,
		name, rt.At(created), rt.Condition(end, "True", "", "", created+10))
}

func TestAFailedJobIsHistoryOnlyAfterALaterSuccessOfItsOwn(t *testing.T) {
	for name, test := range map[string]struct {
		other rt.Part
		want  bool
	}{
		"a later success":          {job("backup-29000002", "Complete", 200), true},
		"an earlier success":       {job("backup-29000000", "Complete", 0), false},
		"a success that ran along": {job("backup-29000002", "Complete", 105), false},
		"a later failure":          {job("backup-29000002", "Failed", 200), false},
		"another task's success":   {job("report-29000002", "Complete", 200), false},
	} {
		ix := indexOf(t, job("backup-29000001", "Failed", 100), test.other)
		if got := ix.IsHistory(find(ix, kinds.Job, "backup-29000001")); got != test.want {
			t.Errorf("%s: got %t, want %t", name, got, test.want)
		}
	}
}
