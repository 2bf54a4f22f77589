package snapshot

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/collect/internal/client"
	"github.com/inquest/inquest/collect/internal/fakeapi"
	"github.com/inquest/inquest/internal/model/readname"
	"github.com/inquest/inquest/internal/store"
)

func TestFaultsOnOneList(t *testing.T) {
	t.Parallel()
	cut := func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", "1000")
		fmt.Fprint(w, `{"kind":`)
	}
	busy := func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "1")
		http.Error(w, "Too many requests, please try again later.", http.StatusTooManyRequests)
	}
	trickle := func(w http.ResponseWriter, r *http.Request) {
		for client.Sleep(r.Context(), 10*time.Millisecond) {
			fmt.Fprint(w, " ")
			_ = http.NewResponseController(w).Flush()
		}
	}
	const always = 1000
	for name, test := range map[string]struct {
		fault http.HandlerFunc
		// The fault starts after so many good pages of two events each, and lasts so many requests.
		after, times int32
		outcome      bundle.Outcome
		detail       string
		events       int
	}{
		"busy once":           {busy, 1, 1, bundle.OK, "", 5},
		"busy for good":       {fakeapi.Refuse(429, "Too many requests"), 0, always, bundle.Failed, "HTTP 429", 0},
		"500 twice":           {fakeapi.Refuse(500, "etcdserver: leader changed"), 0, 2, bundle.OK, "", 5},
		"500 for good":        {fakeapi.Refuse(500, "etcdserver: no leader"), 0, always, bundle.Failed, "no leader", 0},
		"500 on a later page": {fakeapi.Refuse(500, "etcdserver: no leader"), 2, always, bundle.CutOff, "no leader", 4},
		"token expires":       {fakeapi.Refuse(410, "too old"), 2, 1, bundle.OK, "", 5},
		"always expired":      {fakeapi.Refuse(410, "too old"), 1, always, bundle.CutOff, "too old", 2},
		"body cut once":       {cut, 1, 1, bundle.OK, "", 5},
		"body always cut":     {cut, 0, always, bundle.Failed, "EOF", 0},
		"hangs once":          {fakeapi.Hang, 0, 1, bundle.OK, "", 5},
		"body stalls":         {fakeapi.StallAfter(`{"kind":`), 1, always, bundle.CutOff, "nothing received for 1s", 2},
		"body never ends":     {trickle, 0, always, bundle.Failed, "not finished in 1.5s", 0},
		"a web page":          {fakeapi.Reply("<html>Sign in</html>"), 0, always, bundle.Failed, "unreadable answer", 0},
		"not a list":          {fakeapi.Reply("{}"), 0, always, bundle.Failed, "not a list", 0},
		"same page forever":   {fakeapi.Reply(`{"kind": "List", "metadata": {"continue": "x"}}`), 0, always, bundle.Failed, "same page", 0},
		"redirect":            {http.RedirectHandler("/api/v1/pods", http.StatusFound).ServeHTTP, 0, always, bundle.Failed, "HTTP 302", 0},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			api := fakeapi.Start(t, events(5))
			var requests atomic.Int32
			api.On("/api/v1/events", func(w http.ResponseWriter, r *http.Request) {
				if n := requests.Add(1); n > test.after && n <= test.after+test.times {
					test.fault(w, r)
				} else {
					api.Serve(w, r)
				}
			})
			limits := fakeapi.Patient()
			limits.EventPageSize, limits.Silence, limits.Request = 2, short, short*3/2
			c := capture(t.Context(), t, api.Options(t), limits)
			if read := c.expect(t, "events", test.outcome, test.detail); read.Count != test.events || len(c.Events) != test.events {
				t.Errorf("counted %d events and kept %d, want %d", read.Count, len(c.Events), test.events)
			}
			c.expect(t, "pods", bundle.OK, "")
		})
	}
}

func TestExpiredListGoesOnWhereTheServerOffers(t *testing.T) {
	api := fakeapi.Start(t, events(4))
	var expired atomic.Bool
	api.On("/api/v1/events", func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("continue") != "" && !expired.Swap(true) {
			http.Error(w, `{"kind": "Status", "reason": "Expired", "metadata": {"continue": "2"}}`, http.StatusGone)
		} else {
			api.Serve(w, r)
		}
	})
	limits := fakeapi.Patient()
	limits.PageSize, limits.EventPageSize = 2, 2
	c := capture(t.Context(), t, api.Options(t), limits)
	if requests := api.Requested("/events"); len(c.Events) != 4 || len(requests) != 3 {
		t.Errorf("%d events in %d requests, want 4 in 3", len(c.Events), len(requests))
	}
}

func TestDeadServerIsGivenUpAtOnce(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]http.HandlerFunc{"never answers": fakeapi.Hang, "stalls every body": fakeapi.StallAfter("{")} {
		t.Run(name, func(t *testing.T) {
			api := fakeapi.Start(t, "")
			api.On("/", fault)
			limits := fakeapi.Patient()
			limits.Quiet, limits.Probe = 20*time.Millisecond, 50*time.Millisecond
			c := capture(t.Context(), t, api.Options(t), limits)
			for _, what := range []string{"pods", "helmreleases", readname.HelmStorage, readname.NodeUsage} {
				c.expect(t, what, bundle.Failed, "the API server did not answer")
			}
		})
	}
}

func TestSlowReadOnALiveServerIsAwaited(t *testing.T) {
	api := fakeapi.Start(t, events(1))
	api.On("/api/v1/events", func(w http.ResponseWriter, r *http.Request) {
		for len(api.Requested("/version")) < 4 && client.Sleep(r.Context(), time.Millisecond) {
		}
		api.Serve(w, r)
	})
	limits := fakeapi.Patient()
	limits.Quiet = 5 * time.Millisecond
	capture(t.Context(), t, api.Options(t), limits).expect(t, "events", bundle.OK, "")
}

func TestConnectionRefused(t *testing.T) {
	api := fakeapi.Start(t, "")
	options := api.Options(t)
	api.Close()
	c := capture(t.Context(), t, options, fakeapi.Patient())
	c.expect(t, "pods", bundle.Failed, "connection refused")
	c.expect(t, "helmreleases", bundle.Failed, "connection refused")
}

func TestDeadlineKeepsWhatWasRead(t *testing.T) {
	t.Parallel()
	api := fakeapi.Start(t, redCluster(t))
	api.On("/api/v1/secrets", fakeapi.Hang)
	ctx, cancel := context.WithTimeoutCause(t.Context(), 2*short, errors.New("time is up"))
	defer cancel()
	c := capture(ctx, t, api.Options(t), fakeapi.Patient())
	c.expect(t, readname.HelmStorage, bundle.CutOff, "time is up")
	c.expect(t, readname.Log, bundle.CutOff, "2 of 2 logs not read: time is up")
	if len(c.Pods) != 1 || len(c.Events) != 2 || len(c.HelmReleases) != 1 {
		t.Errorf("kept %d pods, %d events and %d releases", len(c.Pods), len(c.Events), len(c.HelmReleases))
	}
	c.expectInFile(t, "nodes/srv1.txt", "db-0")
}

func TestForbiddenFallsBackToTheContextsNamespace(t *testing.T) {
	api := fakeapi.Start(t, redCluster(t))
	for _, path := range []string{"/api/v1/pods", "/api/v1/secrets", "/api/v1/namespaces/shop/secrets"} {
		api.On(path, fakeapi.Refuse(http.StatusForbidden, "no"))
	}
	c := capture(t.Context(), t, api.Options(t), fakeapi.Patient())
	c.expect(t, "pods", bundle.Forbidden, "")
	c.expect(t, "pods shop", bundle.OK, "")
	c.expect(t, readname.HelmStorage, bundle.Forbidden, "")
	if len(c.Pods) != 1 {
		t.Errorf("got %d pods", len(c.Pods))
	}
}

func TestKnownVersionsAreTriedWhenDiscoveryFails(t *testing.T) {
	api := fakeapi.Start(t, redCluster(t))
	api.On("/apis", fakeapi.Refuse(http.StatusServiceUnavailable, "broken"))
	api.On("/apis/helm.toolkit.fluxcd.io/v2/", http.NotFound)
	if c := capture(t.Context(), t, api.Options(t), fakeapi.Patient()); len(c.HelmReleases) != 1 || len(api.Requested("/v2beta2/helmreleases")) != 1 {
		t.Errorf("got %d releases from %v", len(c.HelmReleases), api.Requested("helmreleases"))
	}
}

func TestRequestsInFlightAreBounded(t *testing.T) {
	api := fakeapi.Start(t, redCluster(t))
	var open, excess atomic.Int32
	api.On("/", func(w http.ResponseWriter, r *http.Request) {
		if isInBackground := strings.Contains(r.URL.Path, "/customresourcedefinitions/"); isInBackground {
			api.Serve(w, r)
			return
		}
		if open.Add(1) > 2 {
			excess.Add(1)
		}
		time.Sleep(2 * time.Millisecond)
		open.Add(-1)
		api.Serve(w, r)
	})
	limits := fakeapi.Patient()
	limits.InFlight = 2
	if capture(t.Context(), t, api.Options(t), limits); excess.Load() > 0 {
		t.Errorf("%d requests came on top of two others", excess.Load())
	}
}

func TestFileThatCannotBeWrittenIsAGap(t *testing.T) {
	dir := t.TempDir()
	w, err := store.Create(dir, "test", store.Snapshot{})
	must(t, err)
	must(t, os.WriteFile(filepath.Join(dir, "snapshots", w.Snapshot().Name, "objects"), nil, 0o600))
	api := fakeapi.Start(t, redCluster(t))
	must(t, Take(t.Context(), w, api.Options(t), fakeapi.Patient()))
	_, err = w.Close()
	must(t, err)
	c, err := reopen(dir)
	must(t, err)
	c.expect(t, "pods", bundle.Failed, "writing pods.json: not a directory")
	c.expect(t, readname.HelmStorage, bundle.OK, "")
}
