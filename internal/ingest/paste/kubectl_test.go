//go:build e2e

package paste_test

import (
	"cmp"
	"encoding/json"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/internal/testing/testcluster"
)

const (
	podTemplate = `template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: web:1}]}}`
	jobTemplate = `template: {spec: {restartPolicy: Never, containers: [{name: app, image: web:1}]}}`
	selector    = `selector: {matchLabels: {app: web}}`
)

// TestWhatKubectlPrints holds the layouts to the printers of a real kubectl and API server.
func TestWhatKubectlPrints(t *testing.T) {
	cluster := testcluster.Start(t)
	kubectl := func(stdin, arguments string) string {
		command := exec.Command("kubectl", append(strings.Fields(arguments), "--kubeconfig", cluster.Kubeconfig, "--cache-dir", t.TempDir())...)
		command.Stdin = strings.NewReader(stdin)
		printed, err := command.Output()
		if err != nil {
			t.Fatalf("kubectl %s: %v", arguments, err)
		}
		return string(printed)
	}
	// No controller runs here, so the test gives the Service its endpoints.
	kubectl(`---
{apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, metadata: {name: web-1, labels: {kubernetes.io/service-name: web}},
  addressType: IPv4, endpoints: [{addresses: [10.1.2.3]}], ports: [{name: "", port: 80}]}`, "create -f -")
	for _, c := range []struct {
		apiVersion, kind, body string
		// holds is a part of the object's fields as JSON. recordKind is set if the record has another kind.
		holds, recordKind string
		// needsCommand is set if nothing in the output tells the kind. isIdle is set if the object cannot cast a doubt.
		needsCommand, isIdle bool
	}{
		{apiVersion: "apps/v1", kind: "Deployment", body: "spec: {" + selector + ", " + podTemplate + "}"},
		{apiVersion: "apps/v1", kind: "StatefulSet", body: "spec: {" + selector + ", " + podTemplate + "}"},
		{apiVersion: "apps/v1", kind: "ReplicaSet", body: "spec: {" + selector + ", " + podTemplate + "}"},
		{apiVersion: "apps/v1", kind: "DaemonSet", body: "spec: {" + selector + ", " + podTemplate + "}", isIdle: true},
		{apiVersion: "batch/v1", kind: "Job", body: "spec: {" + jobTemplate + "}"},
		{apiVersion: "v1", kind: "Service", body: "spec: {selector: {app: ui}, ports: [{port: 80}]}", isIdle: true},
		{apiVersion: "v1", kind: "Endpoints", body: "subsets: [{addresses: [{ip: 10.1.2.3}], ports: [{port: 80}]}]", recordKind: "EndpointSlice", isIdle: true},
		{apiVersion: "v1", kind: "PersistentVolumeClaim", body: "spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}"},
		{apiVersion: "v1", kind: "ConfigMap", body: `data: {a: "Name: x\nStatus: Failed\nerror: none"}`, needsCommand: true, isIdle: true},
		{apiVersion: "v1", kind: "Secret", body: "stringData: {a: b}", needsCommand: true, isIdle: true},
		{apiVersion: "v1", kind: "ServiceAccount", needsCommand: true, isIdle: true},
		{apiVersion: "rbac.authorization.k8s.io/v1", kind: "Role", body: `rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]`, needsCommand: true, isIdle: true},
		{apiVersion: "v1", kind: "LimitRange", body: "spec: {limits: [{type: Container, default: {cpu: 1}}]}", needsCommand: true, isIdle: true},
		{
			apiVersion: "networking.k8s.io/v1", kind: "Ingress", holds: `"ingressClassName":"nginx"`, isIdle: true,
			body: "spec: {ingressClassName: nginx, rules: [{host: a.test, http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: web, port: {number: 80}}}}]}}]}",
		},
		{
			apiVersion: "autoscaling/v2", kind: "HorizontalPodAutoscaler", holds: `"maxReplicas":4,"minReplicas":1,"scaleTargetRef":{"kind":"Deployment","name":"web"}`,
			body: "spec: {maxReplicas: 4, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}", isIdle: true,
		},
		{apiVersion: "policy/v1", kind: "PodDisruptionBudget", body: "spec: {minAvailable: 2, " + selector + "}", holds: `"minAvailable":2`, isIdle: true},
		{apiVersion: "networking.k8s.io/v1", kind: "NetworkPolicy", body: "spec: {podSelector: {matchLabels: {app: web}}}", holds: `"matchLabels":{"app":"web"}`, isIdle: true},
		{apiVersion: "coordination.k8s.io/v1", kind: "Lease", body: "spec: {holderIdentity: web-0}", holds: `"holderIdentity":"web-0"`, isIdle: true},
	} {
		kubectl("apiVersion: "+c.apiVersion+"\nkind: "+c.kind+"\nmetadata: {name: web}\n"+c.body, "create -f -")
		resource := strings.ToLower(c.kind)
		for _, arguments := range []string{"get " + resource + " web", "get " + resource + " web -o wide", "describe " + resource + " web"} {
			want := []string{cmp.Or(c.recordKind, c.kind)}
			if arguments == "describe service web" {
				// The API server's check of cluster IPs can race with the creation of a Service, and then adds a warning.
				arguments, want = arguments+" --show-events=false", append(want, "EndpointSlice")
			}
			printed := kubectl("", arguments)
			texts := []string{"$ kubectl " + arguments + "\n" + printed}
			if !c.needsCommand {
				texts = append(texts, printed)
			}
			for _, text := range texts {
				var kinds []string
				evidence := evidenceIn(text)
				for object := range evidence.All() {
					kinds = append(kinds, object.Kind)
				}
				if !slices.Equal(kinds, want) {
					t.Errorf("got the kinds %q for\n%s", kinds, text)
					continue
				}
				if c.holds != "" {
					if fields, _ := json.Marshal(evidence.Resources[0].Fields); !strings.Contains(string(fields), c.holds) {
						t.Errorf("got the fields %s for\n%s", fields, text)
					}
				}
				if v := verdictOn(runningPod + "$ kubectl version\n" + text); c.isIdle && v.Outcome != analyze.Healthy {
					t.Errorf("got %s with doubts %v beside a Ready pod for\n%s", brief(v), v.Doubts, text)
				}
			}
		}
	}
}
