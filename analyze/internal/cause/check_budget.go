package cause

import (
	"fmt"
	"slices"
	"strings"

	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/base/texts"
	"github.com/inquest/inquest/internal/kube/kinds"
)

var missesEviction = lazy.Regexp(`(?i)\bevict|\bdrain|disruption|\bpdb\b`)

// checkBudget finds a PodDisruptionBudget that allows no eviction. That is usually intended.
func (a *Attempt) checkBudget(o *cluster.Object) *Checked {
	budget, ok := typed[policyv1.PodDisruptionBudget](o)
	if !ok || budget.Status.DisruptionsAllowed > 0 {
		return nil
	}
	status, pods := budget.Status, a.coveredBy(o)
	f := &Finding{Cause: DisruptionBlocked, Culprit: Culprit{Key: o.Key}, Evidence: cited(a.ix.CiteNow(o, "disruptionsAllowed is 0"))}
	lead := "PodDisruptionBudget " + o.Name + " allows no eviction"
	unready := slices.IndexFunc(pods, (*cluster.Pod).Unready)
	switch allowed := o.Condition(policyv1.DisruptionAllowedCondition); {
	case allowed.Reason == policyv1.SyncFailedReason:
		f.Text, f.Next = lead+", because its controller cannot count its pods.", "use a whole number for minAvailable, or select only pods that have a controller"
		f.Evidence = cited(a.ix.CiteAt(o, allowed.LastTransitionTime.Time, allowed.Message))
	case status.ExpectedPods == 0 && o.Whole():
		return nil
	case status.ExpectedPods == 0:
		f.Text = lead + "." // a kubectl table has no counts of pods
	default:
		f.Text = fmt.Sprintf("%s: it needs %s, and has %d.", lead, texts.Counted(int(status.DesiredHealthy), "healthy pod"), status.CurrentHealthy)
		f.Next = "add a replica, or relax the budget's minAvailable or maxUnavailable"
		if status.ExpectedPods > status.DesiredHealthy && unready >= 0 {
			f.Text += " The pod " + pods[unready].Name + " is not ready."
			f.Next, f.Lacks = "find why that pod is not ready: "+pods[unready].Describe(), wantObject{pods[unready].Key}
		}
	}
	c := &Checked{Finding: f, Sign: Routine, Since: o.Meta.CreationTimestamp.Time, symptom: missesEviction}
	for _, p := range pods {
		c.aliases = append(c.aliases, p.Name)
	}
	return c
}

// coveredBy returns the running pods that a budget selects. A budget without a selector selects none.
func (a *Attempt) coveredBy(o *cluster.Object) []*cluster.Pod {
	budget, ok := typed[policyv1.PodDisruptionBudget](o)
	if !ok {
		return nil
	}
	selector, err := metav1.LabelSelectorAsSelector(budget.Spec.Selector)
	if err != nil {
		return nil
	}
	return list.Where(a.ix.Pods(), func(p *cluster.Pod) bool {
		isRunning := p.Living() && !p.Finished()
		return isRunning && p.Namespace == o.Namespace && selector.Matches(labels.Set(p.Meta.Labels))
	})
}

// blameBudget makes the PodDisruptionBudget that refused an eviction the culprit, since the API server's error does not
// name it. It picks the budget that covers the pod in the error, or else the only one that allows no eviction,
// preferably in the namespace.
func (f *Finding) blameBudget(ix *cluster.Index, err, namespace string) {
	a := &Attempt{ix: ix}
	budgets := ix.OfKind(kinds.DisruptionBudget)
	ofThePod := list.Where(budgets, func(o *cluster.Object) bool {
		return slices.ContainsFunc(a.coveredBy(o), func(p *cluster.Pod) bool {
			fitsNamespace := namespace == "" || p.Namespace == namespace || strings.Contains(err, p.Namespace)
			return fitsNamespace && strings.Contains(err, p.Name)
		})
	})
	if len(ofThePod) > 1 && ofThePod[0].Namespace == ofThePod[1].Namespace {
		f.Text += " Both " + ofThePod[0].Name + " and " + ofThePod[1].Name + " select the pod, and the API server evicts no pod that has two budgets."
		f.Culprit, f.Next = Culprit{Key: ofThePod[0].Key}, "change the selectors so that each pod has one budget"
		return
	}
	full := list.Where(budgets, func(o *cluster.Object) bool { return a.checkBudget(o) != nil })
	nearby := list.Where(full, func(o *cluster.Object) bool { return o.Namespace == namespace })
	for _, candidates := range [][]*cluster.Object{ofThePod, nearby, full} {
		if len(candidates) != 1 {
			continue
		}
		f.Culprit = Culprit{Key: candidates[0].Key}
		if c := a.checkBudget(candidates[0]); c != nil {
			f.Text, f.Next, f.Lacks, f.Evidence = f.Text+" "+c.Text, c.Next, c.Lacks, append(f.Evidence, c.Evidence...)
		}
		return
	}
}
