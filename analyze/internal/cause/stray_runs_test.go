package cause_test

import (
	"testing"

	rt "github.com/inquest/inquest/analyze/internal/ruletest"
	"github.com/inquest/inquest/bundle"
)

func TestAFailedRunIsARootOnlyIfItMayMatter(t *testing.T) {
	const minute, hour = 60, 3600
	const morning, lastWeek = -6 * hour, -170 * hour
	server := func(namespace, name string, born int, status string) rt.Part {
		return rt.Object(`{kind: Pod, metadata: {name: %s, namespace: %s, creationTimestamp: %s}, spec: {nodeName: n1, containers: [{name: main}]}, status: {%s}}`,
			name, namespace, rt.At(born), status)
	}
	old := server("ns", "web", lastWeek, rt.Ready)
	job := func(at int, annotations string) rt.Part {
		return rt.Object(`{kind: Job, metadata: {name: export, namespace: ns, creationTimestamp: %s, annotations: {%s}}, status: {conditions: [%s]}}`,
			rt.At(at), annotations, rt.Condition("Failed", "True", "BackoffLimitExceeded", "", at+minute))
	}
	pod := server("ns", "curl", morning, `phase: Failed, containerStatuses: [{name: main, state: {terminated: {exitCode: 7, finishedAt: `+rt.At(morning+minute)+`}}}]`)
	run := rt.Object(`{apiVersion: tekton.dev/v1, kind: PipelineRun, metadata: {name: build, namespace: ns, creationTimestamp: %s}, status: {conditions: [%s]}}`,
		rt.At(morning), rt.Condition("Succeeded", "False", "Failed", "a task failed", morning+minute))
	const ofARelease = "meta.helm.sh/release-name: shop, meta.helm.sh/release-namespace: ns"
	checkGrades(t, map[string]graded{
		"a Job of this morning":          {rt.Cluster{old, job(morning, "")}, "doubt", "ago"},
		"a pod of this morning":          {rt.Cluster{old, pod}, "doubt", "ago"},
		"a run of this morning":          {rt.Cluster{old, run}, "doubt", "ago"},
		"it has only just failed":        {rt.Cluster{old, job(0, "")}, "roots:job-failed", ""},
		"nothing else runs":              {rt.Cluster{job(morning, "")}, "roots:job-failed", ""},
		"it came with a workload":        {rt.Cluster{old, server("ns", "api", morning-20*minute, rt.Ready), job(morning, "")}, "roots:job-failed", ""},
		"it installed another namespace": {rt.Cluster{old, server("other", "api", morning+10, rt.Ready), job(morning, "")}, "roots:job-failed", ""},
		"another namespace changed":      {rt.Cluster{old, server("other", "api", morning-20*minute, rt.Ready), job(morning, "")}, "doubt", "ago"},
		"a neighbour may wait for it":    {rt.Cluster{old, server("ns", "api", lastWeek, rt.Unready), job(morning, "")}, "roots:job-failed", ""},
		"it is part of a release":        {rt.Cluster{old, job(morning, ofARelease)}, "roots:job-failed", ""},
		"a test waited for it":           {rt.Cluster{old, job(morning, ""), failedSaying("error: timed out waiting for the condition on jobs/export")}, "roots:job-failed", ""},
	})
}

func TestTheEventsOfAPodThatWasNotListedExpire(t *testing.T) {
	notFound := func(second int) rt.Part {
		return rt.Object(`{kind: Event, metadata: {name: e, namespace: other}, involvedObject: {kind: Pod, namespace: other, name: shop}, type: Warning,
  reason: Failed, message: 'Failed to pull image "r.test/shop:9": manifest unknown', firstTimestamp: %s, lastTimestamp: %s}`, rt.At(second-300), rt.At(second))
	}
	onlyOurs := rt.Edit(func(e *bundle.Evidence) {
		for i := range e.Reads {
			e.Reads[i].Namespace = "ns"
		}
	})
	rt.Check(t, []rt.Rule{{Code: "roots:image-not-found", Match: beside(onlyOurs, notFound(590)), NoMatch: beside(onlyOurs, notFound(-200_000))}})
}

func TestDNSMayServeAPortThatItDoesNotDeclare(t *testing.T) {
	dns := func(selects string) rt.Cluster {
		return beside(rt.Object(`[{kind: Service, metadata: {name: kube-dns, namespace: kube-system},
   spec: {clusterIP: 10.96.0.10, selector: {app: %s}, ports: [{port: 53, targetPort: 1053}]}},
  {kind: Pod, metadata: {name: coredns, namespace: kube-system, labels: {app: dns}}, spec: {containers: [{name: main, ports: [{containerPort: 8181}]}]}, status: {%s}}]`,
			selects, rt.Ready))
	}
	rt.Check(t, []rt.Rule{{Code: "roots:service-unavailable", Match: dns("other"), NoMatch: dns("dns")}})
}
