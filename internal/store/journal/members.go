package journal

import (
	"cmp"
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

// This file works out when each release and bare workload was created, worked on and removed. teardown.go uses that to
// recognise a test's clean-up.

// member is a release or a bare workload: something that a test installs and a teardown removes.
// An object that is deleted and created again under the same name is still one member.
type member struct {
	created *entry
	// own is set if the test created it, that is, if it was not in the first list of its kind.
	own bool
	// removal is the entry at which its final deletion, or that of its namespace, began. It is nil if it stays.
	// gone is when that deletion finished, or when it began if it never finished.
	removal *entry
	gone    time.Time
	// work holds the signs of a test in progress: a new spec, a new revision, the first failure.
	work   []*entry
	failed bool
	// namespaces are the one that holds the member, and those that it installs into.
	namespaces []string
}

// outline holds the few fields of an object or a Helm revision that are needed to recognise a teardown.
type outline struct {
	Kind     string
	Metadata metav1.ObjectMeta
	// Name and Namespace are those of a revision's release.
	Name, Namespace string
}

func outlineOf(state *entry) (o outline) {
	_ = json.Unmarshal(state.Object, &o)
	return o
}

// maxReleasePrefix is how much of a long release name Flux keeps before it adds a hash.
const maxReleasePrefix = 40

func releaseID(storageNamespace, name string) objectID {
	return objectID{readname.HelmStorage, storageNamespace, name[:min(len(name), maxReleasePrefix)]}
}

// target returns where a release installs, as it was first seen. It is zero if its deployer does not say.
func (h *history) target() tools.Target {
	kind := h.kind().Described()
	if kind == nil || kind.Target == nil {
		return tools.Target{}
	}
	return kind.Target(h.namespace, h.name, h.states[0].Object)
}

// managedReleases returns the Helm releases that a controller manages. Flux uninstalls one to retry a failed install,
// so the deletion of its revisions is no sign of a teardown.
func (r *recorded) managedReleases() map[objectID]bool {
	managed := map[objectID]bool{}
	for _, h := range r.histories {
		if target := h.target(); target.HelmRelease != "" {
			managed[releaseID(target.HelmNamespace, target.HelmRelease)] = true
		}
	}
	return managed
}

// members returns the releases of every deployer and, separately, the workloads and pods that nothing else manages.
func (r *recorded) members() (releases, workloads []*member) {
	managed, listed, doomed := r.managedReleases(), r.firstListed(), r.doomedNamespaces()
	byID, lives := map[objectID]*member{}, map[*member][]*history{}
	for _, h := range r.histories {
		if !h.kind().Is(kinds.Release) && !h.kind().Is(kinds.Workload) {
			continue
		}
		id, list, o := h.objectID, &releases, outlineOf(h.states[0])
		switch {
		case h.what == readname.HelmStorage:
			if managed[releaseID(h.namespace, o.Name)] {
				continue
			}
			id.name = o.Name
		case h.kind().Is(kinds.Workload):
			if isManaged(o.Metadata) {
				continue
			}
			list = &workloads
		}
		m := byID[id]
		if m == nil {
			m = &member{
				created: h.states[0], own: listed[h.what] != 0 && listed[h.what] < h.states[0].line,
				namespaces: []string{h.namespace, h.target().Namespace, o.Namespace},
			}
			byID[id], *list = m, append(*list, m)
		}
		m.noteWork(h)
		lives[m] = append(lives[m], h)
	}
	for m, histories := range lives {
		m.noteRemoval(histories)
		for _, namespace := range m.namespaces {
			if e := doomed[namespace]; m.goesWith(e) {
				m.removal = e
				m.gone = slices.MaxFunc([]time.Time{m.gone, e.Time}, time.Time.Compare)
			}
		}
	}
	return releases, workloads
}

// sameStep allows for watch events arriving out of order. After `kubectl delete namespace`, a member's deletion can be
// recorded up to this long before that of its namespace.
const sameStep = time.Second

// goesWith reports whether the member was removed by the deletion of a namespace. removal is the start of that
// deletion, or nil.
func (m *member) goesWith(removal *entry) bool {
	if removal == nil || removal.line <= m.created.line {
		return false
	}
	return m.removal == nil || removal.Time.Sub(m.removal.Time) < sameStep
}

func isManaged(meta metav1.ObjectMeta) bool {
	return len(meta.OwnerReferences) > 0 || tools.IsDeployed(meta.Labels, meta.Annotations)
}

// firstListed returns the line at which each kind was first found to be in sync, or not to exist.
func (r *recorded) firstListed() map[string]int {
	listed := map[string]int{}
	for _, e := range r.entries {
		for _, read := range e.Reads {
			if listed[read.What] == 0 && (read.Outcome == bundle.OK || read.Outcome == bundle.NotServed) {
				listed[read.What] = e.line
			}
		}
	}
	return listed
}

// doomedNamespaces returns, for each namespace, the entry at which its deletion began, or nil.
func (r *recorded) doomedNamespaces() map[string]*entry {
	doomed := map[string]*entry{}
	for _, h := range r.histories {
		if h.kind() == kinds.Namespace {
			doomed[h.name] = h.removal()
		}
	}
	return doomed
}

// removal returns the entry at which the object's deletion began. It is nil if the object was not deleted,
// or was already being deleted when it was first seen.
func (h *history) removal() *entry {
	switch i := slices.IndexFunc(h.states, func(state *entry) bool { return state.Leaving }); {
	case i == 0:
		return nil
	case i > 0:
		return h.states[i]
	default:
		return h.deleted
	}
}

// noteRemoval sets removal and gone from the last object that had the member's name. The deletion of an earlier
// one means only that it was replaced, or that Helm pruned its history.
func (m *member) noteRemoval(lives []*history) {
	last := lives[len(lives)-1]
	if last.what == readname.HelmStorage {
		// helm uninstall marks only the newest revision, and then deletes them all. The newest may not be last in a
		// list, so check every one.
		for _, h := range lives {
			if removal := h.removal(); removal != nil && removal.Leaving && removal.line > last.states[0].line {
				m.removal, m.gone = removal, cmp.Or(h.deleted, removal).Time
				return
			}
		}
		if slices.ContainsFunc(lives, func(h *history) bool { return h.deleted == nil }) {
			return
		}
	}
	m.removal = last.removal()
	if m.removal != nil {
		m.gone = cmp.Or(last.deleted, m.removal).Time
	}
}

func (m *member) noteWork(h *history) {
	if h.what == readname.HelmStorage {
		m.work = append(m.work, h.states[0])
		return
	}
	if h.keepsAttempts() {
		m.noteAttempts(h)
		return
	}
	for _, state := range h.states[1:] {
		if state.Leaving {
			return
		}
		fails := !m.failed && h.showsFailure(state)
		m.failed = m.failed || fails
		if fails || outlineOf(state).Metadata.Generation != 0 {
			m.work = append(m.work, state)
		}
	}
}

// showsFailure reports whether one entry of a release or a workload reports a failure, such as Ready=False with the reason PodFailed.
func (h *history) showsFailure(state *entry) bool {
	if h.isReconciled() {
		return h.assess(state.Object).FailedAttempt != ""
	}
	conditions, _ := conditionsIn(state)
	return slices.ContainsFunc(conditions, func(c metav1.Condition) bool {
		return c.Type == "Ready" && c.Status == metav1.ConditionFalse && strings.HasSuffix(c.Reason, "Failed")
	})
}

// noteAttempts is noteWork for a release whose retries overwrite its status. Its generation may rise with every write
// of the status, so it looks for a changed spec instead.
func (m *member) noteAttempts(h *history) {
	for i, health := range h.attemptsAfter(h.states) {
		state := h.states[i]
		if state.Leaving {
			return
		}
		var patch struct{ Spec json.RawMessage }
		_ = json.Unmarshal(state.Object, &patch)
		fails := !m.failed && health.FailedAttempt != ""
		m.failed = m.failed || fails
		if i > 0 && (fails || patch.Spec != nil) {
			m.work = append(m.work, state)
		}
	}
}
