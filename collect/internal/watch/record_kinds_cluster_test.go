//go:build e2e

package watch

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/collect/internal/catalog"
	"github.com/inquest/inquest/collect/internal/fetch"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/store/codec"
	"github.com/inquest/inquest/internal/testing/testcluster"
)

const structureObjects = `
{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {namespace: shop, name: web, annotations: {snippet: planted}},
 spec: {ingressClassName: web, tls: [{hosts: [shop.example.test], secretName: web-tls}],
   rules: [{http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: web, port: {number: 80}}}}]}}]}}
---
{apiVersion: networking.k8s.io/v1, kind: IngressClass, metadata: {name: web}, spec: {controller: example.test/ingress}}
---
{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {namespace: shop, name: web}, spec: {podSelector: {}, egress: [{}],
  ingress: [{from: [{namespaceSelector: {}, podSelector: {matchExpressions: [{key: app.kubernetes.io/name, operator: In, values: [auth-v2]}]}}]}]}}
---
{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {namespace: shop, name: web},
 spec: {maxReplicas: 3, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}}
---
{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {namespace: shop, name: web}, spec: {minAvailable: 100%, selector: {}}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {namespace: shop, name: web},
 rules: [{apiGroups: [""], resources: [secrets, serviceaccounts/token], resourceNames: [web-tls], verbs: [get]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {namespace: shop, name: web},
 roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: web}, subjects: [{kind: ServiceAccount, name: web}]}
---
{apiVersion: v1, kind: Secret, metadata: {namespace: shop, name: web, annotations: {copy: planted}}, stringData: {password: planted-Zx81kQ0p3, tls.key: x}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {namespace: shop, name: web}, data: {greeting: planted}}
---
{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {namespace: kube-node-lease, name: a-node}}
`

func leaseIn(namespace, name string, renewed time.Time) string {
	return fmt.Sprintf(`---
{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {namespace: %s, name: %s},
 spec: {holderIdentity: manager-5f6d8c7b9-xk2lp_0b1c8e52-7d0a-4c1e-9a07-3f6d8c7b9aaa, renewTime: %q}}
`, namespace, name, renewed.UTC().Format("2006-01-02T15:04:05.000000Z"))
}

// contentsOf returns what the evidence holds of each resource called web, by its kind.
func contentsOf(e *bundle.Evidence) map[string]string {
	contents := map[string]string{}
	for _, r := range e.Resources {
		if r.Name == "web" {
			// A journal drops what is null.
			contents[r.Kind] = strings.ReplaceAll(string(codec.EncodeLine([]any{r.Fields, r.Keys, r.SecretType})), `"currentMetrics":null,`, "")
		}
	}
	return contents
}

func TestStructureIsTheSameInABundleAndADump(t *testing.T) {
	cluster := testcluster.Start(t)
	cluster.Load(t, structureObjects)
	proxy := cluster.NewProxy(t)
	alone, completed := startRecording(t, fetch.Options{Kubeconfig: proxy.Kubeconfig}), startRecording(t, fetch.Options{Kubeconfig: cluster.Kubeconfig})
	for i := range 10 {
		cluster.Load(t, leaseIn("shop", "web", time.Now().Add(time.Duration(i)*time.Second)))
	}
	cluster.Load(t, leaseIn("shop", "after-the-renewals", time.Now()))
	alone.await(t, "after-the-renewals")
	proxy.Refuse(t)

	dump := &bundle.Evidence{}
	for _, kind := range []*kinds.Kind{
		kinds.Ingress, kinds.IngressClass, kinds.NetworkPolicy, kinds.Autoscaler, kinds.DisruptionBudget, kinds.Lease,
		kinds.NamespaceRole, kinds.RoleBinding, kinds.Secret, kinds.ConfigMap,
	} {
		version := append(slices.Clone(kind.Versions), "v1")[0]
		list, err := cluster.Client.CoreV1().RESTClient().Get().AbsPath(catalog.ResourceOf(kind).Path(version, "")).DoRaw(t.Context())
		must(t, err)
		must(t, codec.AddObjects(dump, list, "", bundle.Origin{}))
	}
	want := contentsOf(dump)
	all, _ := json.Marshal(want)
	if len(want) != 10 || strings.Contains(string(all), "redacted") {
		t.Errorf("the dump lacks something: %s", all)
	}
	expectOnce(t, want["NetworkPolicy"], `"egress":[{}]`, `"namespaceSelector":{}`)
	expectOnce(t, want["Secret"], `["password","tls.key"],"Opaque"`)
	for name, r := range map[string]*recording{"a journal": alone, "a snapshot": completed} {
		e := r.complete(t)
		if diff := cmp.Diff(want, contentsOf(e)); diff != "" || !hasRead(e, "secrets", bundle.OK) {
			t.Errorf("%s (-dump +bundle):\n%s\nreads: %+v", name, diff, e.Reads)
		}
		for _, unwanted := range []string{"planted", "a-node", "system:controller:", "fieldsV1"} {
			if strings.Contains(r.everything(), unwanted) {
				t.Errorf("%s has %q", name, unwanted)
			}
		}
	}
	expectOnce(t, alone.everything(), `"op":"patch","what":"leases","namespace":"shop"`)
}

const widgetOperator = `
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: widgets},
 rules: [{apiGroups: [example.test], resources: [widgets/status], verbs: [patch]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: widgets},
 roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: widgets}, subjects: [{kind: ServiceAccount, namespace: operators, name: widgets}]}
---
{apiVersion: apps/v1, kind: Deployment, metadata: {namespace: operators, name: manager}, spec: {selector: {matchLabels: {app: manager}},
 template: {metadata: {labels: {app: manager}}, spec: {serviceAccountName: widgets, containers: [{name: main, image: "app:1",
   env: [{name: WATCH_NAMESPACE, value: operators}]}]}}}}
---
{apiVersion: v1, kind: Secret, metadata: {namespace: operators, name: cloud}, stringData: {code: planted-Zx81kQ0p3}}
---
{apiVersion: example.test/v1, kind: Widget, metadata: {namespace: shop, name: orders}, spec: {size: 1}}
`

func TestControllersOutsideTheChosenNamespaces(t *testing.T) {
	cluster := testcluster.Start(t)
	kubelet := cluster.StartKubelet(t)
	cluster.Define(t, schema.GroupVersionKind{Group: "example.test", Version: "v1", Kind: "Widget"})
	cluster.Load(t, widgetOperator+leaseIn("operators", "leader", time.Now())+
		testcluster.RunningPod("operators", "manager-1", "widgets", 0)+testcluster.RunningPod("operators", "stranger", "default", 0))
	kubelet.Log("manager-1", "ERROR the cloud refused planted-Zx81kQ0p3")
	expectController := func(t *testing.T, r *recording, e *bundle.Evidence) {
		t.Helper()
		text, _ := logsOf(e, "manager-1", false)
		expectOnce(t, text, "the cloud refused [redacted]")
		if len(e.Pods) != 1 || len(e.Workloads) != 1 || len(e.Workloads[0].ManagedFields) == 0 {
			t.Fatalf("pods %+v, workloads %+v", e.Pods, e.Workloads)
		}
		if env := e.Workloads[0].Spec.Template.Spec.Containers[0].Env; env[0].Value != "operators" {
			t.Errorf("env: %+v", env)
		}
		for _, name := range []string{"leader", "orders"} {
			i := slices.IndexFunc(e.Resources, func(r *bundle.Resource) bool { return r.Name == name })
			if i < 0 || name == "orders" && len(e.Resources[i].ManagedFields) == 0 {
				t.Errorf("%s, or its managers, are missing", name)
			}
		}
		if all := r.everything(); strings.Contains(all, "stranger") || strings.Contains(all, "planted") {
			t.Error("the bundle has more than the controller")
		}
	}
	record := func(t *testing.T) (*recording, *testcluster.Proxy) {
		proxy := cluster.NewProxy(t)
		return startRecording(t, fetch.Options{Kubeconfig: proxy.Kubeconfig, Namespaces: []string{"shop"}}), proxy
	}

	t.Run("in a recording", func(t *testing.T) {
		r, proxy := record(t)
		r.await(t, "the cloud refused")
		proxy.Refuse(t)
		expectController(t, r, r.complete(t))
	})
	t.Run("in a snapshot", func(t *testing.T) {
		r, _ := record(t)
		e := r.complete(t)
		if expectController(t, r, e); !hasRead(e, kinds.ControllersRead, bundle.OK) {
			t.Errorf("reads: %+v", e.Reads)
		}
	})
	t.Run("where they are forbidden", func(t *testing.T) {
		proxy := cluster.NewProxy(t)
		proxy.Inject(testcluster.Under("/api/v1/namespaces/operators"), testcluster.Fail(403))
		e := startRecording(t, fetch.Options{Kubeconfig: proxy.Kubeconfig, Namespaces: []string{"shop"}}).complete(t)
		if len(e.Pods) > 0 || !hasRead(e, kinds.ControllersRead, bundle.Forbidden) || hasRead(e, "pods", bundle.Forbidden) {
			t.Errorf("reads: %+v", e.Reads)
		}
	})
}
