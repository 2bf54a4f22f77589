package cause

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/internal/base/lazy"
)

// NoAddress is a LoadBalancer Service, an Ingress or a Gateway that has not been given an address.
var NoAddress = &Cause{
	Code: "no-address", Family: "Network", Stage: Running, Identity: ByCulprit,
	Meaning: "A LoadBalancer Service, an Ingress or a Gateway has no address.",
	Next:    "install a load balancer, such as MetalLB or cloud-provider-kind, or use another Service type",
}

var (
	// missesAddress matches a test that waited for an address, or went on without one, as in "curl: (3) No host part".
	missesAddress = lazy.Regexp(`(?i)load.?balancer|external.?ip|<pending>|\bLB\b|\b(no|an|its|empty|for) (\w+ )?(address|ip|hostname)\b|` +
		`no host (part|in)|https?://(/|:\d|"|$)|dial tcp :\d`)

	loadBalancerController = wantAddOn{
		"a load balancer's controller",
		lazy.Regexp(`metallb.*controller$|cloud-controller-manager|/kube-vip|load-balancer-controller$|/cloud-provider-`),
	}
)

// checkLoadBalancer explains a LoadBalancer Service that has no address. That is only a suspicion, unless a controller
// has refused it, or something has long been waiting for the address.
func (a *Attempt) checkLoadBalancer(o *cluster.Object) *Checked {
	if !o.AwaitsAddress() {
		return nil
	}
	service := o.Service()
	lead := "The LoadBalancer Service " + o.Name + " has no address"
	c := &Checked{
		Finding: &Finding{
			Cause: NoAddress, Text: lead + ".", Culprit: a.blame(o), Lacks: loadBalancerController,
			Evidence: cited(a.ix.CiteNow(o, "the external address is pending")),
		},
		Sign: Suspicion, Since: o.Meta.CreationTimestamp.Time, symptom: missesAddress,
	}
	// Cilium reports in a condition that it has no address to give. Cloud providers and MetalLB send events.
	unmet := slices.IndexFunc(service.Status.Conditions, func(c metav1.Condition) bool { return c.Status == metav1.ConditionFalse && c.Message != "" })
	events := a.ix.Events(o.Key)
	switch failure := a.ix.LastFailure(o); {
	case failure != nil:
		c.refusedByController(lead, a.ix.CiteEvent(failure))
	case unmet >= 0:
		condition := service.Status.Conditions[unmet]
		c.refusedByController(lead, a.ix.CiteAt(o, condition.LastTransitionTime.Time, condition.Message))
	case a.hasEnsuredFor(events, severalTries, longestProvisioning):
		c.refusedByController(lead, a.ix.CiteEvent(cluster.Newest(events)))
		c.Text, c.Next = lead+": the cloud provider keeps trying to make it.", "read the log of the cloud controller manager"
	case len(cluster.WithReason(events, "EnsuringLoadBalancer")) > 0:
		c.Text, c.Next = lead+": the cloud provider has not finished making it.", "wait longer, or read the log of the cloud controller manager"
		c.Evidence = append(c.Evidence, a.ix.CiteEvent(cluster.Newest(events)))
		if a.hasEnsuredFor(events, 1, 2*longestProvisioning) {
			c.Sign, c.Next = Fault, "read the log of the cloud controller manager"
		}
	case service.Spec.LoadBalancerClass != nil:
		c.Text = lead + ". It asks for the load balancer class " + a.ix.Quote(*service.Spec.LoadBalancerClass) + "."
		c.Next = "check that a controller serves that class, or remove loadBalancerClass"
	}
	// A pending address is a fault once it is overdue and something is held up by it.
	if c.Sign < Fault && a.isOverdue(o) {
		if waits := a.whoAwaitsAddress(o); len(waits) > 0 {
			c.Sign, c.Evidence = Fault, append(c.Evidence, waits...)
		}
	}
	return c
}

// severalTries shows a failure even if the Warning event was not kept, as the service controller starts again after each error.
const severalTries = 3

// hasEnsuredFor reports whether the cloud's service controller has been creating a load balancer for some time, in at
// least so many tries, and has never finished.
func (a *Attempt) hasEnsuredFor(events []*cluster.Event, tries int, long time.Duration) bool {
	isOverdue := func(e *cluster.Event) bool { return e.Times >= tries && a.ix.Now().Sub(e.Began()) >= long }
	return len(cluster.WithReason(events, "EnsuredLoadBalancer")) == 0 &&
		slices.ContainsFunc(cluster.WithReason(events, "EnsuringLoadBalancer"), isOverdue)
}

// checkUnseenLoadBalancer checks a Service that is known only from events. It goes by the latest event of the cloud's
// service controller.
func (a *Attempt) checkUnseenLoadBalancer(o *cluster.Object) *Checked {
	events := cluster.WithReason(a.ix.Events(o.Key), "SyncLoadBalancerFailed", "EnsuredLoadBalancer", "DeletingLoadBalancer", "DeletedLoadBalancer")
	if len(events) == 0 || a.ix.Lists(o.Key) {
		return nil
	}
	last := cluster.Newest(events)
	if last.Type != corev1.EventTypeWarning || a.ix.Now().Sub(last.Last) > cluster.LongestRetry {
		return nil
	}
	c := &Checked{Finding: &Finding{Cause: NoAddress, Culprit: a.blame(o)}, Since: last.Began(), symptom: missesAddress}
	c.refusedByController("The LoadBalancer Service "+o.Name+" has no address", a.ix.CiteEvent(last))
	return c
}

// refusedByController turns a missing address into a fault, with the error that the object's controller reports.
func (c *Checked) refusedByController(lead string, err cluster.Citation) {
	c.Sign, c.Text, c.Lacks = Fault, lead+", because its controller fails to give it one.", nil
	c.Evidence, c.Next = cited(err), "fix the error that the controller reports"
}
