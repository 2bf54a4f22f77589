//go:build e2e

package faults

import (
	"math"
	"net/http"
	"slices"
	"testing"

	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/model/readname"
	tc "github.com/inquest/inquest/internal/testing/testcluster"
)

// apiFault is one way for the API server to misbehave, and what the verdict must then say.
type apiFault struct {
	name   string
	inject func(*trial)
	expect func(*verdict)
}

var (
	events  = tc.Resource("events")
	metrics = tc.Under("/apis/metrics.k8s.io/")
	summary = tc.Resource("summary")
)

// apiFaults has the slowest first.
var apiFaults = []apiFault{
	{"a body stalls", inject(events, tc.StallBody), lostEvents(bundle.Failed, "nothing received")},
	{"accepts and never shakes hands", func(t *trial) { t.mustFire(t.proxy.Mute()) }, lostAll(bundle.Failed, "the API server did not answer")},
	{"accepts and never answers", inject(tc.Everything, tc.Hang), lostAll(bundle.Failed, "the API server did not answer")},
	{"an aggregated API hangs", inject(metrics, tc.Hang), usageFromKubelet},
	{"429 for good", inject(events, tc.Fail(http.StatusTooManyRequests)), lostEvents(bundle.Failed, "HTTP 429")},
	{"429 at first", atFirst(2, tc.Everything, tc.Fail(http.StatusTooManyRequests)), lostNothing},
	{"connection refused", func(t *trial) { t.proxy.Refuse(t) }, lostAll(bundle.Failed, "connection refused")},
	{"a body is cut", inject(events, tc.CutBody), lostEvents(bundle.Failed, "")},
	{"a body is cut once", atFirst(1, tc.Resource(telling...), tc.CutBody), lostNothing},
	{"500 on everything", inject(tc.Everything, tc.Fail(http.StatusInternalServerError)), lostAll(bundle.Failed, "HTTP 500")},
	{"500 on one kind", inject(events, tc.Fail(http.StatusInternalServerError)), lostEvents(bundle.Failed, "HTTP 500")},
	{"500 at first", atFirst(2, tc.Resource(telling...), tc.Fail(http.StatusInternalServerError)), lostNothing},
	{"403 on everything", inject(tc.Everything, tc.Fail(http.StatusForbidden)), lostAll(bundle.Forbidden, "HTTP 403")},
	{"403 on one kind", inject(events, tc.Fail(http.StatusForbidden)), lostEvents(bundle.Forbidden, "HTTP 403")},
	{"403 on the kinds that show the failure", inject(tc.Resource(telling...), tc.Fail(http.StatusForbidden)), lostTheFailure},
	{"403 outside the root's namespace", confineTo(rootNamespace), func(v *verdict) { lostOtherNamespaces(v.expectRoot()) }},
	{"403 outside a healthy namespace", confineTo(green), lostOtherNamespaces},
	{"a continue token expires", expireTokens(1, tc.Fail(http.StatusGone)), eachEventOnce},
	{"a continue token expires and another is offered", expireTokens(1, tc.OfferToResume), eachEventOnce},
	{"every continue token expires", expireTokens(math.MaxInt, tc.Fail(http.StatusGone)), firstPageKept},
	{"an aggregated API is down", inject(metrics, tc.Pass), usageFromKubelet},
	{"an aggregated API and the kubelet are down", breakUsage, lostUsage},
}

func (s *suite) testAPIFaults(t *testing.T) {
	for _, fault := range apiFaults {
		parallel(t, fault.name, func(t *testing.T) {
			s.forEach(t, []capture{collectOnly, runFailing}, func(t *trial, c capture) {
				fault.inject(t)
				t.take(c)
				fault.expect(t.analyze())
			})
		})
	}
}

func inject(match tc.Match, fault tc.Fault) func(*trial) {
	return func(t *trial) { t.inject(match, fault) }
}

// atFirst counts the tries anew in each trial.
func atFirst(tries int, match tc.Match, fault tc.Fault) func(*trial) {
	return func(t *trial) { t.inject(tc.All(match, tc.FirstTries(tries)), fault) }
}

// lostNothing lets a recorder say that it was interrupted.
func lostNothing(v *verdict) { v.expectRoot().expectGapsOnlyIn(journalGap) }

func lostEvents(why bundle.Outcome, detail string) func(*verdict) {
	return func(v *verdict) {
		v.expectRoot().expectGap("events", why, detail).expectGapsOnlyIn("events", journalGap)
	}
}

func lostAll(why bundle.Outcome, detail string) func(*verdict) {
	return func(v *verdict) {
		for _, what := range []string{"helmreleases", "pods", "events", "nodes", readname.HelmStorage} {
			v.expectGap(what, why, detail)
		}
		if len(v.Roots) > 0 {
			v.t.Errorf("nothing was read, yet the verdict has roots: %v", v.Roots)
		}
	}
}

// telling are the kinds without which the fixture looks fine.
var telling = []string{"helmreleases", "secrets", "deployments", "replicasets", "pods", "events"}

func lostTheFailure(v *verdict) {
	v.expectGap("helmreleases", bundle.Forbidden, "HTTP 403").expectGap("pods", bundle.Forbidden, "HTTP 403")
	if len(v.t.peek().Nodes) == 0 {
		v.t.Error("the nodes were not kept")
	}
}

func confineTo(namespace string) func(*trial) {
	return func(t *trial) {
		t.inject(tc.Outside(namespace), tc.Fail(http.StatusForbidden))
		t.kubeconfig = t.proxy.KubeconfigFor(t, &clientcmdapi.AuthInfo{Token: t.cluster.Config.BearerToken}, namespace)
	}
}

func lostOtherNamespaces(v *verdict) {
	v.expectGap("helmreleases", bundle.Forbidden, "HTTP 403").expectGap("nodes", bundle.Forbidden, "HTTP 403")
	if len(v.t.peek().HelmReleases) == 0 {
		v.t.Error("the releases of the context's namespace were not kept")
	}
}

const shortPage = 20

func expireTokens(n int, fault tc.Fault) func(*trial) {
	return func(t *trial) {
		t.inject(events, tc.ShortPages(shortPage))
		t.inject(tc.All(events, tc.LaterPage, tc.FirstTries(n)), fault)
	}
}

// expectEvents leaves out the namespace default, where the API server adds its own.
func (v *verdict) expectEvents(least, most int) {
	v.t.Helper()
	kept := slices.DeleteFunc(v.t.peek().Events, func(e *bundle.Event) bool { return e.Namespace == "default" })
	if len(kept) < least || len(kept) > most {
		v.t.Errorf("%d events were kept, want %d to %d", len(kept), least, most)
	}
}

func eachEventOnce(v *verdict) {
	lostNothing(v)
	v.expectEvents(fixtureEvents, fixtureEvents)
}

func firstPageKept(v *verdict) {
	lostEvents(bundle.CutOff, "HTTP 410")(v)
	v.expectEvents(1, shortPage)
}

func usageFromKubelet(v *verdict) {
	lostNothing(v)
	if !slices.ContainsFunc(v.t.peek().Usage, func(u bundle.Usage) bool { return u.From == "kubelet" }) {
		v.t.Error("the kubelet's usage did not fill in")
	}
}

func breakUsage(t *trial) {
	t.inject(metrics, tc.Pass)
	t.inject(summary, tc.Fail(http.StatusBadGateway))
}

func lostUsage(v *verdict) {
	v.expectRoot().expectGap(readname.NodeUsage, bundle.Failed, "metrics.k8s.io: HTTP 503").
		expectGapsOnlyIn(readname.NodeUsage, readname.PodUsage, journalGap)
}
