package analyze_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/bundle"
)

func lateWaiter(name string, owns *bool) bundle.Waiter {
	return bundle.Waiter{
		Command: "kubectl wait hr " + name, Target: bundle.Ref{Kind: "HelmRelease", Name: name}, Timeout: 4 * time.Minute,
		TimedOut: true, OwnsExit: owns, Origin: bundle.Origin{Source: "job.log", Seen: epoch.Add(9 * time.Minute)},
	}
}

func waitedCluster(t *testing.T, waiters ...bundle.Waiter) cluster {
	const release = `{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: %s, namespace: ns}, spec: {dependsOn: [%s]}, status: {conditions: [%s]}}`
	held := condition("Ready", "False", "DependencyNotReady", "dependency 'ns/cni' is not ready", 30)
	c := newCluster(t).add(release, "cni", "", installing).add(release, "dns", "", ready).
		add(release, "crds", "{name: cni}", held).add(release, "operator", "{name: crds}", held).
		add(release, "db", "{name: operator}, {name: crds}", held)
	c.Waiters = waiters
	return c
}

func TestWaiterLeadsToTheRoot(t *testing.T) {
	got := analyze.Run(waitedCluster(t, lateWaiter("db", new(true)), lateWaiter("dns", nil)).Evidence).Waiters
	if w := got[0]; fmt.Sprint(w.Chain) != "[ns/db ns/crds ns/cni]" || !w.OwnsExit || !w.Settled || w.Remark != "it waited 4m, less than the 15m timeout of cni" {
		t.Errorf("owner: %+v", w)
	}
	if w := got[1]; len(w.Chain) != 0 || w.OwnsExit || w.Settled || !strings.Contains(w.Remark, "Ready by now") {
		t.Errorf("unsettled: %+v", w)
	}
}

func TestAnAwaitedWorkloadThatFallsShortIsTheRoot(t *testing.T) {
	c := newCluster(t).add(`{kind: Deployment, metadata: {name: api, namespace: ns}, spec: {replicas: 2}}`)
	c.Waiters = []bundle.Waiter{lateWaiter("api", new(true))}
	c.Waiters[0].Target.Kind = "Deployment"
	c.expect(t, "failed api=unknown")
}

func TestWaitersAlone(t *testing.T) {
	all, deletion := lateWaiter("", new(true)), lateWaiter("db", new(true))
	all.Blamed, deletion.Command = 80, "kubectl wait hr/db --for=delete"
	for name, w := range map[string]bundle.Waiter{"all": all, "deletion": deletion, "loud": lateWaiter("db", new(false)), "unsettled": lateWaiter("db", nil)} {
		v := analyze.Run(&bundle.Evidence{Waiters: []bundle.Waiter{w}})
		if v.Outcome != analyze.Inconclusive || len(v.Roots) != 0 || !strings.HasPrefix(v.Summary, "a wait timed out") {
			t.Errorf("%s: %s, %s", name, v.Outcome, v.Summary)
		}
	}
	owner := lateWaiter("db", new(true))
	owner.Command += " --server https://admin:hunter2secret@example.com"
	v := analyze.Run(&bundle.Evidence{Waiters: []bundle.Waiter{owner}})
	if len(v.Roots) != 1 || v.Roots[0].Name != "db" || v.Roots[0].Cause != "unknown" {
		t.Errorf("roots: %+v", v.Roots)
	}
	if text := fmt.Sprintf("%+v", v); strings.Contains(text, "hunter2") {
		t.Errorf("leaked: %s", text)
	}
}
