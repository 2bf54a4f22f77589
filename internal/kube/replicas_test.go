package kube

import "testing"

func TestACustomWorkloadIsJudgedByItsReadyReplicas(t *testing.T) {
	for status, want := range map[string]string{
		"readyReplicas: 0":                                "unclear: readyReplicas is 0",
		"readyReplicas: 0, phase: Running":                "unclear: readyReplicas is 0",
		"readyReplicas: 1, replicas: 3":                   "unclear: readyReplicas is 1",
		"readyReplicas: 3, replicas: 3":                   "",
		"readyReplicas: 0, replicas: 0":                   "",
		"readyReplicas: 0, phase: Stopped":                "",
		"readyReplicas: 0, conditions: [" + isReady + "]": "",
	} {
		expectSign(t, status, want)
	}
	scaledDown := withStatus(t, "readyReplicas: 0")
	scaledDown.Fields["spec"] = map[string]any{"replicas": int64(0)}
	if got := judged(scaledDown); got != "" {
		t.Errorf("a workload that is scaled to zero gives %q", got)
	}
	if kept := TroubleFields(withStatus(t, "readyReplicas: 0").Fields); len(kept) != len(replicaFields) {
		t.Errorf("a bundle keeps only %v", kept)
	}
}

func TestASentenceNegatesOnlyAGoodCondition(t *testing.T) {
	for field, want := range map[string]string{
		"Ready is False":   "It is not Ready: no disk",
		"Failure is False": "Its status says that Failure is False: no disk",
	} {
		if got := (Sign{Field: field, Message: "no disk"}).Sentence(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
