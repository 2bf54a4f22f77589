package analyze

import (
	"cmp"
	"slices"
	"time"

	apimeta "k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/message"
)

// state is what a unit's own record says, before the graph or its pods are consulted.
type state int

const (
	stateReady state = iota
	// stateWaiting is held back by a dependency.
	stateWaiting
	// stateWorking is installing, queued or catching up.
	stateWorking
	stateFailed
	// stateUnseen is known only because another unit says it is not ready.
	stateUnseen
	// stateAssumed is known only from the marks on its objects, and is judged by them.
	stateAssumed
)

// unit is a node of the graph: a HelmRelease, a Kustomization or a plain Helm release, and
// where there is none of those a workload or a pod. A dead node or controller joins as one too.
type unit struct {
	ref    Ref
	origin bundle.Origin
	state  state
	// release is the namespace and name under which Helm knows the unit.
	release     Ref
	helmRelease *bundle.HelmRelease
	conditions  []metav1.Condition
	created     time.Time
	timeout     time.Duration
	suspended   bool
	deleting    bool
	// stale is set when the status describes an older spec.
	stale bool
	// remote is set when the unit deploys to another cluster.
	remote bool
	// waitsForObjects is false if Ready says nothing about the unit's workloads.
	waitsForObjects bool
	dependsOn       []Ref
	healthChecks    []Ref
	source          Ref

	inventory  []Ref
	hasListing bool
	revisions  []*bundle.Revision
	events     []*event
	changes    []bundle.ConditionChange
	objects    []*object
	pods       []*pod

	// failures are those since the last success, oldest first; recovered are those before it.
	failures, recovered []*failure
	scene               *scene
	diagnosis           *diagnosis

	waitsOn, awaitedBy []*edge
	missing            []Ref
	cycle              []*unit
	readyButForNode    bool
	isRoot             bool
	blockedBy          []*unit
}

func (q *inquiry) addUnit(u *unit) *unit {
	u.events = q.eventsOf(u.ref)
	q.units = append(q.units, u)
	q.unitByRef[u.ref] = u
	if u.release.Name != "" && !u.remote {
		q.byRelease[u.release] = u
	}
	return u
}

func (q *inquiry) sortUnits() {
	slices.SortFunc(q.units, func(a, b *unit) int { return compareRefs(a.ref, b.ref) })
}

func (u *unit) isFlux() bool    { return u.ref.Kind == "HelmRelease" || u.ref.Kind == "Kustomization" }
func (u *unit) isRelease() bool { return u.isFlux() || u.ref.Kind == "Release" }

// settled reports whether nothing can be waiting on the unit.
func (u *unit) settled() bool { return u.state == stateReady || u.state == stateAssumed }

// condition returns the condition of a type, or an empty one.
func (u *unit) condition(kind string) metav1.Condition {
	if condition := apimeta.FindStatusCondition(u.conditions, kind); condition != nil {
		return *condition
	}
	return metav1.Condition{}
}

// running returns the action in flight and when it began.
func (u *unit) running() (action string, since time.Time, ok bool) {
	if ready := u.condition("Ready"); ready.Status == metav1.ConditionUnknown {
		for _, condition := range []metav1.Condition{ready, u.condition("Reconciling")} {
			if action, _, ok := message.RunningAction(condition.Message); ok {
				return action, condition.LastTransitionTime.Time, true
			}
		}
	}
	if revision := u.lastRevision(); revision != nil && len(u.conditions) == 0 {
		if action, pending := pendingAction(revision); pending {
			return action, revision.Started, true
		}
	}
	return "", time.Time{}, false
}

func (u *unit) lastRevision() *bundle.Revision {
	if len(u.revisions) == 0 {
		return nil
	}
	return u.revisions[len(u.revisions)-1]
}

// revisionStarts returns when each revision began, by Helm's storage and by the HelmRelease's history, in no order.
func (u *unit) revisionStarts() (starts []time.Time) {
	for _, revision := range u.revisions {
		starts = append(starts, revision.Started)
	}
	if hr := u.helmRelease; hr != nil {
		for _, snapshot := range hr.Status.History {
			if snapshot != nil {
				starts = append(starts, snapshot.LastDeployed.Time)
			}
		}
	}
	return starts
}

// locate fills in the namespace of an object that a chart or a message left out.
func (u *unit) locate(ref Ref) Ref {
	switch ref.Kind {
	case "CustomResourceDefinition", "ValidatingWebhookConfiguration", "MutatingWebhookConfiguration", "APIService", "Namespace":
		ref.Namespace = ""
	default:
		ref.Namespace = cmp.Or(ref.Namespace, u.release.Namespace, u.ref.Namespace)
	}
	return ref
}

// namedIn returns the objects that a failure message says the unit was waiting for.
func (u *unit) namedIn(text string) []Ref {
	var refs []Ref
	for _, named := range message.WaitingFor(text) {
		refs = append(refs, u.locate(Ref(named)))
	}
	return refs
}

// waiter names who waits for the unit's objects, for use in a sentence.
func (u *unit) waiter() string {
	if u.ref.Kind == "Kustomization" {
		return "Flux"
	}
	return "Helm"
}
