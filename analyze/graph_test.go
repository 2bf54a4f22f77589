package analyze_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/bundle"
)

var missingImage = waitingFor("ErrImagePull", "r.test/app:1: not found")

func TestRoots(t *testing.T) {
	t.Run("an installing release is a note beside a failure", func(t *testing.T) {
		newCluster(t).release("app", "", timedOut).release("slow", "", installing).expect(t, "failed app=helm-timeout", `"code":"in-progress"`)
	})
	t.Run("and the root when nothing has failed", func(t *testing.T) {
		newCluster(t).testExited(1).release("slow", "", installing).release("next", "dependsOn: [{name: slow}]", waitingOn("slow")).
			expect(t, "failed slow=in-progress [next]", "The test gave up 2m into the 15m install timeout")
	})
	t.Run("a failure is not hidden by a dependency that only reconciles", func(t *testing.T) {
		newCluster(t).release("app", "dependsOn: [{name: slow}]", timedOut).release("slow", "", installing).expect(t, "failed app=helm-timeout")
	})
	t.Run("an installing release has failed if its pod has", func(t *testing.T) {
		newCluster(t).release("app", "", installing).pod("app", "web-1", missingImage).expect(t, "failed app=image-not-found")
	})
	t.Run("but not for a probe that has only begun to fail", func(t *testing.T) {
		newCluster(t).release("app", "", installing).pod("app", "web-1", runningUnready(590)).
			event("Pod", "web-1", "Unhealthy", "Readiness probe failed: 503", 592, 598).expect(t, "failed app=in-progress")
	})
	t.Run("Flux names a dependency that is Ready by now", func(t *testing.T) {
		newCluster(t).release("a", "", ready).release("b", "", timedOut).release("c", "dependsOn: [{name: a}, {name: b}]", waitingOn("a")).
			expect(t, "failed b=helm-timeout [c]")
	})
	t.Run("Ready for an older spec is not ready", func(t *testing.T) {
		c := newCluster(t).release("a", "suspend: true", ready).release("b", "dependsOn: [{name: a}]", waitingOn("a"))
		c.HelmReleases[0].Generation, c.HelmReleases[0].Status.ObservedGeneration = 2, 1
		c.expect(t, "failed a=suspended [b]")
	})
	t.Run("a dependency of the wrong kind", func(t *testing.T) {
		newCluster(t).release("app", "dependsOn: [{name: infra}]", "").
			add(`{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: infra, namespace: ns}, status: {conditions: [%s]}}`, ready).
			expect(t, "failed app=dependency-missing", "There is a Kustomization ns/infra")
	})
	t.Run("a dependency outside an incomplete list is not missing", func(t *testing.T) {
		c := newCluster(t).release("app", "dependsOn: [{name: far}]", waitingOn("far"))
		c.Reads = nil
		c.expect(t, "failed far=unknown [app]")
	})
	t.Run("a parent and its nested release wait on each other", func(t *testing.T) {
		newCluster(t).release("app", "", failedWith("timeout waiting for: [HelmRelease/ns/child status: 'InProgress']")).
			release("child", "dependsOn: [{name: app}]", waitingOn("app")).expect(t, "failed app=dependency-cycle child=dependency-cycle")
	})
	t.Run("roots that share a registry say so", func(t *testing.T) {
		down := waitingFor("ErrImagePull", "dial tcp: i/o timeout")
		newCluster(t).release("a", "", timedOut).pod("a", "a-1", down).release("b", "", timedOut).pod("b", "b-1", down).
			expect(t, "failed a=image-registry-unreachable b=image-registry-unreachable", `"shared":"registry r.test"`)
	})
	t.Run("a node that waits for its CNI is not the root", func(t *testing.T) {
		c := newCluster(t).add(`{kind: Node, metadata: {name: n1}, status: {conditions: [%s]}}`, condition("Ready", "False", "KubeletNotReady", "cni plugin not initialized", 0)).
			release("app", "", timedOut).pod("app", "web-1", waitingFor("ContainerCreating", "")).release("cni", "", timedOut).
			add(`{kind: DaemonSet, metadata: {name: cni, namespace: ns, labels: {helm.toolkit.fluxcd.io/name: cni, helm.toolkit.fluxcd.io/namespace: ns}}}`).
			add(`{kind: Pod, metadata: {name: cni-1, namespace: ns, ownerReferences: [{kind: DaemonSet, name: cni}]},
  spec: {nodeName: n1, hostNetwork: true, volumes: [{name: c, hostPath: {path: /opt/cni/bin}}]}, status: {%s}}`, missingImage)
		c.expect(t, "failed cni=image-not-found [app]", "the pod network")
	})
}

func TestInferredEdges(t *testing.T) {
	provider := func(t *testing.T, id, conditions string) cluster {
		return newCluster(t).add(`{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: base, namespace: ns},
  status: {inventory: {entries: [{id: %s}]}, conditions: [%s]}}`, id, conditions)
	}
	noKind := failedWith(`no matches for kind "Policy" in version "a.io/v1"`)
	const crd = "_policies.a.io_apiextensions.k8s.io_CustomResourceDefinition"
	t.Run("CRD", func(t *testing.T) {
		provider(t, crd, timedOut).release("app", "", noKind).expect(t, "failed base=helm-timeout [app]", `"inferred":true`)
	})
	t.Run("Secret", func(t *testing.T) {
		provider(t, "ns_tls__Secret", timedOut).release("app", "", timedOut).pod("app", "web-1", waitingFor("CreateContainerConfigError", `secret "tls" not found`)).
			expect(t, "failed base=helm-timeout [app]")
	})
	t.Run("none to a provider that is fine", func(t *testing.T) {
		provider(t, crd, ready).release("app", "", noKind).expect(t, "failed app=crd-missing")
	})
}

func TestWhosePodItIs(t *testing.T) {
	stray := `{kind: Pod, metadata: {name: stray, namespace: ns}, status: {%s}}`
	t.Run("another's pod is a note", func(t *testing.T) {
		newCluster(t).release("app", "", timedOut).pod("app", "web-1", readySince(330)).add(stray, missingImage).expect(t, "failed app=helm-timeout", `"code":"unhealthy-pod"`)
	})
	t.Run("so is a Ready release's, while another fails", func(t *testing.T) {
		newCluster(t).release("app", "", timedOut).release("other", "", ready).pod("other", "web-1", crashLooping).expect(t, "failed app=helm-timeout", `"code":"unhealthy-pod"`)
	})
	t.Run("a guess by namespace says so", func(t *testing.T) {
		newCluster(t).release("app", "", timedOut).add(stray, missingImage).expect(t, "failed app=image-not-found", `"guessed":true`)
	})
	t.Run("pods do not explain an error that came before them", func(t *testing.T) {
		newCluster(t).release("app", "", failedWith("parse error at (a:1): x")).pod("app", "web-1", missingImage).expect(t, "failed app=render-failed")
	})
}

func TestOutcome(t *testing.T) {
	green := func(t *testing.T) cluster { return newCluster(t).release("app", "", ready) }
	t.Run("a failed test on a fine cluster", func(t *testing.T) { green(t).testExited(7).expect(t, "inconclusive", "status 7") })
	t.Run("a failing workload of a Ready release", func(t *testing.T) { green(t).pod("app", "web-1", crashLooping).expect(t, "failed app=crash-loop") })
	t.Run("unless the test passed", func(t *testing.T) {
		green(t).pod("app", "web-1", crashLooping).testExited(0).expect(t, "healthy", "unhealthy-pod")
	})
	t.Run("ready too late", func(t *testing.T) {
		late := newCluster(t).release("app", "", condition("Ready", "True", "InstallSucceeded", "", 590))
		late.testExited(124).expect(t, "inconclusive", "Ready only 10s before")
		if v := late.testExited(1).expect(t, "inconclusive"); len(v.Notes) > 0 {
			t.Errorf("a test that did not run out of time has the notes %+v", v.Notes)
		}
	})
	t.Run("a recovery", func(t *testing.T) {
		green(t).event("HelmRelease", "app", "InstallFailed", "Helm install failed: boom", 5, 5).expect(t, "healthy", "failed once and then recovered")
	})
	t.Run("every read failed", func(t *testing.T) {
		c := newCluster(t).testExited(0)
		for i := range c.Reads {
			c.Reads[i].Outcome = bundle.Failed
		}
		c.expect(t, "inconclusive", `"why":"failed"`, `"status":"not-collected"`)
	})
}

func TestRequestsAreCountedAsTheSchedulerDoes(t *testing.T) {
	pod := `{kind: Pod, metadata: {name: %s, namespace: ns}, status: {phase: %s}, spec: {nodeName: n1, containers: [{name: a, resources: {requests: {cpu: 100m}}}],
  initContainers: [{name: sidecar, restartPolicy: Always, resources: {requests: {cpu: 50m}}}, {name: init, resources: {requests: {cpu: 400m}}}]}}`
	c := newCluster(t).add(`{kind: Node, metadata: {name: n1}, status: {allocatable: {cpu: "1", memory: 1Gi}}}`).add(pod, "live", "Running").add(pod, "done", "Succeeded")
	if got := analyze.Run(c.Evidence).Resources; got.Nodes[0].Requests.MilliCPU != 450 || !strings.Contains(got.Text, "usage not collected") {
		t.Errorf("got %+v: %s", got.Nodes[0].Requests, got.Text)
	}
}

func TestSignatureIgnoresGeneratedNames(t *testing.T) {
	for _, name := range []string{"web-5b4cf4bf77-p7fbl", "web-6d558dddb9-x2k9q"} {
		v := analyze.Run(newCluster(t).add(`{kind: Pod, metadata: {name: %s, namespace: ns}, status: {%s}}`, name, missingImage).Evidence)
		if got := v.Roots[0].Signature; got != "v1:ns/web:image-not-found" {
			t.Errorf("got %s", got)
		}
	}
}

func TestEveryUnreadyReleaseIsARootOrBlocked(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		size := rapid.IntRange(1, 12).Draw(t, "size")
		c := newCluster(t)
		unready := map[string]bool{}
		for i := range size {
			var dependencies []string
			for _, j := range rapid.SliceOfNDistinct(rapid.IntRange(0, size), 0, 3, rapid.ID).Draw(t, "dependsOn") {
				dependencies = append(dependencies, fmt.Sprintf("{name: r%d}", j)) // the last number does not exist
			}
			state := rapid.SampledFrom([]string{ready, timedOut, installing, ""}).Draw(t, "state")
			c.release(fmt.Sprint("r", i), "dependsOn: ["+strings.Join(dependencies, ",")+"]", state)
			unready[fmt.Sprint("r", i)] = state != ready
		}
		v := analyze.Run(c.Evidence)
		failure := slices.ContainsFunc(v.Roots, func(r analyze.Root) bool { return r.Cause != "in-progress" })
		placed := map[string]int{}
		for _, root := range v.Roots {
			placed[root.Name]++
		}
		for _, blocked := range v.Blocked {
			placed[blocked.Name]++
			for _, ref := range blocked.Roots {
				if !slices.ContainsFunc(v.Roots, func(r analyze.Root) bool { return r.Ref == ref }) {
					t.Fatalf("%s is blocked by %s, which is no root", blocked.Name, ref)
				}
			}
		}
		for _, note := range v.Notes {
			if note.Code == "in-progress" && failure { // beside a failure, what is merely installing is a note
				placed[note.Name]++
			}
		}
		for name, isUnready := range unready {
			if want := map[bool]int{true: 1}[isUnready]; placed[name] != want {
				t.Fatalf("%s is placed %d times, want %d: %s", name, placed[name], want, brief(v))
			}
		}
		c.HelmReleases = rapid.Permutation(c.HelmReleases).Draw(t, "order")
		if again := brief(analyze.Run(c.Evidence)); again != brief(v) {
			t.Fatalf("%s, but in another order %s", brief(v), again)
		}
	})
}
