package journal

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// This file finds the uninstalls that failed, which must not be passed over as a teardown.

// longestUninstall is how long a release may take to go. Flux and Helm give up after five minutes by default.
const longestUninstall = 5 * time.Minute

// failedUninstalls returns what shows, at the end of the recording, that an uninstall begun since start has failed.
// An uninstall that succeeded on a retry has left nothing.
func (r *recorded) failedUninstalls(start *entry) (failed []*history) {
	for _, h := range r.histories {
		last := h.states[len(h.states)-1]
		if h.deleted == nil && last.line >= start.line && r.showsFailedUninstall(h) {
			failed = append(failed, h)
		}
	}
	return failed
}

func (r *recorded) showsFailedUninstall(h *history) bool {
	switch {
	case h.kind() == kinds.Job:
		return isFailedDeleteHook(h)
	case h.what == bundle.ReadHelmStorage:
		// Helm stores no error: after a failed pre-delete hook, the revision just stays "uninstalling".
		return r.lost == nil && revisionAfter(h.states).Status == "uninstalling"
	case h.isReconciled() && h.removal() != nil:
		isStuck := r.lastContact().Time.Sub(h.removal().Time) > longestUninstall
		return isStuck || slices.ContainsFunc(h.states, reportsFailedRemoval)
	}
	return false
}

// reportsFailedRemoval knows the words of a HelmRelease, a Kustomization and an Argo CD Application.
func reportsFailedRemoval(state *entry) bool {
	conditions, _ := conditionsIn(state)
	return state.Leaving && slices.ContainsFunc(conditions, func(c metav1.Condition) bool {
		return c.Reason == "UninstallFailed" || c.Reason == "PruneFailed" || c.Type == "DeletionError"
	})
}

// isFailedDeleteHook reports whether a Job has failed that Helm ran as pre-delete or post-delete, or Argo CD as PostDelete.
func isFailedDeleteHook(job *history) bool {
	annotations := outlineOf(job.states[0]).Metadata.Annotations
	phases := strings.ToLower(annotations["helm.sh/hook"] + annotations["argocd.argoproj.io/hook"])
	return strings.Contains(phases, "delete") && statusAfter(job.states).has("Failed", metav1.ConditionTrue)
}

// hadFailureBefore reports whether some release was already in trouble at a place.
func (r *recorded) hadFailureBefore(cut *entry) bool {
	newest := map[objectID]bundle.Revision{}
	for _, h := range r.histories {
		states := h.statesBefore(cut, false)
		if len(states) == 0 || !h.goneAt(cut).IsZero() {
			continue
		}
		if h.isReconciled() && statusAfter(states).isUnready() {
			return true
		}
		if h.what == bundle.ReadHelmStorage {
			revision := revisionAfter(states)
			if id := releaseID(h.namespace, revision.Name); revision.Version > newest[id].Version {
				newest[id] = revision
			}
		}
	}
	for _, revision := range newest {
		if revision.Status == "failed" || strings.HasPrefix(revision.Status, "pending-") {
			return true
		}
	}
	return false
}

// briefStatus is the part of a status that says whether a release or a Job is well.
type briefStatus struct {
	Conditions []metav1.Condition
	// Health and OperationState are Argo CD's.
	Health         struct{ Status string }
	OperationState struct{ Phase string }
}

func statusAfter(states []*entry) briefStatus {
	var object struct{ Status briefStatus }
	_ = json.Unmarshal(fold(states), &object) // a field of another type tells of no failure
	return object.Status
}

func revisionAfter(states []*entry) (revision bundle.Revision) {
	_ = json.Unmarshal(fold(states), &revision) // damage is reported when the revision is loaded
	return revision
}

func (s briefStatus) has(conditionType string, status metav1.ConditionStatus) bool {
	return slices.ContainsFunc(s.Conditions, func(c metav1.Condition) bool { return c.Type == conditionType && c.Status == status })
}

func (s briefStatus) isUnready() bool {
	fluxIsUnready := s.has("Ready", metav1.ConditionFalse) || s.has("Ready", metav1.ConditionUnknown)
	hasArgoError := slices.ContainsFunc(s.Conditions, func(c metav1.Condition) bool { return strings.HasSuffix(c.Type, "Error") })
	argoIsUnready := slices.Contains([]string{"Degraded", "Progressing", "Missing"}, s.Health.Status) ||
		slices.Contains([]string{"Failed", "Error", "Running"}, s.OperationState.Phase)
	return fluxIsUnready || hasArgoError || argoIsUnready
}

// uninstallGaps names the failed uninstalls of a teardown, which a verdict on the moment before it cannot show.
func (r *recorded) uninstallGaps(start *entry) (reads []bundle.Read) {
	for _, h := range r.failedUninstalls(start) {
		reads = append(reads, bundle.Read{
			What: bundle.ReadUninstall, Namespace: h.namespace, Name: h.name, Outcome: bundle.CutOff,
			Detail: "an uninstall failed or did not finish, after the moment that is judged here",
		})
	}
	return reads
}
