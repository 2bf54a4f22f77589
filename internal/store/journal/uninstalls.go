package journal

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/tools"
	"github.com/inquest/inquest/internal/model/readname"
)

// This file finds the uninstalls that failed, which must not be passed over as a teardown.

// longestUninstall is how long a release may take to go. Flux and Helm give up after five minutes by default.
const longestUninstall = 5 * time.Minute

// failedUninstalls returns the objects that show, at the end of the recording, that an uninstall begun since start has
// failed. An uninstall that succeeded on a retry leaves no such object.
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
	case h.what == readname.HelmStorage:
		return r.lost == nil && tools.AssessRevision(revisionAfter(h.states).Status).UninstallFailed
	case h.isReconciled() && h.removal() != nil:
		isStuck := r.lastContact().Time.Sub(h.removal().Time) > longestUninstall
		return isStuck || slices.ContainsFunc(h.states, h.reportsFailedRemoval)
	}
	return false
}

func (h *history) reportsFailedRemoval(state *entry) bool {
	return state.Leaving && h.assess(state.Object).UninstallFailed
}

// isFailedDeleteHook reports whether a Job is a failed delete hook: Helm's pre-delete or post-delete, or Argo CD's
// PostDelete.
func isFailedDeleteHook(job *history) bool {
	annotations := outlineOf(job.states[0]).Metadata.Annotations
	phases := strings.ToLower(tools.HookPhases(annotations))
	return strings.Contains(phases, "delete") && hasJobFailed(job)
}

// hadFailureBefore reports whether some release was already in trouble at cut.
func (r *recorded) hadFailureBefore(cut *entry) bool {
	newest := map[objectID]bundle.Revision{}
	for _, h := range r.histories {
		states := h.statesBefore(cut, false)
		if len(states) == 0 || !h.goneAt(cut).IsZero() {
			continue
		}
		if h.isReconciled() && h.assess(fold(states)).Troubled {
			return true
		}
		if h.what == readname.HelmStorage {
			revision := revisionAfter(states)
			if id := releaseID(h.namespace, revision.Name); revision.Version > newest[id].Version {
				newest[id] = revision
			}
		}
	}
	for _, revision := range newest {
		if tools.AssessRevision(revision.Status).Troubled {
			return true
		}
	}
	return false
}

func hasJobFailed(job *history) bool {
	var object struct {
		Status struct{ Conditions []metav1.Condition }
	}
	_ = json.Unmarshal(fold(job.states), &object) // a field of another type shows no failure
	return slices.ContainsFunc(object.Status.Conditions, func(c metav1.Condition) bool {
		return c.Type == "Failed" && c.Status == metav1.ConditionTrue
	})
}

func revisionAfter(states []*entry) (revision bundle.Revision) {
	_ = json.Unmarshal(fold(states), &revision) // damage is reported when the revision is loaded
	return revision
}

// uninstallGaps names the failed uninstalls of a teardown, which a verdict on the moment before it cannot show.
func (r *recorded) uninstallGaps(start *entry) (reads []bundle.Read) {
	for _, h := range r.failedUninstalls(start) {
		reads = append(reads, bundle.Read{
			What: readname.Uninstall, Namespace: h.namespace, Name: h.name, Outcome: bundle.CutOff,
			Detail: "an uninstall failed or did not finish, after the moment that is judged here",
		})
	}
	return reads
}
