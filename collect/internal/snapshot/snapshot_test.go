package snapshot

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/collect/internal/catalog"
	"github.com/inquest/inquest/collect/internal/fakeapi"
	"github.com/inquest/inquest/collect/internal/fetch"
	"github.com/inquest/inquest/internal/model/readname"
	"github.com/inquest/inquest/internal/store"
)

func TestSnapshotOfAFailedInstall(t *testing.T) {
	api := fakeapi.Start(t, redCluster(t))
	api.OnLog(func(string) string { return leakyLog + "2026-01-02T03:04:06Z " + fakeapi.Token + " ticket-8842\n" })
	options := api.Options(t)
	options.Redact = []string{`ticket-\d{4,}`}
	c := capture(t.Context(), t, options, fakeapi.Patient())

	c.expectRedCluster(t)
	c.expectNowhere(t, "ticket-8842")
	c.expect(t, "jobs", bundle.OK, "")
	c.expect(t, "kustomizations", bundle.NotServed, "kustomizations.kustomize.toolkit.fluxcd.io is not served")
	if want := (store.Cluster{Version: "v1.34.3", UID: "cluster-uid"}); c.snapshot.Cluster != want || !c.snapshot.Complete {
		t.Errorf("snapshot: %+v", c.snapshot)
	}
}

func TestRequestsDoNotGrowWithNodesOrHealthyPods(t *testing.T) {
	requests := func(nodes int) int {
		var documents, metrics []string
		for i := range nodes {
			documents = append(documents, fmt.Sprintf("{apiVersion: v1, kind: Node, metadata: {name: n%d}}\n", i), healthyPod(fmt.Sprint("p", i)))
			metrics = append(metrics, fmt.Sprintf(`{"metadata": {"name": "n%d"}, "usage": {"cpu": "1"}}`, i))
		}
		api := fakeapi.Start(t, strings.Join(documents, "---\n"))
		api.On(nodeMetricsPath, fakeapi.Reply(`{"items": [`+strings.Join(metrics, ",")+`]}`))
		api.On(podMetricsPath, fakeapi.Reply(`{"items": []}`))
		capture(t.Context(), t, api.Options(t), fakeapi.Patient()).expectInFile(t, fmt.Sprintf("nodes/n%d.txt", nodes-1), "Allocated resources")
		return len(api.Requested("/"))
	}
	if one, many := requests(1), requests(20); one != many {
		t.Errorf("%d requests for 1 node and %d for 20", one, many)
	}
}

func TestNothingIsWrittenBeforeSecretsAreLearnt(t *testing.T) {
	api := fakeapi.Start(t, redCluster(t))
	api.On("/api/v1/services", fakeapi.Refuse(http.StatusForbidden, "a webhook saw planted-in-helm-values"))
	api.On("/api/v1/secrets", func(w http.ResponseWriter, r *http.Request) {
		// Helm's storage answers last, well after the reads that quote its secrets.
		for len(api.Requested("/events")) == 0 || len(api.Requested("/services")) == 0 {
			time.Sleep(time.Millisecond)
		}
		time.Sleep(200 * time.Millisecond)
		api.Serve(w, r)
	})
	c := capture(t.Context(), t, api.Options(t), fakeapi.Patient())
	c.expect(t, "services", bundle.Forbidden, "a webhook saw [redacted]")
	c.expectNowhere(t, "planted")
}

func TestResultsAreOnDiskWhileAReadHangs(t *testing.T) {
	dir := t.TempDir()
	api := fakeapi.Start(t, redCluster(t))
	var midway captured
	api.On(fakeapi.LogPattern, func(w http.ResponseWriter, r *http.Request) {
		for r.FormValue("previous") != "" && (midway.Evidence == nil || len(midway.snapshot.Reads) < len(catalog.Standard())) {
			time.Sleep(10 * time.Millisecond)
			midway, _ = reopen(dir)
		}
		fmt.Fprint(w, leakyLog)
	})
	captureInto(t.Context(), t, dir, api.Options(t), fakeapi.Patient())
	midway.expect(t, readname.Snapshot, bundle.CutOff, "did not finish")
	if len(midway.Pods) != 1 || len(midway.HelmReleases) != 1 {
		t.Errorf("midway there were %d pods and %d releases", len(midway.Pods), len(midway.HelmReleases))
	}
}

func TestNamespacesNarrowWhatIsRead(t *testing.T) {
	api := fakeapi.Start(t, redCluster(t))
	options := api.Options(t)
	options.Namespaces = []string{"shop", "empty", "shop"}
	c := capture(t.Context(), t, options, fakeapi.Patient())
	if shop, empty := c.expect(t, "events shop", bundle.OK, ""), c.expect(t, "events empty", bundle.OK, ""); shop.Count != 1 || empty.Count != 0 || len(c.Events) != 1 {
		t.Errorf("got %+v, %+v and %d events", shop, empty, len(c.Events))
	}
	c.expect(t, "nodes", bundle.OK, "")
	c.expectInFile(t, "nodes/srv1.txt", "Pods: not collected in full")
}

func TestHelmStorage(t *testing.T) {
	api := fakeapi.Start(t, helmSecret(t, "db", 10)+helmSecret(t, "db", 2)+fmt.Sprintf(`---
{apiVersion: v1, kind: ConfigMap, metadata: {namespace: shop, name: web.v1, labels: {owner: helm}}, data: {release: %q}}
---
{apiVersion: v1, kind: Secret, metadata: {namespace: shop, name: broken.v1, labels: {owner: helm}}, data: {release: cGxhbnRlZCE=}}
`, helmRelease(t, "web", 1)))
	limits := fakeapi.Patient()
	limits.HelmPageSize = 1
	c := capture(t.Context(), t, api.Options(t), limits)
	var got []string
	for _, revision := range c.Revisions {
		got = append(got, fmt.Sprint(revision.Name, ".", revision.Version))
	}
	if strings.Join(got, " ") != "db.2 db.10 web.1" {
		t.Errorf("revisions: %v", got)
	}
	c.expect(t, "helm-storage", bundle.OK, "")
	c.expect(t, "helm-storage configmaps", bundle.OK, "")
	c.expect(t, "helm-storage shop broken.v1", bundle.Failed, "")
	c.expectNowhere(t, "planted")
}

func TestExtraKindsKeepOnlyAllowedFields(t *testing.T) {
	api := fakeapi.Start(t, certificate)
	api.On("/api", fakeapi.Reply(`{"items": []}`))
	api.On("/apis", func(w http.ResponseWriter, r *http.Request) {
		if !strings.Contains(r.Header.Get("Accept"), "APIGroupDiscoveryList") {
			api.Serve(w, r)
			return
		}
		fmt.Fprint(w, `{"items": [{"metadata": {"name": "certs.example.test"}, "versions": [{"version": "v1", "resources":
			[{"resource": "certificates", "shortNames": ["cert"], "scope": "Namespaced", "verbs": ["list"]}]}]}]}`)
	})
	options := api.Options(t)
	options.Kinds = []string{"cert", "certificates.certs.example.test", "unicorns", "unicorns.example.test"}
	c := capture(t.Context(), t, options, fakeapi.Patient())
	c.expectCertificate(t)
	c.expect(t, "unicorns", bundle.NotServed, "")
	c.expect(t, "unicorns.example.test", bundle.NotServed, "")
	if lists := api.Requested("/v1/certificates"); len(lists) != 1 {
		t.Errorf("listed %v", lists)
	}
}

const certificate = `
apiVersion: certs.example.test/v1
kind: Certificate
metadata: {namespace: shop, name: web}
spec: {anything: planted-in-an-unknown-field}
status: {conditions: [{type: Ready, status: "False", reason: Pending}]}
`

func (c captured) expectCertificate(t *testing.T) {
	t.Helper()
	c.expect(t, "certificates.certs.example.test", bundle.OK, "")
	c.expectInFile(t, "objects/certificates.certs.example.test.json", `"kind":"Certificate"`, `"reason":"Pending"`)
	c.expectNowhere(t, "planted")
}

func TestInvalidOptions(t *testing.T) {
	for want, options := range map[string]fetch.Options{
		"not the name of a namespace": {Namespaces: []string{"../secrets"}},
		"not the name of a kind":      {Kinds: []string{"pods/log"}},
		"missing closing )":           {Redact: []string{"("}},
	} {
		if err := options.Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %q", options, err, want)
		}
	}
}

func TestUnusableKubeconfigIsAGap(t *testing.T) {
	garbage := filepath.Join(t.TempDir(), "kubeconfig")
	must(t, os.WriteFile(garbage, []byte("{{"), 0o600))
	t.Setenv("KUBECONFIG", os.DevNull)
	t.Setenv("KUBERNETES_SERVICE_HOST", "")
	for want, options := range map[string]fetch.Options{
		"no cluster is configured": {},
		"no such file":             {Kubeconfig: garbage + ".absent"},
		"error loading":            {Kubeconfig: garbage},
		"elsewhere":                {Kubeconfig: fakeapi.Start(t, "").Options(t).Kubeconfig, Context: "elsewhere"},
	} {
		capture(t.Context(), t, options, fakeapi.Patient()).expect(t, readCluster, bundle.Failed, want)
	}
}
