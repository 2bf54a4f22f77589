package suite_test

import (
	"slices"
	"testing"

	rt "github.com/inquest/inquest/analyze/internal/ruletest"
	"github.com/inquest/inquest/bundle"
)

// recordedAlone is a failed test from second 500 to 600 as the Go helper knows it, with no output and no error.
func recordedAlone(parts ...rt.Part) rt.Cluster {
	failed := &bundle.Test{Name: "TestOrders", Status: bundle.TestFailed, Start: rt.Time(500), End: rt.Time(600), SuiteStart: rt.Time(100)}
	return append(parts, rt.Edit(func(e *bundle.Evidence) { e.Began, e.Tests = failed.Start, []*bundle.Test{failed} }))
}

func pendingLoadBalancer(namespace string, created int) rt.Part {
	return rt.Object(`{apiVersion: v1, kind: Service, metadata: {name: edge, namespace: %s, creationTimestamp: %s},
  spec: {type: LoadBalancer, clusterIP: 10.96.0.8, ports: [{port: 80}]}}`, namespace, rt.At(created))
}

func TestAWeakSignExplainsOnlyTheTestThatSurelyCreatedIt(t *testing.T) {
	crowd := namespaces(501, "e2e-x7k2p", "e2e-bcd2f", "e2e-m9m69")
	for name, c := range map[string]struct {
		parts []rt.Part
		want  string
	}{
		"the test made it":  {[]rt.Part{pendingLoadBalancer("shop", 560)}, "shop/edge:no-address<TestOrders"},
		"the suite made it": {[]rt.Part{pendingLoadBalancer("shop", 200)}, ""},
		"anyone made it":    {append(crowd, pendingLoadBalancer("e2e-x7k2p", 560)), ""},
	} {
		if got := rootsOf(rt.Verdict(t, recordedAlone(c.parts...), nil)); got != c.want {
			t.Errorf("%s: the roots are %q, want %q", name, got, c.want)
		}
	}
}

func TestANameThatFitsTwoNamespacesPicksNoFaultAtRandom(t *testing.T) {
	fronts := []rt.Part{deployment("e2e-x7k2p", "front", 502, rt.Ready), deployment("e2e-bcd2f", "front", 502, rt.Ready)}
	for want, broken := range map[string][]rt.Part{
		"e2e-x7k2p/api:config-missing<the command": {deployment("e2e-x7k2p", "api", 510, noSecret)},
		"": {deployment("e2e-x7k2p", "api", 510, noSecret), deployment("e2e-bcd2f", "db", 510, noSecret)},
	} {
		if got := rootsOf(rt.Verdict(t, printed("599 FAIL: front gave no answer", slices.Concat(fronts, broken)...), nil)); got != want {
			t.Errorf("the roots are %q, want %q", got, want)
		}
	}
}

func TestAFailedTestsLastWordsShowItsNamespace(t *testing.T) {
	v := rt.Verdict(t, printed("599 --- FAIL: TestOrder (90.00s)\n599     order_test.go:20: api has 3 orders",
		deployment("e2e-x7k2p", "api", 510, noSecret), deployment("e2e-bcd2f", "db", 510, noSecret)), nil)
	if got := rootsOf(v); got != "e2e-x7k2p/api:config-missing<TestOrder" {
		t.Errorf("the roots are %q", got)
	}
}

func TestInACrowdATestWithoutOutputGetsAtMostAGuess(t *testing.T) {
	crowd := append(namespaces(501, "e2e-x7k2p", "e2e-bcd2f", "e2e-m9m69"), deployment("e2e-x7k2p", "api", 510, noSecret))
	if v := rt.Verdict(t, recordedAlone(slices.Clone(crowd)...), nil); len(v.Roots) != 1 || !v.Roots[0].Culprit.Guessed {
		t.Errorf("with one fault, the roots are %+v", v.Roots)
	}
	// The claim is found only by a search, which the neighbour's fault must not cut short.
	unbound := rt.Object(`{kind: Event, metadata: {name: e, namespace: e2e-bcd2f}, involvedObject: {kind: PersistentVolumeClaim, namespace: e2e-bcd2f, name: data},
  type: Warning, reason: ProvisioningFailed, message: no such class, firstTimestamp: %s, lastTimestamp: %s}`, rt.At(580), rt.At(595))
	if got := rootsOf(rt.Verdict(t, recordedAlone(append(crowd, claim("e2e-bcd2f", 580), unbound)...), nil)); got != "" {
		t.Errorf("with faults in two namespaces, the roots are %q", got)
	}
}
