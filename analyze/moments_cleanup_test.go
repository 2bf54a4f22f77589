package analyze_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/analyze"
	rt "github.com/inquest/inquest/analyze/internal/ruletest"
	"github.com/inquest/inquest/bundle"
)

// stay is an object of a scripted cluster. It is there from one second until another, or for good if that is 0.
type stay struct {
	kind, namespace, name string
	from, until           int
	// isBroken is set for a Deployment that lacks its Secret.
	isBroken bool
}

func ownNamespace(namespace, deployment string, from, until int, isBroken bool) []stay {
	return []stay{{"Namespace", "", namespace, from, until, false}, {"Deployment", namespace, deployment, from, until, isBroken}}
}

func (s stay) part() rt.Part {
	if s.kind == "Namespace" {
		return rt.Object(`{apiVersion: v1, kind: Namespace, metadata: {name: %s, creationTimestamp: %s}}`, s.name, rt.At(s.from))
	}
	status, ready := rt.Ready, 1
	if s.isBroken {
		status, ready = rt.Waiting("CreateContainerConfigError", `secret "login" not found`), 0
	}
	return rt.Object(`[{apiVersion: apps/v1, kind: Deployment, metadata: {name: %[2]s, namespace: %[1]s, creationTimestamp: %[3]s}, spec: {replicas: 1},
   status: {replicas: 1, updatedReplicas: 1, readyReplicas: %[5]d, availableReplicas: %[5]d}},
  {kind: Pod, metadata: {name: %[2]s-1, namespace: %[1]s, creationTimestamp: %[3]s, ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: %[2]s}]},
   spec: {nodeName: n1, containers: [{name: main, image: "r.test/app:1"}]}, status: {%[4]s}}]`, s.namespace, s.name, rt.At(s.from), status, ready)
}

func scriptOf(t testing.TB, output string, stays ...stay) *scripted {
	s := &scripted{t: t, output: output, cluster: func(second int) (cluster rt.Cluster) {
		for _, o := range stays {
			if second >= o.from && (o.until == 0 || second < o.until) {
				cluster = append(cluster, o.part())
			}
		}
		return cluster
	}}
	for _, o := range stays {
		life := bundle.Lifetime{Ref: bundle.Ref{Kind: o.kind, Namespace: o.namespace, Name: o.name}, Created: rt.Time(o.from)}
		if o.until != 0 {
			life.Deleting, life.Gone = rt.Time(o.until), rt.Time(o.until+1)
		}
		s.lifetimes = append(s.lifetimes, life)
	}
	return s
}

// manyNamespaces fills the recording with tests that each fail in a namespace of their own, and delete it.
func manyNamespaces(t testing.TB, count int) (*scripted, []*bundle.Test) {
	var stays []stay
	var tests []*bundle.Test
	for i := range count {
		namespace, start, end := fmt.Sprint("case-", i), i*600/count, (i+1)*600/count
		stays = append(stays, ownNamespace(namespace, "web", start+1, end-1, true)...)
		tests = append(tests, failedTest(fmt.Sprint("Test", i), waitedForWeb+" in namespace "+namespace, start, end))
	}
	return scriptOf(t, "", stays...), tests
}

func TestAFaultOutlivesEachKindOfCleanup(t *testing.T) {
	owl, brokenElk, soundElk := ownNamespace("calm-owl", "web", 10, 100, true), ownNamespace("fond-elk", "db", 110, 598, true), ownNamespace("fond-elk", "db", 110, 598, false)
	const ofCommand = "web config-missing [the command] at 99, deleted: true"
	for name, c := range map[string]struct {
		stays  []stay
		output string
		want   []string
	}{
		"a trap whose deletion hangs": {owl, `
			10 deployment.apps/web created
			99 error: ` + waitedForWeb + `
			100 namespace "calm-owl" deleted
			599 error: timed out waiting for the condition on namespaces/calm-owl`, []string{ofCommand}},
		"a script that goes on with its other tests": {append(owl, soundElk...), `
			10 deployment.apps/web created
			99 error: ` + waitedForWeb + `
			110 deployment.apps/db created
			120 deployment.apps/db condition met
			599 1 of 2 tests failed`, []string{ofCommand}},
		"a script whose output was not kept": {append(owl, soundElk...), "", []string{"web config-missing [] at 99, deleted: true"}},
		"a script that names the failed test at its end": {append(owl, soundElk...), `
			10 namespace/calm-owl created
			110 namespace/fond-elk created
			599 FAIL: deployment web is down`, []string{ofCommand}},
		"an earlier test that broke things on purpose": {append(owl, soundElk...), `
			10 namespace/calm-owl created
			110 namespace/fond-elk created
			599 FAIL: got 3 orders, want 4`, nil},
		"a timeout that was expected": {append(owl, soundElk...), `
			10 deployment.apps/web created
			99 error: ` + waitedForWeb + `
			99 it did not start, as expected
			110 deployment.apps/db created
			599 FAIL: got 3 orders, want 4`, nil},
		"a wait that was tried again": {append(ownNamespace("calm-owl", "web", 10, 0, false), stay{"Deployment", "calm-owl", "db", 10, 100, true}), `
			10 namespace/calm-owl created
			99 error: timed out waiting for the condition on deployments/db
			120 deployment.apps/db condition met`, nil},
		"a short test that reports after its cleanup": {ownNamespace("calm-owl", "web", 98, 100, true), `
			97 === RUN   TestWeb
			98 deployment.apps/web created
			100 namespace "calm-owl" deleted
			102     web_test.go:31: web never became ready
			102 --- FAIL: TestWeb (5.00s)`, []string{"web config-missing [TestWeb] at 99, deleted: true"}},
		"kuttl": {append(owl, brokenElk...), `
			5 === RUN   kuttl/harness/web
			10     logger.go:42: 10:00:10 | web | Creating namespace: calm-owl
			99     case.go:366: resource Deployment:calm-owl/web: .status.readyReplicas: key is missing from map
			100     logger.go:42: 10:01:40 | web | Deleting namespace: calm-owl
			105 === RUN   kuttl/harness/db
			110     logger.go:42: 10:01:50 | db | Creating namespace: fond-elk
			597     case.go:366: resource Deployment:fond-elk/db: .status.readyReplicas: key is missing from map
			598     logger.go:42: 10:09:58 | db | Deleting namespace: fond-elk
			600     --- FAIL: kuttl/harness/web (96.00s)
			600     --- FAIL: kuttl/harness/db (495.00s)`,
			[]string{"web config-missing [kuttl/harness/web] at 99, deleted: true", "db config-missing [kuttl/harness/db] at 597, deleted: true"}},
		"go test, which prints nothing until all tests have ended": {append(owl, brokenElk...), `
			600 --- FAIL: TestWeb (96.00s)
			600     web_test.go:40: deployment web in namespace calm-owl never became ready
			600 --- FAIL: TestDB (495.00s)
			600     db_test.go:40: deployment db in namespace fond-elk never became ready`,
			[]string{"web config-missing [TestWeb] at 99, deleted: true", "db config-missing [TestDB] at 597, deleted: true"}},
		"Ginkgo, with a short wait that does not name its object": {ownNamespace("calm-owl", "web", 94, 100, true), `
			102 • [FAILED] [9.012 seconds]
			102 Shop [It] starts
			102   STEP: Creating namespace calm-owl
			102   [FAILED] Timed out after 5.001s.
			102   In [It] at: /src/e2e/shop_test.go:44`, []string{"web config-missing [Shop starts] at 99, deleted: true"}},
		"bats": {append(owl, soundElk...), `
			5 1..2
			102 not ok 1 starts
			102 # error: ` + waitedForWeb + `
			102 # namespace "calm-owl" deleted
			599 ok 2 scales`, []string{"web config-missing [starts] at 99, deleted: true"}},
	} {
		t.Run(name, func(t *testing.T) { wantMoments(t, scriptOf(t, c.output, c.stays...).judge(nil), c.want...) })
	}
}

func TestAClusterThatTheTestDestroyedIsNoOutage(t *testing.T) {
	destroyed := []bundle.APIOutage{{Start: rt.Time(599), Error: "connection refused"}}
	const refused = "600 The connection to the server 127.0.0.1:6443 was refused - did you specify the right host or port?"

	v := scriptOf(t, "598 error: "+waitedForWeb+"\n"+refused, ownNamespace("calm-owl", "web", 10, 0, true)...).judge(destroyed)
	wantMoments(t, v, "web config-missing [the command]")

	v = scriptOf(t, "598 FAIL: got 3 orders, want 4", ownNamespace("calm-owl", "web", 10, 0, false)...).judge(destroyed)
	if wantMoments(t, v); strings.Contains(fmt.Sprint(v.Tests), "api-outage") {
		t.Errorf("the cleanup is a lead: %+v", v.Tests)
	}

	v = scriptOf(t, refused, ownNamespace("calm-owl", "web", 10, 0, false)...).judge(destroyed)
	wantMoments(t, v, "kube-apiserver api-unreachable [the command]")
}

func TestAnUninstallThatFailsIsNoCleanup(t *testing.T) {
	const hookFailed = "Helm uninstall failed for release ns/app.v1 with chart app@1.0.0: pre-delete hook failed: job cleanup failed: BackoffLimitExceeded"
	s := &scripted{t: t, cluster: func(second int) rt.Cluster {
		if second < 590 {
			return rt.Cluster{rt.Release("app", "", rt.Installed(5))}
		}
		return rt.Cluster{
			rt.Release("app", "", rt.Condition("Ready", "False", "UninstallFailed", hookFailed, 595)),
			rt.Edit(func(e *bundle.Evidence) { e.HelmReleases[0].DeletionTimestamp = new(metav1.NewTime(rt.Time(590))) }),
		}
	}}
	s.lifetimes = []bundle.Lifetime{{Ref: bundle.Ref{Kind: "HelmRelease", Namespace: "ns", Name: "app"}, Created: rt.Time(1), Deleting: rt.Time(590)}}
	wantMoments(t, s.judge(nil), "app hook-failed []")

	// A test that had failed by itself is not blamed on its cleanup.
	s.output = "585 error: timed out waiting for the condition on configmaps/other"
	v := s.judge(nil)
	isLater := func(note analyze.Finding) bool { return note.Name == "app" && note.Code == "failed-later" }
	if len(v.Roots) > 0 && v.Roots[0].Name == "app" || !slices.ContainsFunc(v.Notes, isLater) {
		t.Errorf("the roots are %+v, and the notes %+v", v.Roots, v.Notes)
	}
}
