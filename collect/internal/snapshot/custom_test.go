package snapshot

import (
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/collect/internal/client"
	"github.com/inquest/inquest/collect/internal/fakeapi"
	"github.com/inquest/inquest/internal/kube/kinds"
)

func TestOnlyCustomKindsAreDiscovered(t *testing.T) {
	api := fakeapi.Start(t, certificate)
	api.Define("Certificate.certs.example.test", "Gateway.gateway.networking.k8s.io", "Gone.gone.example.test",
		"HelmRelease.helm.toolkit.fluxcd.io", "Role.rbac.authorization.k8s.io", "ControllerRevision.apps", "View.views.example.test")
	api.On("/apis/gone.example.test/", http.NotFound)
	api.On("/apis/apiregistration.k8s.io/v1/apiservices", fakeapi.Reply(`{"kind": "List", "items": [{"spec": {"group": "views.example.test", "service": {}}}]}`))
	c := capture(t.Context(), t, api.Options(t), fakeapi.Patient())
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
	capture(t.Context(), t, fakeapi.Start(t, "").Options(t), fakeapi.Patient()).expect(t, kinds.CustomResourcesRead, bundle.NotServed, "--kind")
}

func TestWhatAFailingReleaseNamesOrOwnsIsReadFirst(t *testing.T) {
	api := fakeapi.Start(t, `
{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {namespace: shop, name: red}, status: {
 conditions: [{type: Ready, status: "False", message: "timeout waiting for: [Named/shop/db status: 'InProgress']"}],
 inventory: {entries: [{id: shop_db_c.example.test_Owned}]}}}
---
{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {namespace: shop, name: green}, status: {
 conditions: [{type: Ready, status: "True"}], inventory: {entries: [{id: shop_db_a.example.test_Idle}]}}}
---
{apiVersion: v1, kind: Pod, metadata: {namespace: shop, name: p, ownerReferences: [{kind: Parent, name: p}]}}
`)
	api.Define("Idle.a.example.test", "Sibling.b.example.test", "Named.b.example.test", "Owned.c.example.test", "Parent.d.example.test")
	limits := fakeapi.Patient()
	limits.InFlight = 1
	capture(t.Context(), t, api.Options(t), limits)
	var order []string
	for _, path := range api.Requested(".example.test/") {
		order = append(order, path[strings.LastIndexByte(path, '/')+1:])
	}
	if got := strings.Join(order, " "); got != "nameds owneds parents siblings idles" {
		t.Errorf("read in the order %s", got)
	}
}

func TestKindsThatHangHoldNothingUp(t *testing.T) {
	t.Parallel()
	api := fakeapi.Start(t, redCluster(t)+"---\n"+certificate)
	api.Define("A.hung.example.test", "B.hung.example.test", "C.hung.example.test", "Certificate.certs.example.test")
	api.OnLog(func(string) string { return leakyLog })
	// There are more of these than requests in flight, and they end only once all else has been asked for.
	api.On("/apis/hung.example.test/", func(w http.ResponseWriter, r *http.Request) {
		for (len(api.Requested("/certificates")) == 0 || len(api.Requested("/log")) < 2) && client.Sleep(r.Context(), time.Millisecond) {
		}
		fakeapi.Refuse(http.StatusInternalServerError, "conversion webhook failed")(w, r)
	})
	limits := fakeapi.Patient()
	limits.InFlight, limits.CustomHeadStart = 2, time.Millisecond
	c := capture(t.Context(), t, api.Options(t), limits)
	c.expectRedCluster(t)
	c.expectCertificate(t)
	c.expect(t, "cs.hung.example.test", bundle.Failed, "conversion webhook")
}

func TestASickCustomKindGetsFewTries(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		fault   http.HandlerFunc
		shorten func(*client.Limits)
		outcome bundle.Outcome
		detail  string
		tries   int32
	}{
		"silent":      {fakeapi.Hang, func(l *client.Limits) { l.CustomSilence = short }, bundle.Failed, "nothing received", 1},
		"out of time": {fakeapi.Hang, func(l *client.Limits) { l.CustomTime = short }, bundle.CutOff, "for custom resources are spent", 1},
		"busy":        {fakeapi.Refuse(429, "storage is (re)initializing"), func(*client.Limits) {}, bundle.Failed, "HTTP 429", 3},
		"forbidden":   {fakeapi.Refuse(403, "no"), func(*client.Limits) {}, bundle.Forbidden, "HTTP 403", 2},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			api := fakeapi.Start(t, "")
			api.Define("Widget.sick.example.test")
			var tries atomic.Int32
			api.On("/apis/sick.example.test/", func(w http.ResponseWriter, r *http.Request) {
				tries.Add(1)
				test.fault(w, r)
			})
			limits := fakeapi.Patient()
			test.shorten(&limits)
			capture(t.Context(), t, api.Options(t), limits).expect(t, "widgets.sick.example.test", test.outcome, test.detail)
			if tries.Load() != test.tries {
				t.Errorf("%d tries, want %d", tries.Load(), test.tries)
			}
		})
	}
}

func TestASecretOfASpecIsMaskedInWhatWasWrittenBefore(t *testing.T) {
	t.Parallel()
	const password = "plain-words-here"
	api := fakeapi.Start(t, redCluster(t)+`---
{apiVersion: db.example.test/v1, kind: Database, metadata: {namespace: shop, name: orders}, spec: {password: `+password+`, secret: orders-login}}
---
{apiVersion: v1, kind: Event, metadata: {namespace: shop, name: refused}, involvedObject: {namespace: shop}, message: "`+password+` is weak, see orders-login"}
`)
	api.Define("Database.db.example.test")
	api.OnLog(func(string) string { return "cannot log in with " + password + "\n" })
	dir := t.TempDir()
	api.On("/apis/db.example.test/", func(w http.ResponseWriter, r *http.Request) {
		isWritten := func(pattern string) bool {
			files, _ := filepath.Glob(filepath.Join(dir, "snapshots", "*", pattern))
			return len(files) > 0
		}
		for (!isWritten("objects/events.json") || !isWritten("logs/*/*/*.log")) && client.Sleep(r.Context(), time.Millisecond) {
		}
		api.Serve(w, r)
	})
	c := captureInto(t.Context(), t, dir, api.Options(t), fakeapi.Patient())
	c.expectNowhere(t, password)
	c.expectInFile(t, "objects/events.json", "[redacted] is weak, see orders-login")
	c.expect(t, "events", bundle.OK, "")
}
