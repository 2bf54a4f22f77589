package health

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/analyze/internal/suite"
	"github.com/inquest/inquest/analyze/internal/trace"
	"github.com/inquest/inquest/analyze/internal/words"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// DoubtsAbout is like Doubts, but only for the object or namespaces that the user asked about. Doubts about the
// evidence as a whole are always included.
func DoubtsAbout(r *trace.Result, subject suite.Subject) []Doubt {
	doubts := list.Where(Doubts(r), func(d Doubt) bool {
		return subject.Covers(d.Key) || d.Key == cluster.Key{} && d.Code != NothingToJudge
	})
	if !slices.ContainsFunc(doubts, func(d Doubt) bool { return d.Key == subject.Object && d.Name != "" }) {
		doubts = append(ownDoubts(r, subject.Object), doubts...)
	}
	for _, namespace := range subject.Namespaces {
		doubts = append(doubts, namespaceDoubts(r, namespace)...)
	}
	return doubts
}

// ownDoubts returns the doubt about the object that is asked about, if there is one.
func ownDoubts(r *trace.Result, key cluster.Key) []Doubt {
	ix := r.Index
	o, title := ix.Living(key), key.Title()
	isNamedOnly := o == nil && (key.Name == "" || key.Is(kinds.Namespace))
	n := r.Node(key)
	isPlainRelease := n != nil && n.IsRelease() && n.Controller() == nil
	switch {
	case isNamedOnly, o == nil && isPlainRelease:
		return nil // a namespace is judged by its contents, and a plain Helm release has no object of its own
	case o == nil:
		return []Doubt{absence(ix, key)}
	case o.IsCustom() && (!o.HasStatus() || o.Fields().AwaitsReport()):
		return []Doubt{doubt(key, StatusUnknown, "nothing says whether "+title+" is ready", "No controller has reported on its present spec",
			"check that its kind has a status, and that its controller runs", ix.CiteNow(o, "it has no status for its present spec"))}
	case o.IsCustom() && !saysHowItIs(o):
		return []Doubt{doubt(key, StatusUnknown, "nothing says whether "+title+" is ready", "Its status has no condition or state that is known to mean ready",
			"add a health rule for its kind to .inquest.yaml", ix.CiteNow(o, "its status is not understood"))}
	case isScaledToZero(o):
		return []Doubt{doubt(key, NotReady, title+" is scaled to zero", "It wants no pod", "scale it up, if it is meant to run", ix.CiteNow(o, "no pod is wanted"))}
	}
	if why := ix.Quote(cmp.Or(Unready(r, key), unservedRoute(r, key), budgetShortfall(o), pressureOn(o))); why != "" {
		return []Doubt{notReady(key, words.Capitalized(why), ix.CiteNow(o, why))}
	}
	return nil
}

// saysHowItIs reports whether a custom resource's health can be read from its status, by convention or by a health rule.
func saysHowItIs(o *cluster.Object) bool {
	fields := o.Fields()
	hasKnownStatus := fields.SaysItWorks() || len(o.Conditions()) > 0 || o.IsTroubled()
	return fields.Health.Kind != "" || hasKnownStatus
}

// unservedRoute describes the first backend Service of an Ingress that cannot answer, or returns "". An Ingress gets
// an address even then, so its own status does not show this.
func unservedRoute(r *trace.Result, ingress cluster.Key) string {
	for _, service := range r.Index.RoutedTo(ingress) {
		if r.Index.Living(service) == nil && !r.Index.Lists(service) {
			return "it routes to " + service.Title() + ", which was not collected"
		}
		if why := Unready(r, service); why != "" {
			return "it routes to " + service.Title() + ", and " + why
		}
	}
	return ""
}

// budgetShortfall returns a clause if the object is a PodDisruptionBudget with too few healthy pods, and "" otherwise.
func budgetShortfall(o *cluster.Object) string {
	if !o.Is(kinds.DisruptionBudget) || o.Resource() == nil {
		return ""
	}
	count := func(field string) int {
		n, _ := strconv.Atoi(strings.Join(o.Fields().Texts("status."+field), "")) // a count that is left out is 0
		return n
	}
	if count("currentHealthy") >= count("desiredHealthy") {
		return ""
	}
	return "it has fewer healthy pods than it requires"
}

// pressureOn describes the condition, such as DiskPressure, that keeps new pods off a Ready node. It returns "" if
// there is none.
func pressureOn(o *cluster.Object) string {
	if o.Node() == nil {
		return ""
	}
	for _, c := range o.Node().Status.Conditions {
		isBad := strings.HasSuffix(string(c.Type), "Pressure") || c.Type == corev1.NodeNetworkUnavailable
		if isBad && c.Status == corev1.ConditionTrue {
			return "it reports " + string(c.Type)
		}
	}
	return ""
}

func isScaledToZero(o *cluster.Object) bool {
	workload := o.Workload()
	return workload != nil && workload.Spec.Replicas != nil && *workload.Spec.Replicas == 0
}

// absence says why an object that something names is not in the evidence.
func absence(ix *cluster.Index, key cluster.Key) Doubt {
	title := key.Title()
	if o := ix.Object(key); o != nil && o.Origin.Gone() {
		deleted := "deleted at " + o.Origin.Deleted.UTC().Format(time.TimeOnly)
		return doubt(key, StatusUnknown, title+" was "+deleted, "It was "+deleted, "look at an earlier time with `inquest serve --at`")
	}
	if ix.Lists(key) {
		return doubt(key, NotReady, title+" does not exist", "It does not exist, although other objects or events name it", "ask about its owner")
	}
	return doubt(key, NotCollected, title+" was not collected", "It was not collected, and is known only by name", "add the output of `"+key.Describe()+"`")
}

// namespaceDoubts returns a doubt if a namespace that was asked about was not collected, or has nothing to judge.
func namespaceDoubts(r *trace.Result, namespace string) []Doubt {
	key := cluster.KeyOf(kinds.Namespace, "", namespace)
	if chosen := suite.ChosenNamespaces(r.Index); len(chosen) > 0 && !slices.Contains(chosen, namespace) {
		return []Doubt{doubt(key, NotCollected, "the namespace "+namespace+" was not collected",
			"Pods were listed only in "+strings.Join(chosen, ", "), "collect again with -n "+words.ShellWord(namespace))}
	}
	runsIn := func(o *cluster.Object) bool {
		canBeJudged := o.Row().Is(kinds.Workload) || o.Row().Is(kinds.Release)
		return o.Living() && o.Namespace == namespace && canBeJudged
	}
	if !slices.ContainsFunc(r.Index.Objects(), runsIn) {
		return []Doubt{doubt(key, NothingToJudge, "there is no release or workload in the namespace "+namespace,
			"The evidence has no release or workload in it", "check that this is the right namespace")}
	}
	return nil
}
