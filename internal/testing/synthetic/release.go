package synthetic

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"fmt"
	"strings"
)

type state int

const (
	ready state = iota
	// blocked releases were installed once, so that they have pods too.
	blocked
	crashing
	cannotPull
)

// timeout is every release's, in seconds, and when those that fail do so.
const timeout = 300

type release struct {
	index     int
	dependsOn []int
	nodes     int
	state     state
}

func name(i int) string      { return fmt.Sprintf("app%04d", i) }
func namespace(i int) string { return fmt.Sprintf("team%03d", i/10) }

func (r release) failed() bool { return r.state == crashing || r.state == cannotPull }

// fill puts the release's own words into a template.
func (r release) fill(template string, args ...any) string {
	return strings.NewReplacer(
		"$name", name(r.index), "$ns", namespace(r.index), "$image", "registry.example.test/platform/"+name(r.index)+":1.4.2",
		"$secret", fmt.Sprintf("planted-%04d-not-real", r.index), "$uid", fmt.Sprintf("%08x-65cd-4d0e-b53c-397763e8aef9", r.index),
		"$digest", fmt.Sprintf("%064x", r.index+1), "$start", at(0), "$up", at(10), "$end", at(timeout),
	).Replace(fmt.Sprintf(template, args...))
}

func (r release) addTo(objects map[string][]string) {
	add := func(resource, object string) { objects[resource] = append(objects[resource], object) }
	add("helmreleases", r.helmRelease())
	add("secrets", r.storage())
	add("deployments", r.workload("Deployment", "$name", `"annotations":{"meta.helm.sh/release-name":"$name","meta.helm.sh/release-namespace":"$ns"}`))
	add("replicasets", r.workload("ReplicaSet", "$name-6856985bdf", ownedBy("Deployment", "$name")))
	for i := range podsEach {
		add("pods", r.pod(i))
	}
	for i := range eventsEach {
		add("events", r.event(i))
	}
}

const installFailed = "Helm install failed for release $ns/$name with chart $name@1.4.2: context deadline exceeded"

func (r release) readyCondition() (status, reason, message, since string) {
	switch {
	case r.failed():
		return "False", "InstallFailed", installFailed, "$end"
	case r.state == blocked:
		return "False", "DependencyNotReady", fmt.Sprintf("dependency '%s/%s' is not ready", namespace(r.dependsOn[0]), name(r.dependsOn[0])), "$end"
	}
	return "True", "InstallSucceeded", "Helm install succeeded for release $ns/$name.v1 with chart $name@1.4.2", "$up"
}

func (r release) helmRelease() string {
	var dependsOn []string
	for _, i := range r.dependsOn {
		dependsOn = append(dependsOn, fmt.Sprintf(`{"name":%q,"namespace":%q}`, name(i), namespace(i)))
	}
	status, reason, message, since := r.readyCondition()
	return r.fill(`{"apiVersion":"helm.toolkit.fluxcd.io/v2","kind":"HelmRelease",
"metadata":{"name":"$name","namespace":"$ns","uid":"$uid","generation":1,"creationTimestamp":"$start"},
"spec":{"chart":{"spec":{"chart":"$name","version":"1.4.2","sourceRef":{"kind":"HelmRepository","name":"platform"}}},
"dependsOn":[%s],"interval":"5m","timeout":"%ds","values":{"auth":{"password":"$secret"}}},
"status":{"observedGeneration":1,"conditions":[{"type":"Ready","status":%q,"reason":%q,"message":%q,"lastTransitionTime":%q,"observedGeneration":1}],
"history":[{"chartName":"$name","chartVersion":"1.4.2","configDigest":"sha256:$digest","digest":"sha256:$digest",
"firstDeployed":"$start","lastDeployed":"$start","name":"$name","namespace":"$ns","status":%q,"version":1}]}}`,
		strings.Join(dependsOn, ","), timeout, status, reason, message, since, r.helmStatus())
}

func (r release) helmStatus() string {
	if r.failed() {
		return "failed"
	}
	return "deployed"
}

func (r release) storage() string {
	description := "Install complete"
	if r.failed() {
		description = `Release "$name" failed: context deadline exceeded`
	}
	const manifest = "---\napiVersion: v1\nkind: Secret\nmetadata:\n  name: $name\nstringData:\n  password: $secret\n" +
		"---\napiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: $name\nspec:\n  template:\n    spec:\n      containers:\n      - name: main\n        image: $image\n"
	var compressed bytes.Buffer
	w, _ := gzip.NewWriterLevel(&compressed, gzip.HuffmanOnly)
	_, _ = w.Write([]byte(r.fill(`{"name":"$name","namespace":"$ns","version":1,
"info":{"status":%q,"description":%q,"first_deployed":"$start","last_deployed":"$start"},
"chart":{"metadata":{"name":"$name","version":"1.4.2"}},"config":{"auth":{"password":"$secret"}},"manifest":%q}`, r.helmStatus(), description, manifest)))
	_ = w.Close() // a buffer cannot fail
	encode := base64.StdEncoding.EncodeToString
	return r.fill(`{"apiVersion":"v1","kind":"Secret","type":"helm.sh/release.v1","metadata":{"name":"sh.helm.release.v1.$name.v1","namespace":"$ns",
"creationTimestamp":"$start","labels":{"owner":"helm","name":"$name","status":%q,"version":"1"}},"data":{"release":%q}}`,
		r.helmStatus(), encode([]byte(encode(compressed.Bytes()))))
}

// event is one of the release's own, or, for most, one of a pod's.
func (r release) event(i int) string {
	kind, object, severity := "Pod", podName(i%podsEach), "Normal"
	var reason, message string
	switch step := i / podsEach; {
	case i == 0:
		kind, object = "HelmRelease", "$name"
		if _, reason, message, _ = r.readyCondition(); r.failed() {
			severity = "Warning"
		}
	case step == 1:
		reason, message = "Pulling", `Pulling image "$image"`
	case r.state == cannotPull:
		severity, reason, message = "Warning", "Failed", `Failed to pull image "$image": failed to resolve image: $image: not found`
	case step == 2:
		reason, message = "Pulled", `Successfully pulled image "$image" in 1.2s (1.2s including waiting)`
	case step%4 == 0:
		severity, reason, message = "Warning", "DNSConfigForming", fmt.Sprintf("Nameserver limits were exceeded, the applied nameserver line is: 192.0.2.%d", i)
	default:
		reason, message = "Started", "Started container main"
	}
	when := at(i / podsEach)
	if i == 0 && r.state != ready {
		when = "$end"
	}
	return r.fill(`{"apiVersion":"v1","kind":"Event","metadata":{"name":"%[1]s.18f472976e43%04[2]x","namespace":"$ns","uid":"$uid","resourceVersion":"2417","creationTimestamp":%[3]q},
"involvedObject":{"apiVersion":"v1","kind":%[4]q,"namespace":"$ns","name":%[1]q,"resourceVersion":"903"},"type":%[5]q,"reason":%[6]q,"message":%[7]q,
"source":{"component":"kubelet"},"firstTimestamp":%[3]q,"lastTimestamp":%[3]q,"count":1,"eventTime":null,"reportingComponent":"kubelet"}`,
		object, i, when, kind, severity, reason, message)
}
