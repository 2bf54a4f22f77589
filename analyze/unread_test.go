package analyze_test

import (
	"strings"
	"testing"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/model/readname"
)

func (c cluster) withGap(what string, outcome bundle.Outcome, detail string) cluster {
	c.Reads = append(c.Reads, bundle.Read{What: what, Outcome: outcome, Detail: detail})
	return c
}

func TestAnOldStateIsNotTheFinalOne(t *testing.T) {
	const stopped = "the API server stopped answering"
	lost := func(what, conditions string) cluster {
		return newCluster(t).release("app", "", conditions).withGap(what, bundle.CutOff, "why")
	}
	lost(readname.ClusterGone, ready).testExited(0).expect(t, "healthy", "is ready; the cluster vanished")
	lost(readname.ClusterGone, ready).expect(t, "inconclusive", `"summary":"`+stopped)
	lost(readname.ClusterGone, ready).testExited(1).expect(t, "inconclusive", `"summary":"`+stopped, "which may be why it failed")
	lost(readname.ConnectionLost, ready).testExited(0).expect(t, "inconclusive", `"summary":"`+stopped)
	lost(readname.ClusterGone, failedWith("chart is broken")).testExited(1).expect(t, "failed app=unknown", "1 root cause; "+stopped, `"unsettled":"`+stopped)
}

func TestAHealthRuleThatMatchesNoKindIsReported(t *testing.T) {
	withRule := func(kind string) cluster {
		c := newCluster(t).release("app", "", ready).resource("example.test", "Queue", "orders", "mode: refusing")
		c.Health = []bundle.HealthRule{{Kind: kind, Failed: "{.status.mode}=refusing"}}
		return c
	}
	for _, kind := range []string{"Queue", "queues.example", "Queue.example.test", "Queue.v1.example.test", "queues.v1beta2.example.test"} {
		withRule(kind).expect(t, "failed orders=resource-not-ready")
	}
	for _, kind := range []string{"Queu", "Queu.example.test", "Queue.exampel.test", "qu.example.test"} {
		withRule(kind).withGap("queues.example.test", bundle.OK, "").expect(t, "inconclusive", "write the rule's kind as Queue.example.test")
	}
	withRule("Database.other.test").expect(t, "healthy", "matches no kind")
	if v := withRule("Database.other.test").withGap("databases.other.test", bundle.OK, "").expect(t, "healthy"); strings.Contains(asJSON(v), "matches no kind") {
		t.Error("a kind that has no objects was reported as unknown")
	}
}

func TestOnlyAForbiddenListIsExcused(t *testing.T) {
	for _, what := range []string{"queues.example.test", "custom-resources", "ingresses.networking.k8s.io", "persistentvolumeclaims"} {
		green := func() cluster { return newCluster(t).release("app", "", ready).testExited(0) }
		green().withGap(what, bundle.Forbidden, "HTTP 403").expect(t, "healthy")
		green().withGap(what, bundle.Failed, "HTTP 503").expect(t, "inconclusive", "HTTP 503")
		green().withGap(what, bundle.CutOff, "HTTP 500").expect(t, "inconclusive", "HTTP 500")
	}
}
