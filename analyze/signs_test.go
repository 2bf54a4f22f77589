package analyze_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/model/analysis"
	"github.com/inquest/inquest/internal/model/combine"
	"github.com/inquest/inquest/internal/store"
	"github.com/inquest/inquest/internal/store/journal"
)

func (c cluster) custom(apiVersion, kind, status string) cluster {
	return c.add(`{apiVersion: %s, kind: %s, metadata: {name: thing, namespace: ns, creationTimestamp: %s}, status: {%s}}`, apiVersion, kind, at(0), status)
}

func TestAConditionOfAnyNameThatCarriesAnError(t *testing.T) {
	beside := func(apiVersion, kind, conditions string) cluster {
		return newCluster(t).release("app", "", ready).custom(apiVersion, kind, "conditions: ["+conditions+"]")
	}
	beside("pkg.crossplane.io/v1", "Function", condition("Installed", "False", "UnpackingPackage", "cannot unpack package: DENIED", 10)).
		expect(t, "failed thing=resource-not-ready", "DENIED")
	beside("addons.cluster.x-k8s.io/v1beta1", "ClusterResourceSet", condition("ResourcesApplied", "False", "ApplyFailed", "no kind Tunnel", 10)).
		expect(t, "failed thing=resource-not-ready", "no kind Tunnel")
	beside("example.test/v1", "Database", ready+","+condition("Archiving", "False", "UploadFailed", "the bucket is gone", 10)).
		expect(t, "inconclusive", "the bucket is gone")
	beside("autoscaling/v2", "HorizontalPodAutoscaler", condition("ScalingActive", "False", "FailedGetResourceMetric", "no metrics", 10)).
		expect(t, "healthy")
	beside("autoscaling/v2", "HorizontalPodAutoscaler", condition("ScalingActive", "False", "ScalingDisabled", "", 10)).expect(t, "healthy")
	beside("policy/v1", "PodDisruptionBudget", condition("DisruptionAllowed", "False", "InsufficientPods", "", 10)).expect(t, "healthy")
	beside("example.test/v1", "Database", condition("Paused", "False", "NotPaused", "", 10)).expect(t, "healthy")
}

func TestAReadyReleaseThatAlsoReportsAFailure(t *testing.T) {
	with := func(spec, other string) cluster { return newCluster(t).release("app", spec, ready+","+other) }
	failedTest := condition("TestSuccess", "False", "TestFailed", "the smoke test failed", 30)
	with("", condition("Stalled", "True", "RetriesExceeded", "gave up", 30)).testExited(0).expect(t, "inconclusive", "Stalled is True: gave up")
	with("", condition("Released", "False", "", "", 30)).expect(t, "inconclusive", "Released is False")
	with("", failedTest).expect(t, "inconclusive", "the smoke test failed")
	with("test: {enable: true, ignoreFailures: true}", failedTest).expect(t, "healthy")
	with("", condition("Drifted", "False", "NoDriftDetected", "No drift detected", 30)).expect(t, "healthy")

	stalled := with("", condition("Stalled", "True", "RetriesExceeded", "gave up", 30))
	if _, unready := analyze.Internal(analysis.Key).Await(stalled.Evidence, slices.Collect(stalled.All())); len(unready) != 1 {
		t.Errorf("a wait finds %d unready, want the release", len(unready))
	}
}

func TestAFailedHydration(t *testing.T) {
	hydrator := func(phase, text string) cluster {
		return newCluster(t).add(`{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: app, namespace: ns},
  spec: {project: default, sourceHydrator: {drySource: {repoURL: "https://git.example.test/a.git", path: app}}},
  status: {sync: {status: Synced}, health: {status: Healthy}, sourceHydrator: {currentOperation: {phase: %s, message: %q, finishedAt: %s}}}}`,
			phase, text, at(30))
	}
	hydrator("Failed", "Failed to hydrate: base/ is not a directory").expect(t, "failed app=render-failed", "base/ is not a directory")
	hydrator("Hydrated", "").expect(t, "healthy")
}

func TestRowsThatShowTrouble(t *testing.T) {
	const (
		pods      = "NAMESPACE   NAME   READY   STATUS   RESTARTS   AGE\n"
		services  = "NAMESPACE   NAME   TYPE   CLUSTER-IP   EXTERNAL-IP   PORT(S)   AGE\n"
		endpoints = "NAMESPACE   NAME   ENDPOINTS   AGE\n"
		daemons   = "NAMESPACE   NAME   DESIRED   CURRENT   READY   UP-TO-DATE   AVAILABLE   NODE SELECTOR   AGE\n"
		rollouts  = "$ kubectl get rollouts\nNAME   DESIRED   CURRENT   UP-TO-DATE   AVAILABLE   AGE\n"
		issuers   = "$ kubectl get issuers\nNAME   READY   AGE\n"
		apis      = "NAME   SERVICE   AVAILABLE   AGE\n"
		ended     = "shop   web-6d4cf56db6-x2k4p   0/1   Completed   0   9m\n"
	)
	for _, test := range []struct{ bad, says, good string }{
		{apis + "v1.a.test   shop/api   False (FailedDiscoveryCheck)   9m\n", "FailedDiscoveryCheck", apis + "v1.a.test   shop/api   True   9m\n"},
		{apis + "v1.a.test   shop/api   False (ServiceNotFound)   9m\n", "AVAILABLE is False", apis + "v1.apps   Local   True   9m\n"},
		{issuers + "ca             9m\n", "READY is empty", issuers + "ca     True    9m\n"},
		{rollouts + "web    2         2         2                        9m\n", "AVAILABLE is empty", rollouts + "web    0                                            9m\n"},
		{daemons + "shop   log   4   4   4   2   4   <none>   9m\n", "UP-TO-DATE is 2 of 4", daemons + "shop   log   4   4   4   4   4   <none>   9m\n"},
		{
			services + "shop   web   LoadBalancer   10.96.0.7   <pending>   80:30080/TCP   9m\n", "has no address",
			services + "shop   web   LoadBalancer   10.96.0.7   192.0.2.7   80:30080/TCP   9m\n",
		},
		{endpoints + "shop   web   <none>   9m\n", "has no endpoints", endpoints + "shop   db-ro   <none>   9m\nshop   a.test-lock   <none>   9m\nshop   web   10.0.0.7:80   9m\n"},
		{pods + ended, "has ended", pods + ended + "shop   web-6d4cf56db6-b8fjz   1/1   Running   0   8m\nshop   sweep-29456784-x2k4p   0/1   Completed   0   9m\n"},
	} {
		v := pasted(t, greenReleases+test.bad)
		if v.Outcome != analyze.Inconclusive || !strings.Contains(asJSON(v.Doubts), test.says) {
			t.Errorf("%s with the doubts %s, want %q of\n%s", brief(v), asJSON(v.Doubts), test.says, test.bad)
		}
		expectHealthy(t, pasted(t, greenReleases+test.good))
	}
}

func TestADroppedItemIsADoubt(t *testing.T) {
	const (
		green  = `{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web"}, "status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}}`
		noKind = `{"apiVersion": "example.test/v1", "metadata": {"name": "orders"}, "status": {"phase": "Failed"}}`
		noName = `{"apiVersion": "example.test/v1", "kind": "Queue", "status": {"size": 1}}`
	)
	list := func(items ...string) string {
		return `{"apiVersion": "v1", "items": [` + strings.Join(items, ",") + `], "kind": "List"}`
	}
	for name, files := range map[string]map[string]string{
		"no kind":             {"all.json": list(green, noKind)},
		"no name":             {"all.json": list(green, noName)},
		"neither":             {"all.json": list(green, `{"status": {"size": 1}}`)},
		"one of two":          {"all.json": green + "\n" + noKind},
		"in a file by itself": {"web.json": green, "orders.json": noKind},
		"in a pasted list":    {"paste.txt": greenPods + "$ kubectl get all -o json\n" + list(green, noKind) + "\n"},
		"a pasted status":     {"paste.txt": greenPods + "status:\n  phase: Failed\n"},
	} {
		t.Run(name, func(t *testing.T) { expectDoubt(t, saved(t, files), "read-incomplete", "") })
	}
	capitalized := strings.Replace(noKind, "{", `{"Kind": "Queue", `, 1)
	if v := saved(t, map[string]string{"all.json": list(green, capitalized)}); brief(v) != "failed orders=resource-not-ready" {
		t.Errorf("with Kind: %s", brief(v))
	}
	expectHealthy(t, saved(t, map[string]string{"web.json": green, "report.json": `{"kind": "load", "status": "done", "items": [{"took": 3}]}`}))
}

func TestAFieldThatWasNotCollectedIsNotUnset(t *testing.T) {
	byMode := bundle.HealthRule{Kind: "Queue", Ready: "{.status.mode}=serving"}
	for name, test := range map[string]struct {
		rule           bundle.HealthRule
		keptFor        []bundle.HealthRule
		want, mentions string
	}{
		"the rule came later":     {byMode, nil, "inconclusive", "status.mode, which was not collected"},
		"the collector had it":    {byMode, []bundle.HealthRule{byMode}, "failed thing=resource-not-ready", "mode is not set"},
		"every bundle keeps it":   {bundle.HealthRule{Kind: "Queue", Ready: "{.status.phase}=Up"}, nil, "failed thing=resource-not-ready", "phase is not set"},
		"it only tells a failure": {bundle.HealthRule{Kind: "Queue", Failed: "{.status.mode}=refusing"}, nil, "inconclusive", "not-collected"},
	} {
		t.Run(name, func(t *testing.T) {
			c := newCluster(t).release("app", "", ready)
			combine.Merge(c.Evidence, storedQueue(t, test.keptFor))
			c.Health = []bundle.HealthRule{test.rule}
			c.expect(t, test.want, test.mentions)
		})
	}
}

// storedQueue reads back a bundle with a Queue of whose status nothing was kept.
func storedQueue(t *testing.T, keptFor []bundle.HealthRule) *bundle.Evidence {
	t.Helper()
	manifest := store.Manifest{FormatVersion: 1, Snapshots: []store.Snapshot{{Name: "s", Time: epoch.Add(10 * time.Minute), Complete: true, Health: keptFor}}}
	folder := t.TempDir()
	queue := fmt.Sprintf(`{"apiVersion": "example.test/v1", "kind": "Queue", "metadata": {"name": "thing", "namespace": "ns", "creationTimestamp": %s}}`, at(0))
	if err := os.CopyFS(folder, fstest.MapFS{
		"manifest.json": {Data: []byte(asJSON(manifest))},
		"snapshots/s/objects/queues.example.test.json": {Data: []byte(queue)},
	}); err != nil {
		t.Fatal(err)
	}
	b, err := store.Open(folder)
	if err != nil {
		t.Fatal(err)
	}
	evidence, err := journal.Load(b, "")
	if err != nil {
		t.Fatal(err)
	}
	return evidence
}
