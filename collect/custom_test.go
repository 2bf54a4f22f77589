package collect

import (
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// define puts kinds, each given as KIND.GROUP, into the server's catalog.
func (a *fakeAPI) define(qualified ...string) {
	var groups []string
	for _, name := range qualified {
		kind, group, _ := strings.Cut(name, ".")
		groups = append(groups, fmt.Sprintf(`{"metadata": {"name": %q}, "versions": [{"version": "v1", "resources":
			[{"resource": "%ss", "responseKind": {"kind": %q}, "scope": "Namespaced", "verbs": ["list", "watch"]}]}]}`, group, strings.ToLower(kind), kind))
	}
	a.on("/apis", func(w http.ResponseWriter, r *http.Request) {
		if !strings.Contains(r.Header.Get("Accept"), "APIGroupDiscoveryList") {
			a.serve(w, r)
			return
		}
		fmt.Fprintf(w, `{"items": [%s]}`, strings.Join(groups, ","))
	})
}

func TestOnlyCustomKindsAreDiscovered(t *testing.T) {
	api := newFakeAPI(t, certificate)
	api.define("Certificate.certs.example.test", "Gateway.gateway.networking.k8s.io", "Gone.gone.example.test",
		"HelmRelease.helm.toolkit.fluxcd.io", "Role.rbac.authorization.k8s.io", "ControllerRevision.apps", "View.views.example.test")
	api.on("/apis/gone.example.test/", http.NotFound)
	api.on("/apis/apiregistration.k8s.io/v1/apiservices", reply(`{"kind": "List", "items": [{"spec": {"group": "views.example.test", "service": {}}}]}`))
	c := capture(t.Context(), t, api.options(t), patient())
	c.expectCertificate(t)
	var discovered []string
	for _, read := range c.Reads {
		if strings.Contains(read.What, ".") {
			discovered = append(discovered, read.What)
		}
	}
	if want := []string{"certificates.certs.example.test", "gateways.gateway.networking.k8s.io"}; !slices.Equal(discovered, want) {
		t.Errorf("read %q, want %q", discovered, want)
	}
}

func TestAServerWithoutACatalogIsAGap(t *testing.T) {
	capture(t.Context(), t, newFakeAPI(t, "").options(t), patient()).expect(t, kinds.CustomResourcesRead, bundle.NotServed, "--kind")
}

func TestWhatAFailingReleaseNamesOrOwnsIsReadFirst(t *testing.T) {
	api := newFakeAPI(t, `
{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {namespace: shop, name: red}, status: {
 conditions: [{type: Ready, status: "False", message: "timeout waiting for: [Named/shop/db status: 'InProgress']"}],
 inventory: {entries: [{id: shop_db_c.example.test_Owned}]}}}
---
{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {namespace: shop, name: green}, status: {
 conditions: [{type: Ready, status: "True"}], inventory: {entries: [{id: shop_db_a.example.test_Idle}]}}}
---
{apiVersion: v1, kind: Pod, metadata: {namespace: shop, name: p, ownerReferences: [{kind: Parent, name: p}]}}
`)
	api.define("Idle.a.example.test", "Sibling.b.example.test", "Named.b.example.test", "Owned.c.example.test", "Parent.d.example.test")
	limits := patient()
	limits.inFlight = 1
	capture(t.Context(), t, api.options(t), limits)
	var order []string
	for _, path := range api.requested(".example.test/") {
		order = append(order, path[strings.LastIndexByte(path, '/')+1:])
	}
	if got := strings.Join(order, " "); got != "nameds owneds parents siblings idles" {
		t.Errorf("read in the order %s", got)
	}
}

func TestKindsThatHangHoldNothingUp(t *testing.T) {
	t.Parallel()
	api := newFakeAPI(t, redCluster(t)+"---\n"+certificate)
	api.define("A.hung.example.test", "B.hung.example.test", "C.hung.example.test", "Certificate.certs.example.test")
	api.onLog(func(string) string { return leakyLog })
	// There are more of these than requests in flight, and they end only once all else has been asked for.
	api.on("/apis/hung.example.test/", func(w http.ResponseWriter, r *http.Request) {
		for (len(api.requested("/certificates")) == 0 || len(api.requested("/log")) < 2) && sleep(r.Context(), time.Millisecond) {
		}
		refuse(http.StatusInternalServerError, "conversion webhook failed")(w, r)
	})
	limits := patient()
	limits.inFlight, limits.customTurn = 2, time.Millisecond
	c := capture(t.Context(), t, api.options(t), limits)
	c.expectRedCluster(t)
	c.expectCertificate(t)
	c.expect(t, "cs.hung.example.test", bundle.Failed, "conversion webhook")
}

func TestASickCustomKindGetsFewTries(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		fault   http.HandlerFunc
		shorten func(*limits)
		outcome bundle.Outcome
		detail  string
		tries   int32
	}{
		"silent":      {hang, func(l *limits) { l.customSilence = short }, bundle.Failed, "nothing received", 1},
		"out of time": {hang, func(l *limits) { l.customTime = short }, bundle.CutOff, "for custom resources are spent", 1},
		"busy":        {refuse(429, "storage is (re)initializing"), func(*limits) {}, bundle.Failed, "HTTP 429", 3},
		"forbidden":   {refuse(403, "no"), func(*limits) {}, bundle.Forbidden, "HTTP 403", 2},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			api := newFakeAPI(t, "")
			api.define("Widget.sick.example.test")
			var tries atomic.Int32
			api.on("/apis/sick.example.test/", func(w http.ResponseWriter, r *http.Request) {
				tries.Add(1)
				test.fault(w, r)
			})
			limits := patient()
			test.shorten(&limits)
			capture(t.Context(), t, api.options(t), limits).expect(t, "widgets.sick.example.test", test.outcome, test.detail)
			if tries.Load() != test.tries {
				t.Errorf("%d tries, want %d", tries.Load(), test.tries)
			}
		})
	}
}

func TestASecretOfASpecIsMaskedInWhatWasWrittenBefore(t *testing.T) {
	t.Parallel()
	const password = "plain-words-here"
	api := newFakeAPI(t, redCluster(t)+`---
{apiVersion: db.example.test/v1, kind: Database, metadata: {namespace: shop, name: orders}, spec: {password: `+password+`, secret: orders-login}}
---
{apiVersion: v1, kind: Event, metadata: {namespace: shop, name: refused}, involvedObject: {namespace: shop}, message: "`+password+` is weak, see orders-login"}
`)
	api.define("Database.db.example.test")
	api.onLog(func(string) string { return "cannot log in with " + password + "\n" })
	dir := t.TempDir()
	api.on("/apis/db.example.test/", func(w http.ResponseWriter, r *http.Request) {
		isWritten := func(pattern string) bool {
			files, _ := filepath.Glob(filepath.Join(dir, "snapshots", "*", pattern))
			return len(files) > 0
		}
		for (!isWritten("objects/events.json") || !isWritten("logs/*/*/*.log")) && sleep(r.Context(), time.Millisecond) {
		}
		api.serve(w, r)
	})
	c := captureInto(t.Context(), t, dir, api.options(t), patient())
	c.expectNowhere(t, password)
	c.expectInFile(t, "objects/events.json", "[redacted] is weak, see orders-login")
	c.expect(t, "events", bundle.OK, "")
}
