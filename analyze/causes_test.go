package analyze_test

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestHelmErrors(t *testing.T) {
	for err, cause := range map[string]string{
		`timed out waiting for the condition`:                                   "helm-timeout",
		`client rate limiter Wait returned an error: context deadline exceeded`: "helm-timeout",
		`resource not ready, name: web, kind: Deployment, status: InProgress`:   "helm-timeout",
		`resource Deployment/ns/web not ready. status: InProgress, message: x`:  "helm-timeout",
		`Internal error occurred: failed calling webhook "v.test": failed to call webhook: Post "https://hook.other.svc:443/v?timeout=2s": context deadline exceeded`: "webhook-unavailable",
		`failed pre-install: warning: Hook pre-install a/t/job.yaml failed: Internal error occurred: failed calling webhook "v.test": no endpoints available`:         "webhook-unavailable",
		`admission webhook "policy.test" denied the request: no`:                                                                                                            "admission-denied",
		`Deployment.apps "web" is invalid: : ValidatingAdmissionPolicy 'p' with binding 'b' denied request: no`:                                                             "admission-denied",
		`services "web" is forbidden: exceeded quota: budget, requested: services=1`:                                                                                        "quota-exceeded",
		`clusterroles "x" is forbidden: user "u" is attempting to grant RBAC permissions not currently held`:                                                                "rbac-denied",
		`unable to build kubernetes objects from release manifest: no matches for kind "Issuer" in version "a.io/v1"`:                                                       "crd-missing",
		`unable to build kubernetes objects from release manifest: error validating "": unknown field "replica"`:                                                            "manifest-invalid",
		`cannot patch "web" with kind Deployment: Deployment.apps "web" is invalid: spec.selector: field is immutable`:                                                      "manifest-invalid",
		`template: app/templates/a.yaml:3:4: executing "app/templates/a.yaml" at <.Values.x.y>: nil pointer`:                                                                "render-failed",
		`execution error at (app/templates/a.yaml:1:4): host is invalid: set it`:                                                                                            "render-failed",
		`values don't meet the specifications of the schema(s) in the following chart(s)`:                                                                                   "render-failed",
		`rendered manifests contain a resource that already exists. Unable to continue with install: x`:                                                                     "ownership-conflict",
		`cannot re-use a name that is still in use`:                                                                                                                         "ownership-conflict",
		`another operation (install/upgrade/rollback) is in progress`:                                                                                                       "operation-in-progress",
		`failed post-install: timed out waiting for the condition`:                                                                                                          "hook-failed",
		`pre-upgrade hooks failed: 1 error occurred: * job migrate failed: BackoffLimitExceeded`:                                                                            "hook-failed",
		`Get "https://10.0.0.1:443/version": context deadline exceeded`:                                                                                                     "unknown",
		`Pod/ns/a dry-run failed, reason: BadRequest, error: admission webhook "v.test" does not support dry run`:                                                           "admission-denied",
		`pods "a-" is forbidden: PodSecurityPolicy: unable to admit pod: [spec.hostNetwork]`:                                                                                "admission-denied",
		`Secret/ns/a validation error: error decoding from json: illegal base64 data at input byte 0`:                                                                       "manifest-invalid",
		`template: a.yaml:1:2: error calling lookup: unable to get apiresource from unstructured: a.test/v1, Kind=Gadget: the server could not find the requested resource`: "crd-missing",
		`etcdserver: leader changed`: "unknown",
		`Job.batch "m" is invalid: spec.template: Invalid value: core.PodTemplateSpec{}: field is immutable`:     "manifest-invalid",
		`Issuer/a namespace not specified: the server could not find the requested resource (patch issuers a)`:   "manifest-invalid",
		`unable to build kubernetes objects from release manifest: Get "https://k/api": dial tcp: i/o timeout`:   "unknown",
		`template: a.yaml:3:4: error calling lookup: Get "https://k/api": dial tcp: connect: connection refused`: "unknown",
	} {
		t.Run(err, func(t *testing.T) { newCluster(t).release("app", "", failedWith(err)).expect(t, "failed app="+cause) })
	}
}

func TestTheNextStepFitsTheError(t *testing.T) {
	for _, test := range []struct{ err, cause, next string }{
		{`no matches for kind "PodDisruptionBudget" in version "policy/v1beta1"`, "crd-missing", "built-in API version"},
		{`from current release manifest: no matches for kind "Ingress" in version "networking.k8s.io/v1beta1"`, "crd-missing", "mapkubeapis"},
		{`no matches for kind "Gateway" in version "gateway.networking.k8s.io/v1"`, "crd-missing", "install the CRD"},
		{`pods "x" is forbidden: failed quota: compute: must specify limits.cpu`, "quota-exceeded", "LimitRange"},
		{`unable to create new content in namespace ns because it is being terminated`, "stuck-deleting", "being deleted"},
		{`create: failed to create: Secret "sh.helm.release.v1.app.v2" is invalid: data: Too long: may not be more than 1048576 bytes`, "manifest-invalid", ".helmignore"},
		{`"app" has no deployed releases`, "unknown", "roll back"},
		{`pods "x" is forbidden: insufficient quota to match these scopes: [{PriorityClass In [a]}]`, "quota-exceeded", "for that scope"},
		{`pods "x" is forbidden: cpu max limit to request ratio per Container is 2, but provided ratio is 4`, "admission-denied", "satisfy the policy"},
		{`pre-upgrade hooks failed: jobs.batch "migrate" already exists`, "hook-failed", "before-hook-creation"},
	} {
		newCluster(t).release("app", "", failedWith(test.err)).expect(t, "failed app="+test.cause, test.next)
	}
	newCluster(t).release("app", "", timedOut).pod("app", "web-1", waitingFor("ErrImageNeverPull", `Container image "r.test/app:1" is not present with pull policy of Never`)).
		expect(t, "failed app=image-not-found", "load the image onto the node")
	newCluster(t).release("app", "", condition("Ready", "False", "UninstallFailed", "Helm uninstall failed: context deadline exceeded", 300)).
		expect(t, "failed app=helm-timeout", "finalizers")
}

func TestPullErrorsOfEachRuntime(t *testing.T) {
	for err, cause := range map[string]string{
		`failed to resolve image: r.test/app:404: not found`:                                             "image-not-found",
		`reading manifest 1 in r.test/app: manifest unknown`:                                             "image-not-found",
		`Error response from daemon: manifest for r.test/app@sha256:429a not found`:                      "image-not-found",
		`no match for platform in manifest: not found`:                                                   "image-platform-mismatch",
		`no image found in image index for architecture arm64`:                                           "image-platform-mismatch",
		`no matching manifest for linux/arm64 in the manifest list entries`:                              "image-platform-mismatch",
		`unexpected status from HEAD request to https://r.test/v2/: 429 Too Many Requests`:               "image-rate-limited",
		`toomanyrequests: You have reached your unauthenticated pull rate limit`:                         "image-rate-limited",
		`pull access denied for app, repository does not exist or may require 'docker login'`:            "image-unauthorized",
		`unable to retrieve auth token: invalid username/password: unauthorized`:                         "image-unauthorized",
		`failed to authorize: failed to fetch anonymous token: unexpected status: 403 Forbidden`:         "image-unauthorized",
		`failed to authorize: failed to fetch anonymous token: dial tcp: lookup r.test: no such host`:    "image-registry-unreachable",
		`pinging container registry r.test: Get "https://r.test/v2/": x509: unknown authority`:           "image-registry-unreachable",
		`couldn't parse image reference "R": invalid reference format`:                                   "image-invalid-name",
		`(Mirrors also failed: [m/app:1: dial tcp: connection refused]): r.test/app:1: manifest unknown`: "image-not-found",
		`reading manifest 1 in r.test/init-tls: manifest unknown`:                                        "image-not-found",
		`failed to get reader from content store: content digest sha256:1: not found`:                    "image-pull-failed",
		`failed to extract layer: no space left on device`:                                               "image-pull-failed",
	} {
		t.Run(err, func(t *testing.T) {
			newCluster(t).release("app", "", timedOut).pod("app", "web-1", waitingFor("ImagePullBackOff", `Back-off pulling image "r.test/app:1"`)).
				event("Pod", "web-1", "Failed", `Failed to pull image "r.test/app:1": `+err, 2, 280).expect(t, "failed app="+cause)
		})
	}
}

func TestImageStallOrTimeout(t *testing.T) {
	stalled := func(t *testing.T) cluster { return newCluster(t).release("app", "", timedOut) }
	t.Run("half the budget is the image, though the pod is healthy now", func(t *testing.T) {
		stalled(t).pod("app", "web-1", readySince(310)).pulled("web-1", 0, 150).expect(t, "failed app=image-pull-slow", "2m30s of the 5m timeout")
	})
	t.Run("less is ruled out", func(t *testing.T) {
		stalled(t).pod("app", "web-1", readySince(310)).pulled("web-1", 0, 149).expect(t, "failed app=helm-timeout", "image pull: 2m29s", "10s too late")
	})
	t.Run("pulls at the same time count once", func(t *testing.T) {
		stalled(t).pod("app", "web-1", readySince(310)).pulled("web-1", 0, 100).pod("app", "web-2", readySince(310)).pulled("web-2", 10, 110).
			expect(t, "failed app=helm-timeout", "image pull: 1m50s")
	})
	t.Run("pulls one after another add up", func(t *testing.T) {
		stalled(t).pod("app", "web-1", readySince(101)).pulled("web-1", 0, 100).pod("app", "web-2", readySince(310)).pulled("web-2", 101, 200).
			expect(t, "failed app=image-pull-slow")
	})
	t.Run("a workload that was ready in time is not to blame", func(t *testing.T) {
		stalled(t).pod("app", "db-1", readySince(201)).pulled("db-1", 0, 200).pod("app", "web-1", runningUnready(3)).
			event("Pod", "web-1", "Unhealthy", "Readiness probe failed: 503", 5, 590).expect(t, "failed app=probe-failing")
	})
	t.Run("a crash after the pull wins", func(t *testing.T) {
		stalled(t).pod("app", "web-1", crashLooping).pulled("web-1", 0, 250).expect(t, "failed app=crash-loop")
	})
	t.Run("a crash beside an unfinished pull does not", func(t *testing.T) {
		stalled(t).pod("app", "web-1", crashLooping).pod("app", "db-1", waitingFor("ContainerCreating", "")).
			event("Pod", "db-1", "Pulling", `Pulling image "r.test/app:1"`, 1, 1).expect(t, "failed app=image-pull-slow")
	})
	t.Run("a brief lack of a node is no cause", func(t *testing.T) {
		stalled(t).pod("app", "web-1", readySince(320)).event("Pod", "web-1", "FailedScheduling", "0/1 nodes are available: 1 Insufficient cpu.", 0, 5).
			event("Pod", "web-1", "Scheduled", "Successfully assigned ns/web-1 to n1", 9, 9).expect(t, "failed app=helm-timeout")
	})
	t.Run("a binary of another architecture", func(t *testing.T) {
		stalled(t).pod("app", "web-1", crashLooping).log("web-1", "exec /app: exec format error\n").expect(t, "failed app=image-platform-mismatch")
	})
	t.Run("a load balancer with no address", func(t *testing.T) {
		stalled(t).add(`{kind: Service, metadata: {name: front, namespace: ns, annotations: {meta.helm.sh/release-name: app, meta.helm.sh/release-namespace: ns}}, spec: {type: LoadBalancer}}`).
			expect(t, "failed app=helm-timeout", "Service front has no address")
	})
}

func TestCrashQuotesTheTellingLineScrubbed(t *testing.T) {
	c := newCluster(t).release("app", `values: {db: {password: plain-words-here}}`, timedOut).pod("app", "web-1", crashLooping).
		log("web-1", "starting\npanic: cannot log in with plain-words-here\n\ngoroutine 1 [running]:\nmain.main()\n\t/src/main.go:9\nshutting down\n")
	v := c.expect(t, "failed app=crash-loop")
	encoded, _ := json.Marshal(v)
	if quote := v.Roots[0].Evidence[0].Text; !strings.Contains(quote, "panic: cannot log in") || strings.Contains(string(encoded), "plain-words-here") {
		t.Errorf("quoted %q", quote)
	}
}

func TestFirstFailure(t *testing.T) {
	upgradeFailed := condition("Ready", "False", "UpgradeFailed", "Helm upgrade failed for release ns/app with chart app@1: context deadline exceeded", 590)
	retried := func(t *testing.T) cluster {
		c := newCluster(t).release("app", "", upgradeFailed)
		c.HelmReleases[0].Status.InstallFailures, c.HelmReleases[0].Status.UpgradeFailures = 1, 9
		return c
	}
	t.Run("is the head of the event, not its log tail", func(t *testing.T) {
		text := "Helm install failed for release ns/app with chart app@1: no matches for kind \"A\" in version \"b/v1\"\n\nLast Helm logs:\n\nwarning: {\"error\":{}}"
		root := retried(t).event("HelmRelease", "app", "InstallFailed", text, 5, 5).expect(t, "failed app=helm-timeout").Roots[0]
		if f := root.FirstFailure; f.Reason != "InstallFailed" || f.Cause != "crd-missing" || f.Lost || strings.Contains(f.Message, "{}") || root.Retries[0].Count != 9 {
			t.Errorf("got %+v, then %+v", f, root.Retries)
		}
	})
	t.Run("is said to be lost when only retries survive", func(t *testing.T) {
		if f := retried(t).expect(t, "failed app=helm-timeout").Roots[0].FirstFailure; !f.Lost || f.Cause != "unknown" {
			t.Errorf("got %+v", f)
		}
	})
	t.Run("is not one that the release recovered from", func(t *testing.T) {
		c := newCluster(t).release("app", "", upgradeFailed).event("HelmRelease", "app", "InstallFailed", "Helm install failed: x", 5, 5).
			event("HelmRelease", "app", "UpgradeSucceeded", "Helm upgrade succeeded", 60, 60)
		if f := c.expect(t, "failed app=helm-timeout").Roots[0].FirstFailure; f.Reason != "UpgradeFailed" || f.Lost {
			t.Errorf("got %+v", f)
		}
	})
	t.Run("is found behind an old controller's exhausted retries", func(t *testing.T) {
		conditions := condition("Ready", "False", "InstallFailed", "install retries exhausted", 301) + "," +
			condition("Released", "False", "InstallFailed", "Helm install failed: parse error at (a/templates/b.yaml:1): x", 300)
		newCluster(t).release("app", "", conditions).expect(t, "failed app=render-failed")
	})
}
