package journal

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/store"
)

func TestTheClusterAtAnEarlierTime(t *testing.T) {
	k := newTake(t, t.TempDir(), store.Journal{})
	k.inSync("pods")
	k.pod("uid: a", "{waiting: {reason: CreateContainerConfigError}}")
	failed := k.now
	k.pod("uid: a", "{running: {}}")
	k.Delete(k.tick(), "pods", "shop", "db-0")
	line := func(at time.Time, text string) string { return at.Format(time.RFC3339Nano) + " " + text + "\n" }
	k.Log(k.now, &bundle.Log{Namespace: "shop", Pod: "db-0", Container: "db", Previous: true, Text: line(failed, "early") + line(k.now, "late")}, 0)
	k.Log(k.now, &bundle.Log{Namespace: "shop", Pod: "db-1", Container: "db", Text: line(k.now, "later")}, 0)
	k.end()
	k.snapshot("one", "pods")

	then := k.evidence().Recording.At(failed)

	if len(then.Pods) != 1 || then.Pods[0].Origin.Gone() || then.Pods[0].Status.ContainerStatuses[0].State.Waiting == nil || !then.Time.Equal(failed) {
		t.Errorf("pods at %s: %+v", then.Time, then.Pods)
	}
	if len(then.Logs) != 1 || then.Logs[0].Text != line(failed, "early") || then.Logs[0].Previous {
		t.Errorf("logs: %+v", then.Logs)
	}
	if diff := cmp.Diff([]bundle.Read{{What: "pods", Outcome: bundle.OK}}, then.Reads); diff != "" {
		t.Error(diff)
	}
}

func TestLifetimes(t *testing.T) {
	k := newTake(t, t.TempDir(), store.Journal{})
	k.play("Wold")
	k.inSync("deployments", "namespaces")
	namespace := func(meta map[string]any) {
		k.Put(k.tick(), "namespaces", "", "shop", map[string]any{"kind": "Namespace", "metadata": meta})
	}
	namespace(map[string]any{})
	k.play("Wnew")
	created := k.now
	k.pod("ownerReferences: [{kind: StatefulSet, name: db}]", "{running: {}}")
	namespace(map[string]any{"deletionTimestamp": "2026-01-02T03:04:05Z"})
	deleting := k.now
	k.play("Xnew")
	k.end()

	want := []bundle.Lifetime{
		{Ref: bundle.Ref{Kind: "Deployment", Namespace: "shop", Name: "old"}, Deleting: deleting},
		{Ref: bundle.Ref{Kind: "Namespace", Name: "shop"}, Created: created.Add(-time.Second), Deleting: deleting},
		{Ref: bundle.Ref{Kind: "Deployment", Namespace: "shop", Name: "new"}, Created: created, Deleting: deleting, Gone: k.now},
	}
	if diff := cmp.Diff(want, k.evidence().Recording.Lifetimes()); diff != "" {
		t.Error(diff)
	}
}

func TestAPIOutages(t *testing.T) {
	// Each step takes a second, and a stall five. The outages are in seconds from the start, with 0 for no end.
	for script, want := range map[string][][2]int{
		"refused wait wait found":                    {{1, 4}},
		"refused found refused found":                {{1, 4}},
		"refused found wait wait wait refused found": {{1, 2}, {6, 7}},
		"wait refused":                               {{2, 0}},
		"stall wait stall":                           {{0, 11}},
		"stall refused wait found":                   {{0, 8}},
		"unauthorized found":                         nil,
	} {
		k := newTake(t, t.TempDir(), store.Journal{})
		start := k.now
		for _, step := range strings.Fields(script) {
			switch at := k.tick(); step {
			case "refused":
				k.Reachable(at, "connection refused")
			case "unauthorized":
				k.Reachable(at, "HTTP 401: Unauthorized")
			case "found":
				k.Reachable(at, "")
			case "stall":
				k.now = k.now.Add(4 * time.Second)
				k.Stall(k.now, at.Add(-time.Second))
			}
		}
		k.end()
		var got [][2]int
		for _, outage := range k.evidence().APIOutages {
			got = append(got, [2]int{int(outage.Start.Sub(start).Seconds()), max(0, int(outage.End.Sub(start).Seconds()))})
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s: %s", script, diff)
		}
	}
}
