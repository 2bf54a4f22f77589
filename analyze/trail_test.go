package analyze_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/inquest/inquest/analyze"
)

// object is a line of YAML. rest holds its spec and status, and meta further metadata.
func object(apiVersion, kind, namespace, name, meta, rest string) string {
	return fmt.Sprintf(`{"apiVersion":%q,"kind":%q,"metadata":{"namespace":%q,"name":%q,"uid":"u","creationTimestamp":%s%s},%s}`,
		apiVersion, kind, namespace, name, at(0), meta, rest)
}

func notReady(text string) string {
	return `"status":{"conditions":[` + condition("Ready", "False", "Waiting", text, 0) + `]}`
}

func servingPod(name, ports string) string {
	return object("v1", "Pod", "ns", name, `,"labels":{"app":"`+name+`"}`,
		`"spec":{"containers":[{"name":"main","ports":[`+ports+`]}]},"status":{"phase":"Running","conditions":[`+condition("Ready", "True", "", "", 600)+`]}`)
}

func service(name, selects, port string) string {
	return object("v1", "Service", "ns", name, "", `"spec":{"clusterIP":"10.96.0.7","selector":{"app":"`+selects+`"},"ports":[`+port+`]}`)
}

// dumped judges some objects beside a ready pod.
func dumped(t *testing.T, pods []string, others ...string) *analyze.Verdict {
	t.Helper()
	c := newCluster(t).add("%s", servingPod("other", ""))
	for _, text := range slices.Concat(pods, others) {
		c.add("%s", text)
	}
	return analyze.Run(c.Evidence)
}

func expectTrail(t *testing.T, v *analyze.Verdict, want, trail, mentions string) {
	t.Helper()
	if got := brief(v); got != want {
		t.Fatalf("got %q, want %q: %s", got, want, asJSON(v))
	}
	var steps []string
	for _, step := range v.Roots[0].Trail {
		steps = append(steps, step.Kind)
	}
	if got := strings.Join(steps, " "); got != trail || !strings.Contains(v.Roots[0].Text, mentions) {
		t.Errorf("the trail is %q and the text %q, want %q and %q", got, v.Roots[0].Text, trail, mentions)
	}
}

func TestAServiceThatServesNothingIsARootWithNoClient(t *testing.T) {
	db := []string{servingPod("db", `{"name":"sql","containerPort":5432}`)}
	expectTrail(t, dumped(t, db, service("db", "database", `{"port":5432}`)), "failed db=service-unavailable", "", "has app=db")
	expectTrail(t, dumped(t, db, service("db", "db", `{"port":5432,"targetPort":"pg"}`)), "failed db=service-unavailable", "", "to pg/TCP")
	if got := brief(dumped(t, db, service("db", "db", `{"port":5432,"targetPort":5432,"protocol":"UDP"}`))); got != "inconclusive" {
		t.Errorf("a protocol that no pod declares gave %q", got)
	}
	expectHealthy(t, dumped(t, db, service("db", "db", `{"port":80,"targetPort":"sql"}`), service("metrics", "db", `{"port":9187,"targetPort":9187}`)))
	expectHealthy(t, dumped(t, db, service("db-ro", "replica", `{"port":5432}`)))
}

func TestAWorkloadScaledToZeroIsIdle(t *testing.T) {
	api := object("apps/v1", "Deployment", "ns", "api", "", `"spec":{"replicas":0,"template":{"metadata":{"labels":{"app":"api"}}}},"status":{}`)
	front := service("front", "api", `{"port":80}`)
	expectHealthy(t, dumped(t, nil, api, front))
	expectHealthy(t, dumped(t, nil, api, front, object("keda.sh/v1alpha1", "ScaledObject", "ns", "s", "", `"spec":{"scaleTargetRef":{"name":"api"}},"status":{}`)))
}

func TestResourcesThatShareAStoreAreOneRoot(t *testing.T) {
	secret := func(name string) string {
		return object("external-secrets.io/v1", "ExternalSecret", "ns", name, "",
			`"spec":{"secretStoreRef":{"kind":"ClusterSecretStore","name":"vault"}},`+notReady("could not get secret data from provider"))
	}
	store := object("external-secrets.io/v1", "ClusterSecretStore", "", "vault", "", notReady("unable to create client"))
	expectTrail(t, dumped(t, nil, secret("a"), secret("b"), store), "failed vault=resource-not-ready [a] [b]", "ClusterSecretStore", "unable to create client")
}

func TestAFailingRepositoryBehindPackagesIsOneRoot(t *testing.T) {
	const cozystack, repository = "cozystack.io/v1alpha1", `{"kind":"GitRepository","namespace":"ns","name":"fleet"}`
	objects := []string{
		object("source.toolkit.fluxcd.io/v1", "GitRepository", "ns", "fleet", "", notReady("authentication required")),
		object("source.extensions.fluxcd.io/v1beta1", "ArtifactGenerator", "ns", "net", "",
			`"spec":{"sources":[`+repository+`],"artifacts":[{"name":"net-default"}]},`+notReady("source is not ready")),
		object(cozystack, "PackageSource", "", "net", "", notReady("source is not ready")),
		object(cozystack, "Package", "", "net", "", notReady("its source is not ready")),
		object(cozystack, "Package", "", "dns", "", strings.Replace(notReady("One or more dependencies are not ready"), "{", `{"dependencies":{"net":{"ready":false}},`, 1)),
		object("helm.toolkit.fluxcd.io/v2", "HelmRelease", "ns", "cni", "", `"spec":{"chartRef":{"kind":"ExternalArtifact","name":"net-default"}},"status":{"conditions":[`+
			condition("Ready", "False", "ArtifactFailed", `could not get Source object: ExternalArtifact.source.toolkit.fluxcd.io "net-default" not found`, 0)+`]}`),
	}
	expectTrail(t, dumped(t, nil, objects...), "failed fleet=source-not-ready [dns] [net] [net] [cni] [net]", "GitRepository", "authentication required")
}

func TestAPackageWaitsForTheReleaseOfAnother(t *testing.T) {
	const cozystack = "cozystack.io/v1alpha1"
	v := dumped(t, nil,
		object(cozystack, "Package", "", "net", "", `"status":{"conditions":[`+condition("Ready", "True", "ReconciliationSucceeded", "", 0)+`]}`),
		object(cozystack, "Package", "", "dns", "", strings.Replace(notReady("One or more dependencies are not ready"), "{", `{"dependencies":{"net":{"ready":false}},`, 1)),
		object("helm.toolkit.fluxcd.io/v2", "HelmRelease", "ns", "cni", `,"ownerReferences":[{"apiVersion":"`+cozystack+`","kind":"Package","name":"net"}]`,
			`"status":{"conditions":[`+failedWith("context deadline exceeded")+`]}`))
	if got := brief(v); got != "failed cni=helm-timeout [dns]" {
		t.Error(got)
	}
}

func TestOnlyAClearSignMakesAResourceARoot(t *testing.T) {
	widget := func(group, kind, status string) *analyze.Verdict {
		return dumped(t, nil, object(group+"/v1", kind, "ns", "w", "", `"status":`+status))
	}
	expectTrail(t, widget("example.test", "Widget", `{"phase":"Failed","message":"no room"}`), "failed w=resource-not-ready", "Widget", "no room")
	expectDoubt(t, widget("example.test", "Widget", `{"phase":"Provisioning"}`), "not-ready", "Provisioning")
	expectDoubt(t, widget("example.test", "Widget", `{"mirror":{"health":"Degraded"}}`), "not-ready", "mirror.health")
	expectHealthy(t, widget("kubevirt.io", "VirtualMachine", `{"printableStatus":"Stopped","conditions":[`+condition("Ready", "False", "VMINotExists", "", 0)+`]}`))
}

func TestADeletionIsStuckOnlyAfterAWhile(t *testing.T) {
	claim := func(asked int) *analyze.Verdict {
		meta := fmt.Sprintf(`,"deletionTimestamp":%s,"finalizers":["kubernetes.io/pvc-protection"]`, at(asked))
		return dumped(t, nil, object("v1", "PersistentVolumeClaim", "ns", "data", meta, `"status":{"phase":"Bound"}`))
	}
	expectTrail(t, claim(60), "failed data=stuck-deleting", "", "once no pod uses the claim")
	expectHealthy(t, claim(590))
}

func TestAPodThatAsksForAnAbsentScheduler(t *testing.T) {
	pod := object("v1", "Pod", "ns", "batch", "", `"spec":{"schedulerName":"volcano"},"status":{"phase":"Pending"}`)
	expectTrail(t, dumped(t, []string{pod}), "failed batch=unschedulable", "", "volcano")
}

func TestAClientIsSetAsideForTheServerOfItsOwnRelease(t *testing.T) {
	c := newCluster(t).release("app", "", timedOut).pod("app", "api-1", crashLooping).log("api-1", "dial tcp db:5432: connect: connection refused").
		add(`{kind: Pod, metadata: {name: db-0, namespace: ns, creationTimestamp: %s, labels: {app: db, helm.toolkit.fluxcd.io/name: app, helm.toolkit.fluxcd.io/namespace: ns}},
  spec: {containers: [{name: main}]}, status: {%s}}`, at(0), crashLooping).log("db-0", "FATAL: no data directory").add("%s", service("db", "db", `{"port":5432}`))
	v := c.expect(t, "failed app=crash-loop", "no data directory", "so fails with the root")
	expectTrail(t, v, "failed app=crash-loop", "Deployment Pod Service Pod", "exited")
}

func TestASecretLeadsToItsMakerWithoutEvents(t *testing.T) {
	pod := object("v1", "Pod", "ns", "web", "",
		`"spec":{"nodeName":"n1","containers":[{"name":"main"}],"volumes":[{"name":"tls","secret":{"secretName":"web-tls"}}]},"status":{"phase":"Pending"}`)
	certificate := object("cert-manager.io/v1", "Certificate", "ns", "site", "", `"spec":{"secretName":"web-tls"},`+notReady("no issuer"))
	expectTrail(t, dumped(t, []string{pod}, certificate), "failed site=resource-not-ready [web]", "Certificate", "no issuer")
}
