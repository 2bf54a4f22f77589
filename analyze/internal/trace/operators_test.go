package trace_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	rt "github.com/inquest/inquest/analyze/internal/ruletest"
	"github.com/inquest/inquest/bundle"
)

// failedWith is a test in the namespace "ns" that ran from second 560 to 600, and ended with some lines.
func failedWith(output string) rt.Part {
	return rt.Edit(func(e *bundle.Evidence) {
		status := 1
		e.TestStatus, e.Began = &status, rt.Time(560)
		e.Output = &bundle.Log{Text: dated(561, "namespace/ns created") + dated(599, strings.Split(output, "\n")...)}
	})
}

func dated(second int, lines ...string) (text string) {
	for _, line := range lines {
		text += rt.Time(second).Format(time.RFC3339) + " " + line + "\n"
	}
	return text
}

// program adds a Ready pod, and its log.
func program(namespace, name, log string) rt.Cluster {
	return rt.Cluster{
		rt.Object(`{kind: Pod, metadata: {name: %s, namespace: %s, labels: {app: %[1]s}}, spec: {containers: [{name: main}]}, status: {%[3]s}}`, name, namespace, rt.Ready),
		rt.Edit(func(e *bundle.Evidence) {
			e.Logs = append(e.Logs, &bundle.Log{Namespace: namespace, Pod: name, Container: "main", Text: log})
		}),
	}
}

func widgetIn(namespace, metadata, status string) rt.Part {
	return rt.Object(`{apiVersion: acme.test/v1, kind: Widget, metadata: {name: orders, namespace: %s, creationTimestamp: %s, %s}, status: {%s}}`,
		namespace, rt.At(565), metadata, status)
}

func errorIn(namespace string, seconds ...int) (log string) {
	for _, second := range seconds {
		log += dated(second, fmt.Sprintf(`{"level":"error","msg":"Reconciler error","controllerKind":"Widget","namespace":%q,"name":"orders","error":"boom"}`, namespace))
	}
	return log
}

func checkRoots(t *testing.T, cluster rt.Cluster, want string) {
	t.Helper()
	var roots []string
	for _, root := range rt.Verdict(t, cluster, nil).Roots {
		roots = append(roots, root.String()+":"+string(root.Cause))
	}
	if got := strings.Join(roots, " "); got != want {
		t.Errorf("got the roots %q, want %q", got, want)
	}
}

func TestAFailedTestLeadsToItsOperator(t *testing.T) {
	const (
		waited   = "error: timed out waiting for the condition on widgets/orders"
		asserted = "FAIL: expected 3 items, got 2"
	)
	started := dated(10, `{"level":"info","msg":"Starting workers","controllerKind":"Widget"}`)
	cannotListRoutes := dated(595, `E0301 10:09:55.000000 1 reflector.go:1] failed to list *v1.Route: the server could not find the requested resource`)
	fresh, ready := widgetIn("ns", "", ""), widgetIn("ns", "", "conditions: ["+rt.Condition("Ready", "True", "Done", "", 570)+"]")
	leaving := widgetIn("ns", "finalizers: [acme.test/x], deletionTimestamp: "+rt.At(580), "")
	for name, test := range map[string]struct {
		widget            rt.Part
		log, output, want string
	}{
		"an error":                                {fresh, errorIn("ns", 566, 590), waited, "ns/orders:reconcile-failed"},
		"an error, and a bare assertion":          {fresh, errorIn("ns", 566, 590), asserted, "ns/orders:reconcile-failed"},
		"silence":                                 {fresh, "", waited, "ns/orders:not-reconciled"},
		"silence, and a bare assertion":           {fresh, "", asserted, ""},
		"silence, and an error that names it":     {fresh, "", "FAIL: widgets.acme.test/orders has no endpoint", "ns/orders:not-reconciled"},
		"an old generation, and a bare assertion": {widgetIn("ns", "generation: 2", "observedGeneration: 1"), "", asserted, "ns/orders:not-reconciled"},
		"a watch that it always did without":      {ready, strings.Replace(cannotListRoutes, "10:09:55Z", "10:09:00Z", 1) + cannotListRoutes, waited, ""},
		"an error about a neighbour":              {fresh, errorIn("other", 566, 590), waited, "ns/orders:not-reconciled"},
		"only the neighbour fails":                {ready, errorIn("other", 566, 590), asserted, ""},
		"an error before a good status":           {ready, errorIn("ns", 566, 568), asserted, ""},
		"an error that was not repeated":          {ready, errorIn("ns", 575), asserted, ""},
		"the same for a kind of no status":        {fresh, errorIn("ns", 566, 567), asserted, ""},
		"a watch that it does without":            {ready, cannotListRoutes, asserted, ""},
		"a child that never came":                 {fresh, errorIn("ns", 566, 590), `Error from server (NotFound): deployments.apps "orders" not found`, "ns/orders:reconcile-failed"},
		"a namespace that does not go":            {leaving, errorIn("ns", 590), "error: timed out waiting for the condition on namespaces/ns", "ns/orders:stuck-deleting"},
	} {
		t.Run(name, func(t *testing.T) {
			namespace := rt.Object(`{apiVersion: v1, kind: Namespace, metadata: {name: ns}}`)
			checkRoots(t, append(program("system", "brain", started+test.log), namespace, test.widget, widgetIn("other", "", ""), failedWith(test.output)), test.want)
		})
	}
}

func TestAMissingStatusCountsIfAnotherOfItsKindHasOne(t *testing.T) {
	started := dated(10, `{"level":"info","msg":"Starting workers","controllerKind":"Widget"}`)
	parts := rt.Cluster{
		rt.Object(`{apiVersion: v1, kind: Namespace, metadata: {name: ns}}`), failedWith("FAIL: expected 3 items, got 2"),
		widgetIn("ns", "", ""), widgetIn("other", "", "conditions: ["+rt.Condition("Ready", "True", "Done", "", 570)+"]"),
	}
	checkRoots(t, append(program("system", "brain", started), parts...), "ns/orders:not-reconciled")
}

func TestAFailedTestLeadsToWhatItsPodCalled(t *testing.T) {
	const badGateway, misspelt = "curl: (22) The requested URL returned error: 502", "ERROR dial tcp: lookup paymnets on 10.96.0.10:53: no such host"
	for name, test := range map[string]struct{ namespace, log, output, want string }{
		"a failed call":           {"ns", dated(598, misspelt), badGateway, "ns/front:service-unavailable"},
		"a bare assertion":        {"ns", dated(598, misspelt), "FAIL: no order", "ns/front:service-unavailable"},
		"a neighbour's pod":       {"other", dated(598, misspelt), badGateway, ""},
		"it always logged that":   {"ns", dated(100, misspelt) + dated(598, misspelt), badGateway, ""},
		"the test had a misprint": {"ns", dated(598, misspelt), `Error from server (NotFound): services "webb" not found`, ""},
	} {
		t.Run(name, func(t *testing.T) {
			checkRoots(t, append(program(test.namespace, "front", test.log), rt.Pod("", "web-1", rt.Ready), failedWith(test.output)), test.want)
		})
	}
}
