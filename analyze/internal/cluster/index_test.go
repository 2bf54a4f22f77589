package cluster_test

import (
	"slices"
	"testing"

	"github.com/inquest/inquest/analyze/internal/cluster"
	rt "github.com/inquest/inquest/analyze/internal/ruletest"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/kinds"
)

func indexOf(t *testing.T, parts ...rt.Part) *cluster.Index {
	t.Helper()
	evidence, err := rt.Cluster(parts).Evidence()
	if err != nil {
		t.Fatal(err)
	}
	return cluster.New(evidence).Finish(nil)
}

func find(ix *cluster.Index, kind *kinds.Kind, name string) *cluster.Object {
	return ix.Object(cluster.KeyOf(kind, "ns", name))
}

func TestTheBestRecordOfAnObjectWinsInEitherOrder(t *testing.T) {
	for name, origins := range map[string]struct{ better, worse bundle.Origin }{
		"a whole object over a later table row": {bundle.Origin{Seen: rt.Time(1)}, bundle.Origin{Seen: rt.Time(2), Partial: true}},
		"the later of two":                      {bundle.Origin{Seen: rt.Time(2)}, bundle.Origin{Seen: rt.Time(1)}},
		"the lower of two in one file":          {bundle.Origin{Line: 20}, bundle.Origin{Line: 10}},
	} {
		for _, order := range [][]bundle.Origin{{origins.better, origins.worse}, {origins.worse, origins.better}} {
			pod := rt.Object(`{kind: Pod, metadata: {name: web, namespace: ns}}`)
			ix := indexOf(t, pod, pod, rt.Edit(func(e *bundle.Evidence) { e.Pods[0].Origin, e.Pods[1].Origin = order[0], order[1] }))
			if got := find(ix, kinds.Pod, "web").Origin; got != origins.better {
				t.Errorf("%s: the index kept %+v", name, got)
			}
		}
	}
}

func TestAReferenceWithNoGroupIsResolvedOnlyIfItIsUnambiguous(t *testing.T) {
	widget := func(group, name string) rt.Part {
		return rt.Object(`{apiVersion: %s/v1, kind: Widget, metadata: {name: %s, namespace: ns}}`, group, name)
	}
	ix := indexOf(t, widget("a.test", "orders"), widget("a.test", "twin"), widget("b.test", "twin"))
	for name, group := range map[string]string{"orders": "a.test", "twin": "", "absent": ""} {
		if key := ix.Resolve(bundle.Ref{Kind: "Widget", Namespace: "ns", Name: name}); key.Group != group {
			t.Errorf("%s is in the group %q, want %q", name, key.Group, group)
		}
	}
}

func TestAnAbsenceCountsOnlyWhereTheListWasReadInFull(t *testing.T) {
	refusedEverywhere := bundle.Read{What: "secrets", Outcome: bundle.Forbidden}
	cutInShop := bundle.Read{What: "pods", Namespace: "shop", Outcome: bundle.CutOff}
	ix := indexOf(t, rt.Edit(func(e *bundle.Evidence) {
		e.Reads = append(e.Reads, refusedEverywhere, cutInShop, bundle.Read{What: "secrets", Namespace: "shop", Outcome: bundle.OK})
	}))
	if !ix.Complete("secrets", "shop") || ix.Complete("secrets", "billing") || ix.Complete("secrets", "") {
		t.Error("Secrets must be complete in shop, and nowhere else")
	}
	if !ix.FellShort(refusedEverywhere) {
		t.Error("a read of one namespace made up for the whole cluster")
	}
	if ix.FellShort(cutInShop) {
		t.Error("a read of the whole cluster did not make up for one namespace")
	}
}

func TestAPodsOutermostWorkload(t *testing.T) {
	owned := func(kind, name, ownerKind, owner string) rt.Part {
		return rt.Object(`{kind: %s, metadata: {name: %s, namespace: ns, ownerReferences: [{kind: %s, name: %s}]}}`, kind, name, ownerKind, owner)
	}
	ix := indexOf(t,
		owned("Pod", "web-5d-x", "ReplicaSet", "web-5d"), owned("ReplicaSet", "web-5d", "Deployment", "web"),
		owned("Deployment", "web", "Widget", "orders"), owned("Pod", "etcd-n1", "Node", "n1"),
		rt.Event("Normal", "Job/migrate", "SuccessfulCreate", "Created pod: deleted-since", 1, 1),
	)
	for pod, want := range map[string]string{"web-5d-x": "Deployment ns/web", "etcd-n1": "Pod ns/etcd-n1", "deleted-since": "Job ns/migrate"} {
		if got := find(ix, kinds.Pod, pod).Top().Title(); got != want {
			t.Errorf("%s belongs to %s, want %s", pod, got, want)
		}
	}
}

func TestOwnersInACircleEnd(t *testing.T) {
	ix := indexOf(t, rt.Object(`{kind: Job, metadata: {name: a, namespace: ns, ownerReferences: [{kind: Job, name: a}]}}`))
	if lineage := slices.Collect(find(ix, kinds.Job, "a").Lineage()); len(lineage) != 8 {
		t.Errorf("the lineage has %d links, want it cut at 8", len(lineage))
	}
}
