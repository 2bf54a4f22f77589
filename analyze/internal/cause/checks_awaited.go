package cause

import (
	"slices"
	"time"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/deploy"
	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// This file ties what the checks find to an install attempt. Package trace ties it to failed tests.

// awaitedObject applies the checks to the objects that an attempt waited for. The check gives the cause.
var awaitedObject = &Rule{
	find: func(a *Attempt) *Finding {
		isTestsWait := !a.Unit.IsRelease() && a.Failure != nil && len(a.units.Suite.Failed) > 0
		if !a.isLatest || isTestsWait {
			return nil
		}
		for _, o := range a.Objects {
			// stuckDeleting has judged the objects that are being deleted.
			if o.Deleting() {
				continue
			}
			if c := a.checkIfItMatters(o); c != nil {
				return c.Finding
			}
		}
		return nil
	},
}

// checkIfItMatters returns the result of an object's check, but only if the object held up the attempt, or is a failed
// load balancer of a release that reports success.
func (a *Attempt) checkIfItMatters(o *cluster.Object) *Checked {
	isAwaited := a.mayHaveAwaited(o)
	// A release that reports success has failed all the same if its load balancer is refused.
	isOfSettledRelease := a.Unit.IsRelease() && a.Unit.State.Settled() && o.AwaitsAddress()
	if !isAwaited && !isOfSettledRelease {
		return nil
	}
	c := a.check(o)
	if c == nil {
		return nil
	}
	isLastingFault := c.Sign == Fault && a.persists(c.Since)
	holdsUpAttempt := isAwaited && a.isHeldUpByCheck(o, c)
	if holdsUpAttempt || isOfSettledRelease && isLastingFault {
		return c
	}
	return nil
}

// mayHaveAwaited reports whether the attempt's wait names an object, or covers objects like it without naming them.
// Helm, for example, waits for the address of a LoadBalancer and does not say so.
func (a *Attempt) mayHaveAwaited(o *cluster.Object) bool {
	if slices.Contains(a.Named, o.Key) || o.IsGateway() && a.ix.ReportsFailure(o) {
		return true
	}
	// A deployer that assesses health continuously, such as Argo CD, covers more kinds than Helm's wait does.
	hasHealth := o.Is(kinds.Ingress) || o.Is(kinds.Autoscaler) || o.IsGateway()
	isCovered := o.AwaitsAddress() || hasHealth && a.Unit.Tool.WaitsForEver
	if !isCovered || slices.ContainsFunc(a.Pods, (*cluster.Pod).Unready) {
		return false
	}
	if owner := a.failingOwner(o); owner != nil {
		sign, _ := owner.Trouble()
		return awaitsAddress.MatchString(sign.Message)
	}
	isAnotherReason := func(other *cluster.Object) bool { return other.Shortfall() != "" || a.ix.ReportsFailure(other) }
	isWaiting := !a.Unit.State.Settled() && a.Unit.State != deploy.Waiting && a.Unit.Installs.Name != ""
	return isWaiting && len(a.Named) == 0 && !slices.ContainsFunc(a.Objects, isAnotherReason)
}

// awaitsAddress matches the status of a custom resource that waits for its own LoadBalancer.
var awaitsAddress = lazy.Regexp(`(?i)address|load.?balancer|external.?ip|\bservice\b.*(not|pending|wait)|wait\w* for .*(service|endpoint)`)

func (a *Attempt) failingOwner(o *cluster.Object) *cluster.Object {
	for owner := range o.Owner.Lineage() {
		if a.ix.ReportsFailure(owner) {
			return owner
		}
	}
	return nil
}

// longestProvisioning is how long a cloud may normally take to make a load balancer.
const longestProvisioning = 5 * time.Minute

// isHeldUpByCheck reports whether the problem that a check found explains the attempt. A mere suspicion does not, as
// long as the deployer is still waiting and nobody has given up.
func (a *Attempt) isHeldUpByCheck(o *cluster.Object, c *Checked) bool {
	if a.Failure != nil {
		mayHaveRunOut := a.Failure.TimedOut || a.Failure.FollowUp || a.Unit.Tool.WaitsForEver
		return mayHaveRunOut || slices.Contains(a.Named, o.Key)
	}
	isOverdue := !c.Since.IsZero() && a.ix.Now().Sub(c.Since) >= longestProvisioning && !a.ix.TestPassed()
	hasBeenGivenUp := a.ix.TestFailed() || a.Unit.State.Settled() || isOverdue
	return (c.Sign == Fault || hasBeenGivenUp) && a.persists(c.Since)
}
