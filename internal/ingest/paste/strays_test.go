package paste_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/inquest/inquest/analyze"
)

const (
	podsHeader = "$ kubectl get pods -n shop\nNAME   READY   STATUS   RESTARTS   AGE\n"
	pendingPod = podsHeader + "web-0   0/1   Pending   0   9m\n\n"
	strayError = `Failed to pull image "ghcr.io/acme/api:9": rpc error: code = NotFound desc = not found` + "\n"
)

func TestAStrayErrorIsReadWithoutAnOwner(t *testing.T) {
	e := evidenceIn(pendingPod + strayError)
	if len(e.Pods) != 1 || len(e.Events) != 1 || e.Events[0].InvolvedObject.Name != "" {
		t.Errorf("pods %v, events %v", e.Pods, e.Events)
	}
}

func TestAStrayErrorIsNeverReportedAsObserved(t *testing.T) {
	v := verdictOn(pendingPod + strayError)
	if got := brief(v); got != "failed Pod:shop/web-0=image-not-found" {
		t.Fatal(got)
	}
	admitsGuess := func(c analyze.Citation) bool { return c.Inferred && strings.HasPrefix(c.Text, "a guess: ") }
	if root := v.Roots[0]; !root.Culprit.Guessed || !slices.ContainsFunc(root.Evidence, admitsGuess) {
		t.Errorf("the join is not labelled: %+v", root)
	}
}

func TestAnErrorFromElsewhereIsNeitherACauseNorHealthy(t *testing.T) {
	for _, table := range []string{pendingPod, podsHeader + "web-0   1/1   Running   0   9m\n\n"} {
		if v := verdictOn(table + "We saw this on some other pod last week: " + strayError); v.Outcome != analyze.Inconclusive {
			t.Errorf("%s for\n%s", brief(v), table)
		}
	}
}
