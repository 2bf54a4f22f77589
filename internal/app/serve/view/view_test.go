package view_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/app/serve/view"
	"github.com/inquest/inquest/internal/app/serve/viewtest"
	"github.com/inquest/inquest/internal/kube/stored"
)

const pods = `
{apiVersion: v1, kind: Pod, metadata: {namespace: shop, name: web, labels: {app: web}}, spec: {nodeName: one}, status: {phase: Running}}
---
{apiVersion: v1, kind: Pod, metadata: {namespace: shop, name: db, labels: {app: db}}, spec: {nodeName: two, hostNetwork: true}, status: {phase: Failed}}
---
{apiVersion: v1, kind: Pod, metadata: {namespace: shop-2, name: web, labels: {app: web}}, spec: {nodeName: one}, status: {phase: Pending}}`

// listing words the answer to a query: the names, then each warning, or else the error.
func listing(r *view.Resource, query view.Query) string {
	page, err := r.List(query)
	if err != nil {
		return fmt.Sprintf("%s: %v", apierrors.ReasonForError(err), err)
	}
	var names []string
	for object := range page.Objects() {
		names = append(names, strings.TrimPrefix(object.Text("metadata.namespace")+"/"+object.Text("metadata.name"), "/"))
	}
	return strings.Join(append([]string{strings.Join(names, " ")}, page.Warnings...), "; ")
}

func objectIn(t *testing.T, r *view.Resource, name string) view.Object {
	t.Helper()
	page, err := r.Get("shop", name)
	if err != nil {
		t.Fatal(err)
	}
	return slices.Collect(page.Objects())[0]
}

func TestSelectors(t *testing.T) {
	r := new(viewtest.Input).Dump(t, pods).Listed("pods").Cluster().Resource("", "pods")
	for query, want := range map[view.Query]string{
		{}:                                 "shop-2/web shop/db shop/web",
		{Namespace: "shop"}:                "shop/db shop/web",
		{Namespace: "other"}:               "",
		{LabelSelector: "app in (db,mq)"}:  "shop/db",
		{LabelSelector: "!app"}:            "",
		{FieldSelector: "spec.nodeName=o"}: "",
		{FieldSelector: "spec.nodeName=one,status.phase!=Pending"}:      "shop/web",
		{FieldSelector: "spec.hostNetwork=false"}:                       "shop-2/web shop/web",
		{FieldSelector: "metadata.namespace=shop-2"}:                    "shop-2/web",
		{Namespace: "shop", FieldSelector: "metadata.namespace=shop-2"}: "",
		{FieldSelector: "status.phaze=Running"}:                         "BadRequest: field label not supported: status.phaze",
		{Continue: "!"}:                                                 "BadRequest: the continue token is not valid",
	} {
		if got := listing(r, query); got != want {
			t.Errorf("%+v gives %q, want %q", query, got, want)
		}
	}
}

func TestPagesHoldEachObjectOnce(t *testing.T) {
	var documents, want []string
	for i := range 700 {
		documents = append(documents, fmt.Sprintf(`{kind: Pod, metadata: {namespace: shop, name: p%03d, labels: {odd: "%d"}, annotations: {a: %s}}}`, i, i%2, strings.Repeat("x", 200)))
		if i%2 == 1 {
			want = append(want, fmt.Sprintf("p%03d", i))
		}
	}
	list := "{kind: List, items: [" + strings.Join(documents, ",") + "]}"
	r := new(viewtest.Input).Dump(t, list).Listed("pods").Cluster().Resource("", "pods")
	var got []string
	for query, pages := (view.Query{LabelSelector: "odd=1", Limit: 50}), 1; ; pages++ {
		page, err := r.List(query)
		if err != nil {
			t.Fatal(err)
		}
		for object := range page.Objects() {
			got = append(got, object.Text("metadata.name"))
		}
		if query.Continue = page.Continue; page.Continue == "" {
			if pages != 7 || !slices.Equal(got, want) {
				t.Errorf("%d pages with %v", pages, got)
			}
			return
		}
	}
}

func TestWhatWasNotCollectedIsNeverAnEmptyList(t *testing.T) {
	inShop := bundle.Read{What: "pods", Namespace: "shop", Outcome: bundle.OK}
	for _, test := range []struct {
		name      string
		reads     []bundle.Read
		namespace string
		want      string
	}{
		{"no read", nil, "other", "Forbidden: pods were not collected"},
		{"single objects", nil, "shop-2", "shop-2/web; pods may not have been collected in full: the input has no complete list of them"},
		{"the listed namespace", []bundle.Read{inShop}, "shop", "shop/db shop/web"},
		{"another namespace", []bundle.Read{inShop}, "other", "Forbidden: pods were not collected outside the namespace shop, as far as the input shows"},
		{"all namespaces", []bundle.Read{inShop}, "", "shop-2/web shop/db shop/web; pods were not collected outside the namespace shop, as far as the input shows"},
		{"refused", []bundle.Read{{What: "pods", Outcome: bundle.Forbidden, Detail: "no\x1b[2J"}}, "other", `Forbidden: pods were not collected (forbidden: no\x1b[2J)`},
		{"cut off", []bundle.Read{{What: "pods", Outcome: bundle.CutOff}}, "shop-2", "shop-2/web; pods were not collected in full (cut-off)"},
		{"one pod was read", []bundle.Read{{What: "pods", Name: "web", Outcome: bundle.OK}}, "other", "Forbidden: pods were not collected"},
	} {
		input := new(viewtest.Input).Dump(t, pods)
		input.Reads = test.reads
		if got := listing(input.Cluster().Resource("", "pods"), view.Query{Namespace: test.namespace}); got != test.want {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}

func TestAListOfEveryNamespaceIsComplete(t *testing.T) {
	input := new(viewtest.Input).Dump(t, "{apiVersion: v1, kind: Namespace, metadata: {name: shop}}").Listed("namespaces")
	input.Reads = append(input.Reads, bundle.Read{What: "pods", Namespace: "shop", Outcome: bundle.OK})
	if got := listing(input.Cluster().Resource("", "pods"), view.Query{}); got != "" {
		t.Error(got)
	}
}

func TestATableVouchesForNoStoredObject(t *testing.T) {
	input := new(viewtest.Input).Dump(t, pods).Listed("pods")
	row := &bundle.Pod{Origin: bundle.Origin{Partial: true}}
	row.Namespace, row.Name = "other", "cache"
	input.Pods = append(input.Pods, row)
	r := input.Cluster().Resource("", "pods")
	if got := listing(r, view.Query{Namespace: "other"}); !strings.HasPrefix(got, "Forbidden") || !strings.Contains(got, "1 of them only in a table") {
		t.Error(got)
	}
	if _, err := r.Get("other", "cache"); !apierrors.IsForbidden(err) {
		t.Errorf("the pod of the row: %v", err)
	}
}

func TestWhatABundleLeavesOut(t *testing.T) {
	input := new(viewtest.Input).Add(t, stored.Object{Read: "pods"}, pods).Listed("pods", "secrets", "clusterroles", "leases")
	input.Add(t, stored.Object{Read: "pods", Deleted: viewtest.Now}, "{apiVersion: v1, kind: Pod, metadata: {namespace: shop, name: old}}")
	c := input.Cluster()
	for _, test := range []struct{ group, plural, namespace, name, want string }{
		{"", "pods", "shop", "never", `NotFound: pods "never" not found`},
		{"", "pods", "shop", "old", "NotFound: pods \"old\" not found: it was deleted at 03:10:00"},
		{"", "serviceaccounts", "shop", "web", "Forbidden"},
		{"", "secrets", "shop", "sh.helm.release.v1.web.v1", "Forbidden"},
		{"rbac.authorization.k8s.io", "clusterroles", "", "system:node", "Forbidden"},
		{"coordination.k8s.io", "leases", "kube-node-lease", "one", "Forbidden"},
	} {
		_, err := c.Resource(test.group, test.plural).Get(test.namespace, test.name)
		if got := fmt.Sprintf("%s: %v", apierrors.ReasonForError(err), err); !strings.HasPrefix(got, test.want) {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
	if got := listing(c.Resource("", "secrets"), view.Query{LabelSelector: "owner=helm"}); !strings.HasPrefix(got, "Forbidden") {
		t.Errorf("helm list would get %q", got)
	}
	if got := listing(c.Resource("", "pods"), view.Query{Namespace: "shop"}); got != "shop/db shop/web" {
		t.Errorf("with a deleted pod: %s", got)
	}
}

func TestResourcesOfCustomKinds(t *testing.T) {
	input := new(viewtest.Input).
		Add(t, stored.Object{Read: "mice.zoo.example.test"}, "{apiVersion: zoo.example.test/v2, kind: Mouse, metadata: {name: jerry}}").
		Dump(t, "{apiVersion: gateway.networking.k8s.io/v1, kind: Gateway, metadata: {namespace: shop, name: door}}").
		Listed("mice.zoo.example.test", "cats.zoo.example.test", "gatewaies.gateway.networking.k8s.io")
	input.Reads = append(input.Reads, bundle.Read{What: "helmreleases", Outcome: bundle.NotServed})
	c := input.Cluster()

	if r := c.Resource("zoo.example.test", "mice"); r.Namespaced || r.Version != "v2" || listing(r, view.Query{}) != "jerry" {
		t.Errorf("mice: %+v", r.APIResource)
	}
	if r := c.Resource("gateway.networking.k8s.io", "gateways"); listing(r, view.Query{}) != "shop/door" || !slices.Equal(r.ShortNames, []string{"gtw"}) {
		t.Errorf("gateways: %+v", r.APIResource)
	}
	if r := c.Resource("zoo.example.test", "cats"); r.Kind != "Cat" || listing(r, view.Query{}) != "" {
		t.Errorf("cats: %+v", r.APIResource)
	}
	if c.Resource("helm.toolkit.fluxcd.io", "helmreleases") != nil {
		t.Error("a kind that the cluster did not have is served")
	}
	want := "cats.zoo.example.test gateways.gateway.networking.k8s.io mice.zoo.example.test; CRDs were not collected"
	if got := listing(c.Resource("apiextensions.k8s.io", "customresourcedefinitions"), view.Query{}); !strings.HasPrefix(got, want) {
		t.Error(got)
	}
	if got := listing(c.Resource("", "namespaces"), view.Query{}); !strings.HasPrefix(got, "shop; namespaces were not collected") {
		t.Error(got)
	}
}

func TestTheNewestRecordOfAnObjectIsServed(t *testing.T) {
	record := func(version int) string {
		return fmt.Sprintf(`{apiVersion: v1, kind: Pod, metadata: {namespace: shop, name: web, resourceVersion: "%d"}}`, version)
	}
	r := new(viewtest.Input).Dump(t, record(9)).Dump(t, record(10)).Dump(t, record(8)).Listed("pods").Cluster().Resource("", "pods")
	if got := objectIn(t, r, "web").Text("metadata.resourceVersion"); got != "10" || listing(r, view.Query{}) != "shop/web" {
		t.Errorf("version %s of %s", got, listing(r, view.Query{}))
	}
}

func TestEventsAreServedInBothGroups(t *testing.T) {
	c := new(viewtest.Input).Dump(t, `
{apiVersion: v1, kind: Event, metadata: {namespace: shop, name: a}, involvedObject: {name: web}, message: old, source: {component: kubelet}}
---
{apiVersion: events.k8s.io/v1, kind: Event, metadata: {namespace: shop, name: b}, regarding: {name: web}, note: new, reportingController: scheduler}`).Listed("events").Cluster()
	core, newer := c.Resource("", "events"), c.Resource("events.k8s.io", "events")
	got := []string{
		listing(core, view.Query{FieldSelector: "involvedObject.name=web"}), listing(newer, view.Query{FieldSelector: "regarding.name=web"}),
		listing(core, view.Query{FieldSelector: "source=scheduler"}), objectIn(t, core, "b").Text("message"), objectIn(t, newer, "a").Text("note"),
	}
	if want := []string{"shop/a shop/b", "shop/a shop/b", "shop/b", "new", "old"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestScrubbing(t *testing.T) {
	const password, other = "Zq81xK7mPw2a", "Zq55tR3nVb9c"
	c := new(viewtest.Input).Dump(t, `
{apiVersion: v1, kind: Secret, metadata: {namespace: shop, name: dumped}, stringData: {password: `+password+`, user: postgres}}
---
{apiVersion: helm.crossplane.io/v1beta1, kind: Release, metadata: {namespace: shop, name: web},
 spec: {forProvider: {chart: {name: web}, values: {login: plain-words}}, licence: q7Zr2LxV9mKd4TnB8wYc3HfJ, password: 48151623}}
---
{apiVersion: db.example.test/v1, kind: Database, metadata: {namespace: shop, name: db, labels: {app: postgres}},
 spec: {size: 3, login: `+password+`, admin: {password: `+other+`}, secretName: dumped}, status: {note: "refused `+other+`"}}`).
		Add(t, stored.Object{Read: "secrets"}, `{apiVersion: v1, kind: Secret, metadata: {namespace: shop, name: smuggled}, stringData: {a: plain-words}}`).
		Add(t, stored.Object{Read: "configmaps"}, `{apiVersion: v1, kind: ConfigMap, metadata: {namespace: shop, name: kept},
 data: {mode: fast}, inquestEntries: [mode, size], inquestDigests: {}}`).Cluster()

	for _, test := range []struct{ group, plural, name, path, want string }{
		{"", "secrets", "dumped", "data", `{"password":"W3JlZGFjdGVkXQ==","user":"W3JlZGFjdGVkXQ=="}`},
		{"", "secrets", "dumped", "stringData", `null`},
		{"", "secrets", "smuggled", "stringData", `null`},
		{"", "configmaps", "kept", "data", `{"mode":"fast","size":"[redacted]"}`},
		{"", "configmaps", "kept", "inquestDigests", `null`},
		{"db.example.test", "databases", "db", "spec", `{"admin":{"password":"[redacted]"},"login":"[redacted]","secretName":"dumped","size":3}`},
		{"helm.crossplane.io", "releases", "web", "spec", `{"forProvider":{"chart":{"name":"web"}},"licence":"[redacted]","password":"[redacted]"}`},
		{"db.example.test", "databases", "db", "status.note", `"refused [redacted]"`},
		{"db.example.test", "databases", "db", "metadata.labels.app", `"postgres"`},
	} {
		if got, _ := json.Marshal(objectIn(t, c.Resource(test.group, test.plural), test.name).Value(test.path)); string(got) != test.want {
			t.Errorf("%s of %s is %s, want %s", test.path, test.name, got, test.want)
		}
	}
}

func TestMetricsAreTheLastMeasurements(t *testing.T) {
	input := new(viewtest.Input).Dump(t, pods).Listed("pods")
	for i, pod := range []string{"web", "web", "gone"} {
		input.Usage = append(input.Usage, bundle.Usage{Time: viewtest.Now.AddDate(0, 0, -i), Namespace: "shop", Pod: pod, MilliCPU: new(int64(5 + i)), MemoryBytes: new(int64(1 << 20))})
	}
	c := input.Cluster()
	r := c.Resource("metrics.k8s.io", "pods")
	if got := listing(r, view.Query{LabelSelector: "app=web"}); got != "shop/web" || objectIn(t, r, "web").Parts("containers")[0].Text("usage.cpu") != "5m" {
		t.Errorf("%s: %v", got, objectIn(t, r, "web"))
	}
	if got := listing(c.Resource("metrics.k8s.io", "nodes"), view.Query{}); got != "Forbidden: nodes.metrics.k8s.io were not collected" {
		t.Error(got)
	}
}
