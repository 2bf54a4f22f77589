package trace_test

import (
	"testing"

	rt "github.com/inquest/inquest/analyze/internal/ruletest"
	"github.com/inquest/inquest/analyze/internal/trace"
	"github.com/inquest/inquest/bundle"
)

func TestOnlyAWaitForOneObjectsReadinessShowsItUnready(t *testing.T) {
	web, all := bundle.Ref{Kind: "Pod", Name: "web"}, bundle.Ref{Kind: "Pod"}
	for _, c := range []struct {
		wait bundle.Waiter
		want bool
	}{
		{bundle.Waiter{Command: "kubectl wait pod/web --for=condition=Ready", Target: web, TimedOut: true}, true},
		{bundle.Waiter{Command: "kubectl wait pod/web --for=condition=Ready", Target: web}, false},
		{bundle.Waiter{Command: "kubectl wait pods --all --for=condition=Ready", Target: all, TimedOut: true}, false},
		{bundle.Waiter{Command: "kubectl wait pod/web --for=delete", Target: web, TimedOut: true}, false},
		{bundle.Waiter{Command: "kubectl wait pod/web --for 'condition=Ready=false'", Target: web, TimedOut: true}, false},
	} {
		if got := trace.FoundUnready(c.wait); got != c.want {
			t.Errorf("%+v gives %t", c.wait, got)
		}
	}
}

func TestTheTargetOfAWaitThatEndedTheJobIsARoot(t *testing.T) {
	endedBy := func(command string) rt.Cluster {
		target := bundle.Ref{Kind: "StatefulSet", Namespace: "ns", Name: "db"}
		wait := bundle.Waiter{Command: command, Target: target, TimedOut: true, OwnsExit: new(true)}
		return rt.Cluster{rt.TestExited(1), rt.Edit(func(e *bundle.Evidence) { e.Waiters = []bundle.Waiter{wait} })}
	}
	rt.Check(t, []rt.Rule{
		{Code: "roots:unknown", Match: endedBy("kubectl rollout status sts/db"), NoMatch: endedBy("kubectl wait sts/db --for=delete")},
	})
}
