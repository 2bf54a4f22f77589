package paste_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/ingest/paste"
)

const (
	releaseHeader = "NAMESPACE   NAME   AGE   READY   STATUS\n"
	cartReady     = "shop   cart   9m   True   Helm install succeeded for release shop/cart.v1 with chart cart@2.0.0\n"
	cartFailed    = "shop   cart   9m   False   Helm install failed for release shop/cart with chart cart@2.0.0: context deadline exceeded\n"
	cartIsRoot    = "failed HelmRelease:shop/cart=helm-timeout"
	runningPod    = "$ kubectl get pods -n shop\nNAME   READY   STATUS   RESTARTS   AGE\nui-7c9f6d5b84-q2w4z   1/1   Running   0   9m\n"
)

func evidenceIn(text string) *bundle.Evidence { return paste.Read(paste.Lines([]byte(text)), "paste") }

func mentions(v *analyze.Verdict, words string) bool {
	encoded, _ := json.Marshal(v)
	return strings.Contains(string(encoded), words)
}

func TestWorkloadRows(t *testing.T) {
	for text, want := range map[string]string{
		"NAMESPACE  NAME  READY  UP-TO-DATE  AVAILABLE  AGE  CONTAINERS  IMAGES  SELECTOR\nshop  cart  1/3  3  1  9m  app  cart:2  app=cart": "Deployment 1/3",
		"$ kubectl get deploy -n shop --no-headers\ncart  1/3  3  1  9m":                                                                     "Deployment 1/3",
		"shop  job.batch/cart  Failed  0/1  9d  9d":                                                                                          "Job 0/0 Failed",
		"NAMESPACE  NAME  READY  AGE\nshop  cart  0/2  9m":                                                                                   "StatefulSet 0/2",
		"shop  statefulset.apps/cart  0/2  9m":                                                                                               "StatefulSet 0/2",
		"$ kubectl get rs -n shop\nNAME  DESIRED  CURRENT  READY  AGE\ncart  4  3  2  9m":                                                    "ReplicaSet 2/4",
		"NAMESPACE  NAME  DESIRED  CURRENT  READY  UP-TO-DATE  AVAILABLE  NODE SELECTOR  AGE\nshop  cart  5  4  3  4  3  <none>  9m":         "DaemonSet 3/5",
		"NAMESPACE  NAME  COMPLETIONS  DURATION  AGE\nshop  cart  0/1  9m  9m":                                                               "Job 0/0",
		"$ kubectl get all -n shop\nNAME  STATUS  COMPLETIONS  DURATION  AGE\njob.batch/cart  Failed  0/1  9m  9m":                           "Job 0/0 Failed",
	} {
		workloads := evidenceIn(text).Workloads
		if len(workloads) != 1 {
			t.Errorf("%d workloads in %q", len(workloads), text)
			continue
		}
		w := workloads[0]
		wanted := w.Status.DesiredNumberScheduled
		if w.Spec.Replicas != nil {
			wanted = *w.Spec.Replicas
		}
		got := fmt.Sprintf("%s %d/%d", w.Kind, w.Status.ReadyReplicas+w.Status.NumberReady, wanted)
		for _, condition := range w.Status.Conditions {
			got += " " + condition.Type
		}
		if got != want || w.Namespace != "shop" || w.Name != "cart" || !w.Origin.Partial {
			t.Errorf("%q: got %s/%s %s, want %s", text, w.Namespace, w.Name, got, want)
		}
		if v := verdictOn(runningPod + "$ kubectl get all -A\n" + text); v.Outcome == analyze.Healthy {
			t.Errorf("%q is healthy", text)
		}
	}
	if found := evidenceIn("$ kubectl get vmclusters\nNAME  READY  AGE\ncart  0/2  9m").Workloads; len(found) > 0 {
		t.Errorf("a custom resource became a %s", found[0].Kind)
	}
}

func TestPodsGroupUnderWorkloadRows(t *testing.T) {
	const text = "$ kubectl get all -n shop\nNAME  READY  STATUS  RESTARTS  AGE\n" +
		"pod/cart-7c9f6d5b84-q2w4z  0/1  CrashLoopBackOff  5  9m\npod/cart-7c9f6d5b84-b8n2m  0/1  CrashLoopBackOff  5  9m\n" +
		"NAME  READY  UP-TO-DATE  AVAILABLE  AGE\ndeployment.apps/cart  0/2  2  0  9m\n" +
		"NAME  DESIRED  CURRENT  READY  AGE\nreplicaset.apps/cart-7c9f6d5b84  2  2  0  9m\n"
	if got, want := brief(verdictOn(text)), "failed Deployment:shop/cart=crash-loop"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestOneClusterDoesNotHideAnother(t *testing.T) {
	const get = "$ kubectl get hr -A\n"
	for _, commands := range [][2]string{
		{"$ kubectl --context east get hr -A\n", "$ kubectl get hr -A --context=west\n"},
		{"$ kubectl --kubeconfig east.yaml get hr -A\n", get},
		{"$ KUBECONFIG=east kubectl get hr -A\n", "$ KUBECONFIG=west kubectl get hr -A\n"},
		{"+ KUBECONFIG=east\n+ kubectl get hr -A\n", "+ kubectl get hr -A\n"},
		{"$ export KUBECONFIG=east\n" + get, "$ export KUBECONFIG=west\n" + get},
		{"$ kubectl config use-context east\n" + get, "$ kubectx west\n" + get},
		{"Here `kubectl --context east get hr -A` gives\n", "me@box:~$ kubectl get hr -A\n"},
	} {
		for _, rows := range [][2]string{{cartFailed, cartReady}, {cartReady, cartFailed}, {cartFailed, cartReady + "shop   ui   9m   Unknown   reconciliation in progress\n"}} {
			text := commands[0] + releaseHeader + rows[0] + commands[1] + releaseHeader + rows[1]
			if v := verdictOn(text); v.Outcome != analyze.Failed || v.Roots[0].Cause != analyze.CauseHelmTimeout || len(v.Clusters) != 2 {
				t.Errorf("got %s with clusters %v for\n%s", brief(v), v.Clusters, text)
			}
		}
	}
	healed := "$ kubectl config use-context east\n" + get + releaseHeader + cartFailed + "$ kubectl --context east get hr -A\n" + releaseHeader + cartReady
	if v := verdictOn(healed); v.Outcome != analyze.Healthy || mentions(v, "several clusters") {
		t.Errorf("one cluster gave %s with gaps %v", brief(v), v.Gaps)
	}
}

func TestTimedOutWaitIsNotHealthy(t *testing.T) {
	const ready = "$ kubectl get hr -A\n" + releaseHeader + cartReady
	for _, wait := range []string{
		"$ flux reconcile hr cart -n shop\n◎ waiting for HelmRelease reconciliation\n✗ context deadline exceeded\n",
		"$ flux resume hr other -n shop\n✗ client rate limiter Wait returned an error: context deadline exceeded\n",
		"$ flux reconcile source git main\n✗ context deadline exceeded\n",
		"✗ context deadline exceeded\n",
		"$ kubectl rollout status deploy/cart -n shop\nerror: timed out waiting for the condition\n",
	} {
		if got := brief(verdictOn(ready + wait)); got != "inconclusive" {
			t.Errorf("got %s after %q", got, wait)
		}
	}
	if got := brief(verdictOn("$ flux reconcile hr cart -n shop\n✗ context deadline exceeded\n" + ready)); got != "healthy" {
		t.Errorf("a later table gave %s", got)
	}
}

func TestMessagesOfSeveralLines(t *testing.T) {
	const (
		failed = "Helm install failed for release shop/cart with chart cart@2.0.0: 1 error occurred:\n"
		denied = `* admission webhook "check.example.com" denied the request: no owner label` + "\n"
	)
	for _, text := range []string{
		"NAMESPACE\tNAME\tREVISION\tSUSPENDED\tREADY\tMESSAGE\nshop     \tcart\t2.0.0   \tFalse    \tFalse\t" + failed + "         \t    \t        \t         \t     \t\t" + denied +
			"shop     \tui  \t1.0.0   \tFalse    \tFalse\tdependency 'shop/cart' is not ready\n",
		releaseHeader + "shop   cart   9m   False   " + failed + "\t" + denied + "\nshop   ui   9m   False   dependency 'shop/cart' is not ready\n",
	} {
		for way, save := range waysOfSaving {
			if got, want := brief(verdictOn(save(text))), "failed HelmRelease:shop/cart=admission-denied [ui]"; got != want {
				t.Errorf("%s: got %s, want %s", way, got, want)
			}
		}
	}
}

func TestAHelmErrorStandsUntilANewerAttempt(t *testing.T) {
	const (
		failure = "$ helm upgrade cart . -n shop --atomic\nError: UPGRADE FAILED: release cart failed, and has been rolled back due to atomic being set: context deadline exceeded\n"
		history = "$ helm history cart -n shop\n4  Mon Jun  2 09:00:00 2025  failed  cart-2.0.0  2.0.0  Upgrade \"cart\" failed: context deadline exceeded\n"
		list    = "$ helm list -n shop\ncart  shop  4  2025-06-02 09:00:00.1 +0000 UTC  failed  cart-2.0.0  2.0.0\n"
		later   = "5  Mon Jun  2 09:05:00 2025  deployed  cart-1.0.0  1.0.0  "
	)
	for _, c := range []struct {
		text   string
		stands bool
	}{
		{failure + history + later + "Rollback to 3", true},
		{failure + list, true},
		{failure + list + history, true},
		{failure + history + later + "Upgrade complete", false},
		{failure + strings.Replace(history, "context deadline exceeded", "no such kind", 1), true},
		{history + failure, true},
	} {
		if v := verdictOn(c.text); (v.Outcome == analyze.Failed) != c.stands {
			t.Errorf("%s for\n%s", brief(v), c.text)
		}
	}
}

func TestKindOfATableWithNoCommand(t *testing.T) {
	const row = releaseHeader + "shop   base   9m   False   "
	if e := evidenceIn(row + "could not get KubeConfig secret 'shop/admin': not found"); len(e.HelmReleases) != 1 {
		t.Errorf("no HelmRelease in %+v", e)
	}
	if e := evidenceIn(row + "kustomization path not found: stat ./base: no such file or directory"); len(e.Resources) != 1 {
		t.Errorf("no Kustomization in %+v", e)
	}
	if v := verdictOn(releaseHeader + cartReady + row + "something odd"); v.Outcome == analyze.Healthy || !mentions(v, "ambiguous") {
		t.Errorf("a dropped row gave %s with gaps %v", brief(v), v.Gaps)
	}
}
