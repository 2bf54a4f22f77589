package meanwhile_test

import (
	"strings"
	"testing"
	"time"

	rt "github.com/inquest/inquest/analyze/internal/ruletest"
	"github.com/inquest/inquest/bundle"
)

// loggingPod adds a namespace that was created at a second, and a Ready pod that logged a line at second 590.
// The recorder and a snapshot both have that line.
func loggingPod(namespace string, created int, name, line string) rt.Cluster {
	return rt.Cluster{
		rt.Object(`[{kind: Namespace, metadata: {name: %[1]s, creationTimestamp: %[2]s}},
  {kind: Pod, metadata: {name: %[3]s, namespace: %[1]s}, spec: {containers: [{name: main}]}, status: {%[4]s}}]`, namespace, rt.At(created), name, rt.Ready),
		rt.Edit(func(e *bundle.Evidence) {
			for _, source := range []string{"journal", "snapshot"} {
				text := rt.Time(590).Format(time.RFC3339) + " " + line + "\n"
				e.Logs = append(e.Logs, &bundle.Log{Namespace: namespace, Pod: name, Container: "main", Text: text, Origin: bundle.Origin{Source: source}})
			}
		}),
	}
}

func TestLeadsBesideARoot(t *testing.T) {
	const wrongPort = `level=error msg="cannot pay" error="dial tcp 10.96.0.7:81: connect: connection refused" path=/pay`
	run := append(loggingPod("ns", 561, "front", wrongPort), rt.Pod("", "web-1", rt.Ready), rt.TestExited(1),
		rt.Object(`{kind: Service, metadata: {name: web, namespace: ns}, spec: {clusterIP: 10.96.0.7, selector: {app: web}, ports: [{port: 80}]}}`),
		rt.Edit(func(e *bundle.Evidence) {
			e.Began, e.Output = rt.Time(560), &bundle.Log{Text: "namespace/ns created\nFAIL: no order\n"}
		}))
	const other = `{"level":"error","msg":"cannot save","addr":"10.1.1.1:9000"}`
	for name, c := range map[string]struct {
		with rt.Cluster
		want string
	}{
		"the root's own line":                  {nil, ""},
		"a namespace that someone else made":   {loggingPod("theirs", 565, "store", other), ""},
		"a namespace that every test may need": {loggingPod("storage", 0, "store", other), "Container main logged: cannot save (addr=10.1.1.1:9000)"},
	} {
		v := rt.Verdict(t, append(c.with, run...), nil)
		var leads []string
		for _, lead := range v.Tests[0].Meanwhile {
			leads = append(leads, lead.Text)
		}
		if got := strings.Join(leads, "; "); got != c.want || len(v.Roots) != 1 {
			t.Errorf("%s: %d roots, and the leads %q, want %q", name, len(v.Roots), got, c.want)
		}
	}
}
