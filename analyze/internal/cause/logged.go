package cause

import (
	"slices"
	"time"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/deploy"
	"github.com/inquest/inquest/analyze/internal/when"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/record"
)

// This file reads the logs of pods that look fine, for input that has no information about a test.

// stillCalling is how recent a failed call must be to show that a client still needs its server.
const stillCalling = 5 * time.Minute

// OfLoggedCalls returns the Services that Ready pods have just failed to call, and that cannot work as they are set up.
// Such a call turns an idle or suspect Service into a fault.
func OfLoggedCalls(ix *cluster.Index, units *deploy.Set) (findings []*Finding) {
	for _, p := range ix.Pods() {
		isReadyApplication := p.Living() && p.Ready() && !p.IsInfrastructure()
		if !isReadyApplication || len(ix.Logs(p)) == 0 {
			continue
		}
		a := attemptOn(ix, units, p.Top(), when.Interval{Start: ix.Now().Add(-stillCalling)})
		if f := a.followCalls(p, nil, longestChain); f != nil && a.isMiswired(p, f) {
			findings = append(findings, f)
		}
	}
	return findings
}

// isMiswired reports whether a client's failed call shows a configuration mistake. A server that is still starting does
// not. In a full capture, neither does a missing Service, which is often optional, unless another Service has nearly
// the same name.
func (a *Attempt) isMiswired(client *cluster.Pod, f *Finding) bool {
	i := slices.IndexFunc(f.Trail, func(step Step) bool { return step.Is(kinds.Service) })
	if i < 0 || !f.Is(serviceUnavailable) && !f.Is(quotaExceeded) {
		return f.Cause == NetworkDenied
	}
	service := a.ix.Living(f.Trail[i].Key)
	if service == nil {
		return !client.Whole() || a.misspeltService(f.Trail[i].Key) != nil
	}
	return f.Is(serviceUnavailable) && (a.ix.IsServed(service) || a.ix.ServesNothing(service))
}

// LogsErrors returns a finding for an unfinished Job in pasted text, if the text includes its log and the log ends with
// an error. It returns nil for any other unit.
func LogsErrors(f *Finding) *Finding {
	a := f.Attempt
	if !f.Is(InProgress) || !a.Unit.Is(kinds.Job) {
		return nil
	}
	for _, p := range a.Unit.Pods {
		logged := a.ix.LoggedBy([]*cluster.Pod{p}, func(record.Record) bool { return true })
		endsWithError := len(logged) > 0 && logged[len(logged)-1].IsError()
		if p.Whole() || p.Finished() || !endsWithError {
			continue
		}
		last := logged[len(logged)-1]
		return &Finding{
			Cause: f.Cause, Attempt: a, Text: "Job " + a.Unit.Name + " is still running, and its log ends with an error.",
			Culprit: a.blameContainer(last.Container), Evidence: cited(a.ix.CiteLogged(last)), Next: "fix what the Job's pod logs",
		}
	}
	return nil
}
