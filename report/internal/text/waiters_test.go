package text_test

import (
	"strings"
	"testing"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/report"
	"github.com/inquest/inquest/report/internal/reporttest"
)

func TestWaitersTakeTwoLines(t *testing.T) {
	db, cni := analyze.Ref{Kind: "HelmRelease", Namespace: "data", Name: "db"}, analyze.Ref{Kind: "HelmRelease", Namespace: "net", Name: "cni"}
	v := &analyze.Verdict{Outcome: analyze.Failed, Waiters: []analyze.Waiter{
		{Command: "kubectl wait pod --all", Settled: true, TimedOut: true, Blamed: 2, Text: "ignored"},
		{Command: "kubectl wait hr --all", Settled: true, TimedOut: true, Blamed: 88, Text: "ignored"},
		{Command: "helm install --wait", Settled: true},
		{Target: db, Chain: []analyze.Ref{db, cni}, Settled: true, OwnsExit: true, TimedOut: true},
	}}
	want := "\n\nexit: caused by the wait for data/db → cni\nalso timed out: kubectl wait hr --all; ignored; it lists 88 as timed out, but some may be ready\n"
	if got := reporttest.VerdictText(t, v, report.Style{}); !strings.HasSuffix(got, want) {
		t.Errorf("got:\n%s", got)
	}
	v.Waiters = []analyze.Waiter{{Command: reporttest.Hostile, Text: "the log is cut off"}}
	got := reporttest.VerdictText(t, v, report.Style{})
	if reporttest.CheckInert(t, got); !strings.Contains(got, "exit not settled: ") {
		t.Errorf("got:\n%s", got)
	}
}
