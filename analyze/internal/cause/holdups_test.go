package cause_test

import (
	"strings"
	"testing"

	"github.com/inquest/inquest/analyze"
	rt "github.com/inquest/inquest/analyze/internal/ruletest"
	"github.com/inquest/inquest/bundle"
)

func onlyRoot(t *testing.T, cluster rt.Cluster) analyze.Root {
	t.Helper()
	roots := rt.Verdict(t, cluster, nil).Roots
	if len(roots) != 1 {
		t.Fatalf("got %d roots, want 1", len(roots))
	}
	return roots[0]
}

func TestATimeoutSaysWhatItWaitedFor(t *testing.T) {
	for want, part := range map[string]rt.Part{
		"the pod has not started (ContainerCreating)": web(rt.Waiting("ContainerCreating", "")),
		"container main runs but is not ready yet":    web(rt.Unready),
		"the load balancer Service it has no address": rt.Object(`{kind: Service, metadata: {%s}, spec: {type: LoadBalancer}}`, ofRelease),
	} {
		if text := onlyRoot(t, timedOut(part)).Text; !strings.Contains(text, want) {
			t.Errorf("%q does not say %q", text, want)
		}
	}
}

func TestATimeoutNamesTheMissingEvidence(t *testing.T) {
	nothingRead := rt.Edit(func(e *bundle.Evidence) { e.Reads = nil })
	if got := onlyRoot(t, timedOut(web(rt.Unready), nothingRead)).Unsettled; !strings.Contains(got, "events") {
		t.Errorf("without events, the missing evidence is %q", got)
	}
	if got := onlyRoot(t, timedOut(web(rt.Unready))).Unsettled; got != "" {
		t.Errorf("with pods and events, the missing evidence is %q", got)
	}
}
