package paste

import (
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/bundle"
)

// UnansweredWait is the detail of the gap for a wait whose target the text does not show afterwards.
const UnansweredWait = "a wait timed out, and nothing after it shows what it waited for"

// hindsight revises the records that are older than the result of a wait.
type hindsight struct {
	*findings
	// results holds the last wait for each object, and successes the last that was met.
	results, successes map[bundle.Ref]waitResult
	// namespaces has those in which the text shows each kind and name.
	namespaces map[bundle.Ref]map[string]bool
	// staleReads is, for each list, how many reads precede the last wait that outdated one of its rows.
	staleReads map[string]int
}

// applyWaitResults lets a wait overrule what the text showed before it. One that was met makes its object ready
// and voids what was said of its pods and dependents. One that timed out voids an earlier Ready.
func (f *findings) applyWaitResults() {
	if len(f.waits) == 0 {
		return
	}
	h := &hindsight{findings: f, staleReads: map[string]int{}}
	h.indexResults()
	gaps := h.unansweredWaits()
	h.reviseFluxObjects()
	h.reviseCoreObjects()
	h.dropOldEvents()
	for i := range f.Reads {
		if read := &f.Reads[i]; read.Outcome == bundle.OK && i < h.staleReads[read.What] {
			read.Outcome, read.Detail = bundle.CutOff, "a later wait outdated the table"
		}
	}
	f.Reads = append(f.Reads, gaps...)
}

func anyNamespace(ref bundle.Ref) bundle.Ref { return bundle.Ref{Kind: ref.Kind, Name: ref.Name} }

func listOf(kind string) string { return strings.ToLower(kind) + "s" }

// indexResults gives each result to the objects it can mean. kubectl prints no namespace,
// so of several namesakes none counts as met until there is a line for each.
func (h *hindsight) indexResults() {
	h.results, h.successes, h.namespaces = map[bundle.Ref]waitResult{}, map[bundle.Ref]waitResult{}, map[bundle.Ref]map[string]bool{}
	for ref := range records(h.evidence()) {
		if h.namespaces[anyNamespace(ref)] == nil {
			h.namespaces[anyNamespace(ref)] = map[string]bool{}
		}
		h.namespaces[anyNamespace(ref)][ref.Namespace] = true
	}
	type round struct {
		about bundle.Ref
		reads int
	}
	metLines := map[round]int{}
	for _, w := range h.waits {
		if namesakes := len(h.namespaces[w.about]); w.about.Namespace == "" && namesakes > 1 {
			if !w.met {
				continue
			}
			if metLines[round{w.about, w.reads}]++; metLines[round{w.about, w.reads}] < namesakes {
				continue
			}
		}
		refs := []bundle.Ref{w.about}
		if shown := h.namespaces[anyNamespace(w.about)]; shown[""] && len(shown) == 1 {
			refs = append(refs, anyNamespace(w.about))
		}
		for _, ref := range refs {
			if h.results[ref] = w; w.met {
				h.successes[ref] = w
			}
		}
	}
}

// after returns the result for an object, if it follows the last line that showed a record.
func (h *hindsight) after(record metav1.Object, results map[bundle.Ref]waitResult, ref bundle.Ref) (waitResult, bool) {
	w, ok := results[ref]
	if loose, found := results[anyNamespace(ref)]; found && (!ok || loose.line > w.line) {
		w, ok = loose, true
	}
	return w, ok && w.line >= h.lastSeen[record]
}

func (h *hindsight) outdate(kind string, w waitResult) {
	h.staleReads[listOf(kind)] = max(h.staleReads[listOf(kind)], w.reads)
}

// unansweredWaits returns the gap that keeps what is ready from vouching for what timed out.
func (h *hindsight) unansweredWaits() []bundle.Read {
	lastShown, lastOfAll := map[bundle.Ref]int{}, 0
	for ref, record := range records(h.evidence()) {
		line := h.lastSeen[record]
		lastShown[anyNamespace(ref)], lastOfAll = max(lastShown[anyNamespace(ref)], line), max(lastOfAll, line)
	}
	lastShown[bundle.Ref{}] = lastOfAll
	for _, w := range h.waits {
		about := anyNamespace(w.about)
		if about.Name == "" {
			about = bundle.Ref{}
		}
		if !w.met && lastShown[about] <= w.line && h.successes[w.about].line <= w.line {
			return []bundle.Read{{What: bundle.ReadSnapshot, Outcome: bundle.CutOff, Detail: UnansweredWait}}
		}
	}
	return nil
}

// generatedFrom has, for each kind, the names that it gives to its pods and replica sets.
var generatedFrom = map[string]*regexp.Regexp{
	"Deployment":  regexp.MustCompile(`^(.+?)-[bcdfghjklmnpqrstvwxz2456789]{5,10}(-[a-z0-9]{5})?$`),
	"StatefulSet": regexp.MustCompile(`^(.+)-\d+$`),
	"DaemonSet":   regexp.MustCompile(`^(.+)-[bcdfghjklmnpqrstvwxz2456789]{5}$`),
	"Job":         regexp.MustCompile(`^(.+)-[bcdfghjklmnpqrstvwxz2456789]{5}$`),
}

// ownerSucceeded finds a later success of the workload or release that an object is named after.
func (h *hindsight) ownerSucceeded(record metav1.Object, ref bundle.Ref) (waitResult, bool) {
	for kind, shape := range generatedFrom {
		if m := shape.FindStringSubmatch(ref.Name); m != nil && (ref.Kind == "Pod" || ref.Kind == "ReplicaSet") {
			if w, ok := h.after(record, h.successes, bundle.Ref{Kind: kind, Namespace: ref.Namespace, Name: m[1]}); ok {
				return w, true
			}
		}
	}
	for name := ref.Name; name != "" && len(name) <= 253; name = name[:max(strings.LastIndex(name, "-"), 0)] {
		release := bundle.Ref{Kind: "HelmRelease", Namespace: ref.Namespace, Name: name}
		// The longest name wins, as it does when analysis guesses the owner.
		if w, ok := h.after(record, h.successes, release); ok || h.namespaces[anyNamespace(release)][ref.Namespace] {
			return w, ok
		}
	}
	return waitResult{}, false
}

func (h *hindsight) reviseCoreObjects() {
	h.pods.all = slices.DeleteFunc(h.pods.all, func(pod *bundle.Pod) bool {
		if podIsFine(pod) {
			return false
		}
		if _, met := h.after(pod, h.successes, refOf(pod)); met {
			pod.Status = statusFromRow("Running", true, 0)
			return false
		}
		w, gone := h.ownerSucceeded(pod, refOf(pod))
		if gone {
			h.outdate("Pod", w)
		}
		return gone
	})
	h.workloads.all = slices.DeleteFunc(h.workloads.all, func(workload *bundle.Workload) bool {
		// Scripts also wait for a Job to fail.
		if w, met := h.after(workload, h.successes, refOf(workload)); met && (w.sure || !hasCondition(workload, "Failed")) {
			markFine(workload)
		}
		_, gone := h.ownerSucceeded(workload, refOf(workload))
		return gone && !workloadIsFine(workload)
	})
	for _, node := range h.Nodes {
		if _, met := h.after(node, h.successes, refOf(node)); met {
			node.Status.Conditions = []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}}
		}
	}
	for _, claim := range h.Claims {
		if _, met := h.after(claim, h.successes, refOf(claim)); met {
			claim.Status.Phase = corev1.ClaimBound
		}
	}
}

func markFine(w *bundle.Workload) {
	w.Status.NumberReady, w.Status.Conditions = w.Status.DesiredNumberScheduled, nil
	if w.Spec.Replicas != nil {
		w.Status.ReadyReplicas = *w.Spec.Replicas
	}
	if w.Kind == "Job" {
		setJobStatus(w, "Complete")
	}
}

// dropOldEvents drops those from which analysis would rebuild a state that a later success has ended.
func (h *hindsight) dropOldEvents() {
	h.Events = slices.DeleteFunc(h.Events, func(event *bundle.Event) bool {
		about := refOf(event)
		_, over := h.after(event, h.successes, about)
		if blamed, blames := blamedIn(event.Message, about); blames && !over {
			_, over = h.after(event, h.successes, blamed)
		}
		if !over && !isFluxKind(about.Kind) && about.Kind != "Node" {
			_, over = h.ownerSucceeded(event, about)
		}
		return over
	})
}
