package analyze_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/model/analysis"
)

func second(n int) time.Time { return epoch.Add(time.Duration(n) * time.Second) }

// installed is ready from the 20th second on, and its pod has a quiet log.
func installed(t *testing.T) cluster {
	return newCluster(t).release("app", "", ready).pod("app", "web-1", readySince(20)).logged("ns", "web-1", 30, "listening")
}

func (c cluster) logged(namespace, pod string, seconds int, text string) cluster {
	c.Logs = append(c.Logs, &bundle.Log{Namespace: namespace, Pod: pod, Container: "main", Text: second(seconds).Format(time.RFC3339) + " " + text + "\n"})
	return c
}

func (c cluster) readyPodIn(namespace, name string) cluster {
	return c.add(`{kind: Pod, metadata: {name: %s, namespace: %s, creationTimestamp: %s}, spec: {nodeName: n1, containers: [{name: main}]}, status: {%s}}`,
		name, namespace, at(0), readySince(20)).logged(namespace, name, 30, "listening")
}

// failedTest runs from the 300th second to the 330th.
func (c cluster) failedTest(message string) cluster {
	c.Tests = append(c.Tests, &bundle.Test{Name: "checkout", Status: bundle.TestFailed, Message: message, Start: second(300), End: second(330)})
	return c
}

func leadsOf(v *analyze.Verdict) string {
	var leads []string
	for _, lead := range v.Tests[0].Meanwhile {
		leads = append(leads, lead.Code+":"+lead.Name)
	}
	return strings.Join(leads, " ")
}

func restartedAt(seconds int, reason string) string {
	return fmt.Sprintf(`phase: Running, conditions: [%s], containerStatuses: [{name: main, ready: true, restartCount: 1, state: {running: {startedAt: %s}},
  lastState: {terminated: {exitCode: 137, reason: %s, startedAt: %s, finishedAt: %[2]s}}}]`, condition("Ready", "True", "", "", seconds), at(seconds), reason, at(5))
}

func TestLeads(t *testing.T) {
	const failure = "ERROR query failed: deadlock on row 17"
	outage := installed(t)
	outage.Outages = []bundle.Outage{{Service: bundle.Ref{Kind: "Service", Namespace: "ns", Name: "api"}, Start: second(290), End: second(305)}}
	replicaSet := `{apiVersion: apps/v1, kind: ReplicaSet, metadata: {name: %s, namespace: ns, creationTimestamp: %s, ownerReferences: [{kind: Deployment, name: web}]}}`
	for name, c := range map[string]struct {
		cluster
		said, want string
	}{
		"nothing":                     {installed(t), "", ""},
		"an error line":               {installed(t).logged("ns", "web-1", 310, failure), "", "log-error:web"},
		"a 5xx in an access log":      {installed(t).logged("ns", "web-1", 310, `10.0.0.1 - - "GET /pay HTTP/1.1" 503 12`), "", "log-error:web"},
		"a path that says error":      {installed(t).logged("ns", "web-1", 310, `10.0.0.1 - - "GET /error HTTP/1.1" 200 12`), "", ""},
		"an error after the test":     {installed(t).logged("ns", "web-1", 400, failure), "", ""},
		"an error that was usual":     {installed(t).logged("ns", "web-1", 100, failure+"1").logged("ns", "web-1", 310, failure), "", ""},
		"an error of the cluster's":   {installed(t).readyPodIn("kube-system", "dns").logged("kube-system", "dns", 310, failure), "", ""},
		"one that the test speaks of": {installed(t).readyPodIn("kube-system", "dns").logged("kube-system", "dns", 310, failure), "dns did not answer", "log-error:dns"},
		"another test's namespace": {
			installed(t).readyPodIn("chainsaw-calm-elk", "a").readyPodIn("chainsaw-shy-cod", "b").logged("chainsaw-calm-elk", "a", 310, failure).logged("chainsaw-shy-cod", "b", 310, failure),
			"in chainsaw-calm-elk", "log-error:a",
		},
		"lost endpoints":     {outage, "", "no-endpoints:api"},
		"a rollout":          {installed(t).add(replicaSet, "web-a", at(0)).add(replicaSet, "web-b", at(310)), "", "rollout:web"},
		"an install":         {installed(t).add(replicaSet, "web-b", at(310)), "", ""},
		"an earlier restart": {installed(t).pod("app", "db-1", restartedAt(100, "Error")), "", ""},
		"the most telling first": {
			installed(t).logged("ns", "web-1", 301, failure).event("Pod", "web-1", "Unhealthy", "Readiness probe failed", 305, 305).
				pod("app", "db-1", restartedAt(320, "Error")),
			"", "restarted:db warning-event:web log-error:web",
		},
	} {
		v := analyze.Run(c.failedTest(c.said).Evidence)
		if got := leadsOf(v); got != c.want || v.Outcome != analyze.Inconclusive {
			t.Errorf("%s: %s with the leads %q, want %q", name, v.Outcome, got, c.want)
		}
	}
}

func TestTheRemarkSaysWhatWasChecked(t *testing.T) {
	installed(t).failedTest("").expect(t, "inconclusive", "1 of 1 test failed", "Checked: the objects, the events and the logs of 1 pod")
	cut := installed(t).failedTest("")
	cut.Logs[0].Scan = &bundle.LogScan{From: second(320), Until: second(600)}
	cut.expect(t, "inconclusive", "lacks a part of what web-1 logged while it ran")
	installed(t).pod("app", "db-1", readySince(20)).failedTest("").expect(t, "inconclusive", "lacks the logs of 1 Ready pod")
}

func TestAReportOfAFailureOverrulesStatusZero(t *testing.T) {
	installed(t).testExited(0).failedTest("").expect(t, "inconclusive")
}

func TestTheWholeCommandIsOneTest(t *testing.T) {
	c := installed(t).testExited(22).logged("ns", "web-1", 10, "error: database is not up yet").logged("ns", "web-1", 500, "error: card declined")
	c.Began, c.Output = epoch, &bundle.Log{Text: "installing\ncurl: (22) The requested URL returned error: 500\n"}
	test := analyze.Run(c.Evidence).Tests[0]
	if !strings.HasPrefix(test.Message, "curl: (22)") || len(test.Meanwhile) != 1 || !strings.Contains(test.Meanwhile[0].Text, "card declined") {
		t.Errorf("got %+v", test)
	}
}

func TestWhatAGreenRunHasIsSetAside(t *testing.T) {
	red := installed(t).logged("ns", "web-1", 310, "error: cache miss for 4f9a01bc77").logged("ns", "web-1", 311, "error: card declined").failedTest("")
	v := analyze.Compare(red.Evidence, installed(t).logged("ns", "web-1", 50, "error: cache miss for 77aa01bc12").testExited(0).Evidence)
	test, d := v.Tests[0], v.Comparison
	if len(test.Meanwhile) != 1 || !strings.Contains(test.Meanwhile[0].Text, "card declined") || len(d.OnlyInFailure) != 1 || len(d.InBoth) != 1 {
		t.Errorf("leads %+v, only in the failure %+v, in both %+v", test.Meanwhile, d.OnlyInFailure, d.InBoth)
	}
}

func TestUnrelatedFailuresOfTheCommandHaveOtherSignatures(t *testing.T) {
	triage := analyze.Internal(analysis.Key).NewTriage()
	for i, output := range []string{"FAIL: the cart has 3 items", "FAIL: the cart has 4 items", "error: no invoice was sent"} {
		c := installed(t).testExited(1)
		c.Began, c.Output = epoch, &bundle.Log{Text: output + "\n"}
		triage.Add(fmt.Sprint("run-", i), analyze.Run(c.Evidence), nil)
	}
	if triage.Finish(unchanged); len(triage.Groups) != 2 {
		t.Errorf("want one group for the cart and one for the invoice, got %+v", triage.Groups)
	}
}
