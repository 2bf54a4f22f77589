package argocd

import (
	"testing"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/deploy"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/store/codec"
)

func unitWith(t *testing.T, status string) *deploy.Unit {
	t.Helper()
	document := `{"apiVersion":"argoproj.io/v1alpha1","kind":"Application","metadata":{"namespace":"argocd","name":"web"},` +
		`"spec":{"project":"default"},"status":{` + status + `}}`
	evidence := &bundle.Evidence{}
	if err := codec.AddObjects(evidence, []byte(document), "", bundle.Origin{}); err != nil {
		t.Fatal(err)
	}
	return Applications{}.Units(cluster.New(evidence).Index, nil)[0]
}

func TestTheStateComesFromSyncHealthAndOperation(t *testing.T) {
	const (
		well      = `"sync":{"status":"Synced"},"health":{"status":"Healthy"}`
		differs   = `"sync":{"status":"OutOfSync"},"health":{"status":"Missing"}`
		hookFails = `"syncResult":{"resources":[{"kind":"Job","name":"smoke","hookType":"PostSync","hookPhase":"Failed"}]}`
	)
	for name, test := range map[string]struct {
		status string
		want   deploy.State
	}{
		"synced and healthy":          {well, deploy.Ready},
		"syncing":                     {differs + `,"operationState":{"phase":"Running"}`, deploy.Working},
		"waiting to retry":            {differs + `,"operationState":{"phase":"Running","finishedAt":"2026-01-01T00:00:00Z","message":"denied"}`, deploy.Failed},
		"healthy after a failed hook": {well + `,"operationState":{"phase":"Failed",` + hookFails + `}`, deploy.Failed},
		"healthy but not rendering":   {well + `,"conditions":[{"type":"ComparisonError","message":"app path does not exist"}]`, deploy.Failed},
	} {
		if got := unitWith(t, test.status).State; got != test.want {
			t.Errorf("%s: the state is %v, want %v", name, got, test.want)
		}
	}
}

func TestNothingWillSyncAManualApplication(t *testing.T) {
	if idle := unitWith(t, `"sync":{"status":"OutOfSync"},"health":{"status":"Missing"}`).Idle; !idle.Abandoned {
		t.Errorf("it is taken to be on its way: %+v", idle)
	}
}
