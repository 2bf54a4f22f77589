package analyze_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/inquest/inquest/bundle"
)

const (
	automated  = `syncPolicy: {automated: {}}`
	inSync     = `sync: {status: Synced, revision: aaa}, health: {status: Healthy}`
	neverThere = `sync: {status: OutOfSync, revision: aaa}, health: {status: Missing}`
	ownsWeb    = `resources: [{group: apps, version: v1, kind: Deployment, namespace: ns, name: web, status: Synced}]`
)

func argoCluster(t *testing.T) cluster {
	c := newCluster(t)
	c.Reads = append(c.Reads, bundle.Read{What: "applications", Outcome: bundle.OK})
	return c
}

// application adds one that deploys to this cluster, unless spec has a destination.
func (c cluster) application(name, spec string, status ...string) cluster {
	if !strings.Contains(spec, "destination") {
		spec = `destination: {server: "https://kubernetes.default.svc", namespace: ns}, ` + spec
	}
	return c.add(`{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: %s, namespace: ns, creationTimestamp: %s},
  spec: {project: default, source: {repoURL: "https://git.example.test/apps", path: web}, %s}, status: {reconciledAt: %s, %s}}`,
		name, at(0), spec, at(590), strings.Join(status, ", "))
}

func argoCondition(kind, text string) string {
	return fmt.Sprintf(`conditions: [{type: %s, message: %s, lastTransitionTime: %s}]`, kind, quoted(text), at(20))
}

func syncOperation(phase, text string, results ...string) string {
	finished := ""
	if phase != "Running" || strings.Contains(text, "Retrying attempt") {
		finished = ", finishedAt: " + at(60)
	}
	return fmt.Sprintf(`operationState: {phase: %s, message: %s, startedAt: %s%s, syncResult: {revision: aaa, resources: [%s]}}`,
		phase, quoted(text), at(5), finished, strings.Join(results, ", "))
}

func refusedObject(kind, text string) string {
	return fmt.Sprintf(`{kind: %s, namespace: ns, name: web, status: SyncFailed, hookPhase: Failed, message: %s}`, kind, quoted(text))
}

// The wordings are those of Argo CD 2.8 to 3.5.
func TestTheCauseOfAnApplicationsCondition(t *testing.T) {
	const target = "Failed to load target state: failed to generate manifest for source 1 of 1: rpc error: code = "
	for _, tc := range []struct{ kind, text, cause string }{
		{"ComparisonError", target + "Unknown desc = Manifest generation error (cached): `kustomize build /tmp/x` failed exit status 1: Error: accumulating resources", "render-failed"},
		{"ComparisonError", target + "Unknown desc = plugin sidecar failed. error generating manifests in cmp: exit status 2", "render-failed"},
		{"ComparisonError", "rpc error: code = Unknown desc = `helm template . --name-template web` failed exit status 1: Error: template: web/a.yaml:3: nil pointer", "render-failed"},
		{"ComparisonError", target + "Unknown desc = authentication required", "source-not-ready"},
		{"ComparisonError", target + "Unknown desc = `helm pull --version 9.9.9 --repo https://charts.example.test web` failed exit status 1: Error: chart \"web\" version \"9.9.9\" not found", "source-not-ready"},
		{"ComparisonError", target + `Unavailable desc = connection error: desc = "transport: Error while dialing: dial tcp 10.96.0.7:8081: connect: connection refused"`, "source-not-ready"},
		{"ComparisonError", `Failed to load live state: failed to get cluster info for "https://edge.example.test": dial tcp 10.0.0.9:443: i/o timeout`, "api-unreachable"},
		{"InvalidSpecError", "there are no clusters with this name: edge", "api-unreachable"},
		{"InvalidSpecError", "Application referencing project shop which does not exist", "admission-denied"},
		{"InvalidSpecError", "application repo https://git.example.test/apps is not permitted in project 'shop'", "admission-denied"},
		{"InvalidSpecError", "spec.source.targetRevision is required if the manifest source is a helm chart", "manifest-invalid"},
		{"UnknownError", "the moon is in the wrong phase", "unknown"},
	} {
		argoCluster(t).application("web", automated, `sync: {status: Unknown}, health: {status: Healthy}`, argoCondition(tc.kind, tc.text)).
			expect(t, "failed web="+tc.cause)
	}
}

func TestTheCauseOfAFailedSync(t *testing.T) {
	for text, cause := range map[string]string{
		`CustomResourceDefinition.apiextensions.k8s.io "web" is invalid: metadata.annotations: Too long: must have at most 262144 bytes`:        "manifest-invalid",
		`error when patching "/dev/shm/2871": Deployment.apps "web" is invalid: spec.selector: Invalid value: {}: field is immutable`:           "manifest-invalid",
		`admission webhook "policy.example.test" denied the request: no owner label`:                                                            "admission-denied",
		`Internal error occurred: failed calling webhook "policy.example.test": Post "https://policy.guard.svc:443/check": connection refused`:  "webhook-unavailable",
		`deployments.apps is forbidden: User "system:serviceaccount:ns:deployer" cannot create resource "deployments" in API group "apps"`:      "rbac-denied",
		`The Kubernetes API could not find example.test/Queue for requested resource ns/web. Make sure the "Queue" CRD is installed on the des`: "crd-missing",
		`failed to discover server resources for group version example.test/v1: the server could not find the requested resource`:               "crd-missing",
		`namespace ns is not permitted in project 'shop'`:                                                                                       "admission-denied",
	} {
		for _, operation := range []string{
			syncOperation("Failed", "one or more objects failed to apply (dry run)", refusedObject("Queue", text)),
			syncOperation("Running", "one or more synchronization tasks are not valid due to application controller sync timeout. Retrying attempt #2 at 9:01AM.", refusedObject("Queue", text)),
			syncOperation("Failed", "one or more objects failed to apply, reason: "+text+" (retried 5 times)."),
		} {
			v := argoCluster(t).application("web", automated, neverThere, operation).expect(t, "failed web="+cause)
			if said := asJSON(v); strings.Contains(said, "Helm") || strings.Contains(said, "dependsOn") {
				t.Errorf("not in Argo CD's words: %s", said)
			}
		}
	}
}

func TestTheFourStatesOfAnApplicationAreReadTogether(t *testing.T) {
	const hook = `{group: batch, kind: Job, namespace: ns, name: smoke, status: Synced, hookType: PostSync, hookPhase: Failed, message: "Job has reached the specified backoff limit"}`
	const drifted = `sync: {status: OutOfSync, revision: aaa}, health: {status: Healthy}, resources: [{kind: ConfigMap, namespace: ns, name: old, status: OutOfSync, requiresPruning: true}]`
	for name, tc := range map[string]struct {
		spec   string
		status []string
		want   string
	}{
		"done and well":                        {automated, []string{inSync, ownsWeb}, "healthy"},
		"the last wave is not waited for":      {automated, []string{inSync, ownsWeb, syncOperation("Succeeded", "", `{kind: Deployment, name: web, status: Synced, hookPhase: Running}`)}, "healthy"},
		"a warning":                            {automated, []string{inSync, ownsWeb, argoCondition("OrphanedResourceWarning", "Application has 2 orphaned resources")}, "healthy"},
		"a refusal that has since been mended": {automated, []string{inSync, ownsWeb, syncOperation("Failed", "", refusedObject("Service", "is invalid: port"))}, "healthy"},
		"a failed hook, though Synced":         {automated, []string{inSync, ownsWeb, syncOperation("Failed", "", hook)}, "failed web=hook-failed"},
		"nothing rendered":                     {automated, []string{inSync}, "failed web=render-failed"},
		"nothing rendered, on purpose":         {`syncPolicy: {automated: {allowEmpty: true}}`, []string{inSync}, "healthy"},
		"manual":                               {"", []string{neverThere}, "failed web=not-synced"},
		"automated, but switched off":          {`syncPolicy: {automated: {enabled: false}}`, []string{neverThere}, "failed web=not-synced"},
		"automated, and about to sync":         {automated, []string{neverThere}, "failed web=in-progress"},
		"no pruning":                           {automated, []string{drifted, syncOperation("Succeeded", "")}, "failed web=not-synced"},
		"status of an earlier spec":            {automated, []string{`sync: {status: Synced, comparedTo: {source: {repoURL: x}}}, health: {status: Healthy}`, ownsWeb}, "failed web=in-progress"},
	} {
		t.Run(name, func(t *testing.T) { argoCluster(t).application("web", tc.spec, tc.status...).expect(t, tc.want) })
	}
}

func TestAnApplicationsPodsAreFoundByInventoryOrByTracking(t *testing.T) {
	const progressing = `sync: {status: Synced}, health: {status: Progressing}`
	const other = `resources: [{kind: ConfigMap, namespace: ns, name: site, status: Synced}]`
	for _, tc := range []struct{ mark, resources string }{
		{mark: "", resources: ownsWeb},
		{mark: `annotations: {argocd.argoproj.io/tracking-id: "shop:apps/Deployment:ns/web"}`},
		{mark: `annotations: {argocd.argoproj.io/tracking-id: "ns_shop:apps/Deployment:ns/web"}`},
		{mark: `labels: {argocd.argoproj.io/instance: shop}`},
		{mark: `labels: {app.kubernetes.io/instance: shop}`},
	} {
		argoCluster(t).application("shop", automated, progressing, cmp.Or(tc.resources, other)).
			add(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, namespace: ns, %s}}`, tc.mark).
			add(`{kind: Pod, metadata: {name: web-1, namespace: ns, creationTimestamp: %s, ownerReferences: [{kind: Deployment, name: web}]},
  spec: {nodeName: n1, containers: [{name: main}]}, status: {%s}}`, at(5), crashLooping).
			expect(t, "failed shop=crash-loop")
	}
}

func TestWorkloadsOfAnotherClusterAreNotLookedForHere(t *testing.T) {
	c := argoCluster(t).application("web", `destination: {name: edge, namespace: ns}, `+automated, `sync: {status: Synced}, health: {status: Degraded}`, ownsWeb).
		pod("", "web-1", crashLooping)
	if v := c.expect(t, "failed web=unknown", "workloads in edge", "were not read"); v.Roots[0].Culprit.Kind == "Pod" {
		t.Errorf("a local namesake is blamed: %+v", v.Roots[0].Culprit)
	}
}

func TestAParentThatDoesNotWaitIsNotBlocked(t *testing.T) {
	argoCluster(t).application("root", automated, inSync, `resources: [{group: argoproj.io, kind: Application, namespace: ns, name: web, status: Synced}]`).
		application("web", automated, `sync: {status: Unknown}, health: {status: Healthy}`, argoCondition("ComparisonError", "web: app path does not exist")).
		expect(t, "failed web=source-not-ready")
}

func TestAnApplicationOfAnotherGroupIsNotArgoCDs(t *testing.T) {
	argoCluster(t).release("web", "", ready).
		add(`{apiVersion: app.k8s.io/v1beta1, kind: Application, metadata: {name: web, namespace: ns}, spec: {descriptor: {type: shop}}}`).expect(t, "healthy")
}

func TestTheControllersLogKeepsTheFirstFailure(t *testing.T) {
	const refusal = `admission webhook "policy.example.test" denied the request: no owner label`
	for format, line := range map[string]func(seconds int, text string) string{
		"JSON, from 3.0": func(seconds int, text string) string {
			return fmt.Sprintf(`{"application":"web","app-namespace":"ns","level":"info","msg":%q,"time":%q}`+"\n", text, strings.Trim(at(seconds), `"`))
		},
		"logfmt": func(seconds int, text string) string {
			return fmt.Sprintf(`time=%q level=info msg=%q application=ns/web`+"\n", strings.Trim(at(seconds), `"`), text)
		},
	} {
		c := argoCluster(t).application("web", automated, neverThere,
			strings.Replace(syncOperation("Failed", "", refusedObject("Service", `Service "web" is invalid: port`)), "{phase", "{retryCount: 1, phase", 1))
		c.Logs = append(c.Logs, &bundle.Log{Namespace: "ns", Pod: "argocd-application-controller-0", Container: "application-controller",
			Text: line(10, "Updating operation state. phase: Running -> Failed, message: '' -> 'one or more objects failed to apply, reason: "+refusal+"'")})
		if first := c.expect(t, "failed web=manifest-invalid").Roots[0].FirstFailure; first.Lost || first.Cause != "admission-denied" {
			t.Errorf("%s: the first failure is %+v", format, first)
		}
		c.Logs = nil
		if first := c.expect(t, "failed web=manifest-invalid").Roots[0].FirstFailure; !first.Lost {
			t.Errorf("without the log, the retry passes for the first failure: %+v", first)
		}
	}
}

func TestArgoCDsObjectsWithoutItsApplicationsAreNotHealthy(t *testing.T) {
	c := newCluster(t).add(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, namespace: ns, labels: {argocd.argoproj.io/instance: web}},
  spec: {replicas: 0}}`).pod("", "db-1", readySince(5))
	c.expect(t, "inconclusive", "Applications were not read")
	c.testExited(0).expect(t, "healthy")
}
