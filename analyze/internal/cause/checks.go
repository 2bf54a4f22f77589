package cause

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/deploy"
	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/analyze/internal/when"
	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// A check looks at one object by itself, and needs no install attempt. Each kind has a file check_KIND.go. A check only
// says what it sees. Package trace decides whether that is a root, a doubt or a note. The patterns called missesX in
// those files match the error of a test that lacked X, such as an address.

// Sign says how sure a check is that something is wrong.
type Sign int

const (
	// Routine is a state that is nearly always intended, such as a budget that allows no eviction. It is not worth a
	// note, and explains only a test whose error fits it.
	Routine Sign = iota
	// Idle is a state that is often intended, such as a paused rollout.
	Idle
	// Suspicion is a problem that is only inferred, from a state that working clusters show too, such as an address
	// that is still pending.
	Suspicion
	// Fault means that the cluster itself reports a failure, such as a load balancer that the cloud refuses.
	Fault
)

// Checked is what a check found. Its Attempt has a placeholder unit for the checked object.
type Checked struct {
	*Finding
	Sign Sign
	// Since is when the state began, or zero.
	Since time.Time
	// Affects is another object in which a test would notice the problem, such as an autoscaler's Deployment. It may be zero.
	Affects cluster.Key

	// symptom matches the errors that the problem would cause in a test.
	symptom *lazy.Pattern
	// aliases are other names by which an error may refer to the object, such as an Ingress's hosts. An error that
	// contains an alias may match aliasSymptom, if that is set, instead of symptom.
	aliases      []string
	aliasSymptom *lazy.Pattern
}

// Key returns the key of the object that was checked.
func (c *Checked) Key() cluster.Key { return c.Attempt.Unit.Key }

// CouldCause reports whether an error of a test is of the sort that the problem would cause.
func (c *Checked) CouldCause(err string) bool { return c.symptom.MatchString(err) }

// CouldCauseByAlias reports whether an error fits the problem, and names a host that the object serves or a pod that it covers.
func (c *Checked) CouldCauseByAlias(err string) bool {
	fits := c.CouldCause(err) || c.aliasSymptom != nil && c.aliasSymptom.MatchString(err)
	return fits && slices.ContainsFunc(c.aliases, func(alias string) bool { return strings.Contains(err, alias) })
}

// CheckAll checks every object, and returns what it finds in the order of the objects.
func CheckAll(ix *cluster.Index, units *deploy.Set) (found []*Checked) {
	checker := Attempt{ix: ix, units: units, Window: when.Interval{End: ix.Now()}, isLatest: true}
	for _, o := range ix.Objects() {
		c := checker.check(o)
		if c == nil {
			continue
		}
		a := checker
		a.Unit, a.Objects = units.StandInFor(o, nil, deploy.Unreported), []*cluster.Object{o}
		if want, lacksObject := c.Lacks.(wantObject); lacksObject && c.Is(configMissing) {
			c.Finding = a.followMaker(c.Finding, want.key)
		}
		if c.Sign == Fault && (a.mayYetSucceed(o, c.Since) || a.isForgotten(o, c.Since)) {
			c.Sign = Suspicion
		}
		c.Finding = a.finish(c.Finding)
		found = append(found, c)
	}
	return found
}

// mayYetSucceed reports whether a fault is too young to count. A controller often fails once or twice before it succeeds.
func (a *Attempt) mayYetSucceed(o *cluster.Object, since time.Time) bool {
	return !a.persists(since) && !a.isShownAlone() && !a.failsAsAWaitRanOut(o)
}

// isShownAlone reports whether the input is a few objects that someone picked, with no pods and no time of capture. How
// long their state has lasted is then unknown, but they were most likely picked because they are stuck.
func (a *Attempt) isShownAlone() bool { return !a.ix.Dated() && !a.ix.ShowsPods() }

// isForgotten reports whether an object serves no workload, and has been broken for days while the cluster went on.
// An autoscaler whose Deployment was deleted is such an object, and so is a claim that no pod uses.
func (a *Attempt) isForgotten(o *cluster.Object, since time.Time) bool {
	servesNoWorkload := o.Is(kinds.Autoscaler) || o.IsPendingClaim()
	return servesNoWorkload && a.ix.ShowsPods() && when.Between(since, a.ix.Now()) > when.LongAgo
}

// check runs the check for an object's kind. It returns nil if the object is fine, or its kind has no check.
func (a *Attempt) check(o *cluster.Object) *Checked {
	switch {
	case o.Is(kinds.Service) && o.Meta == nil:
		return a.checkUnseenLoadBalancer(o)
	case !o.Living() || o.ReadyByWait:
		return nil
	case o.Deleting():
		return a.checkDeletion(o)
	case o.Is(kinds.Service):
		return a.checkLoadBalancer(o)
	case o.Is(kinds.Ingress):
		return a.checkIngress(o)
	case o.IsGateway():
		return a.checkGateway(o)
	case o.Is(kinds.Autoscaler):
		return a.checkAutoscaler(o)
	case o.Is(kinds.DisruptionBudget):
		return a.checkBudget(o)
	case o.Is(kinds.Claim):
		return a.checkClaim(o)
	case o.Is(kinds.Deployment), o.Is(kinds.StatefulSet), o.Is(kinds.DaemonSet):
		return cmp.Or(a.checkRollout(o), a.checkIdle(o))
	case o.Is(kinds.Job), o.Is(kinds.CronJob):
		return a.checkIdle(o)
	}
	return nil
}

// typed returns an object's spec and status in the Go type of its kind. It returns false if they do not fit that type.
func typed[T any](o *cluster.Object) (*T, bool) {
	var fields map[string]any
	if resource := o.Resource(); resource != nil {
		fields = resource.Fields
	} else if workload := o.Workload(); workload != nil {
		fields = workload.Fields
	}
	value := new(T)
	return value, runtime.DefaultUnstructuredConverter.FromUnstructured(fields, value) == nil
}

// wantAddOn is a part of the cluster that is known by the names of its workloads, such as a load balancer's controller.
type wantAddOn struct {
	title string
	// names matches "namespace/workload".
	names *lazy.Pattern
}

func (w wantAddOn) String() string { return w.title }

// Provider returns the unit of a matching workload that has pods, none of which is ready. It returns nil if there is
// none.
func (w wantAddOn) Provider(ix *cluster.Index, units *deploy.Set) *deploy.Unit {
	pods := list.Where(ix.Pods(), func(p *cluster.Pod) bool {
		return p.Living() && p.Ancestor(kinds.Job) == nil && w.names.MatchString(p.Namespace+"/"+p.WorkloadName())
	})
	for _, p := range pods {
		if !slices.ContainsFunc(pods, func(other *cluster.Pod) bool { return other.Top() == p.Top() && other.Fine() }) {
			return units.OwnerOf(p.Object)
		}
	}
	return nil
}
