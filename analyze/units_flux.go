package analyze

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	"github.com/fluxcd/pkg/apis/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/message"
)

func (q *inquiry) addFluxUnits() {
	for _, release := range q.HelmReleases {
		ref := refOf("HelmRelease", &release.ObjectMeta)
		if q.objects[ref].meta == &release.ObjectMeta && !release.Origin.Gone() && q.unitByRef[ref] == nil {
			q.addUnit(helmReleaseUnit(release))
		}
	}
	for ref, resource := range q.resources {
		if ref.Kind == "Kustomization" {
			q.addUnit(kustomizationUnit(resource))
		}
	}
	q.addUncapturedUnits()
	q.sortUnits()
	for _, change := range q.ConditionChanges {
		if u := q.unitByRef[change.Object]; u != nil {
			u.changes = append(u.changes, change)
		}
	}
	for _, u := range q.units {
		slices.SortStableFunc(u.changes, func(a, b bundle.ConditionChange) int {
			return cmp.Or(a.Origin.Seen.Compare(b.Origin.Seen), strings.Compare(a.Condition.Type, b.Condition.Type))
		})
		if u.state != stateAssumed {
			q.readState(u)
		}
	}
	// Two HelmReleases can claim one Helm release; the sorted order decides, not the input's.
	for _, u := range q.units {
		if u.release.Name != "" && !u.remote {
			q.byRelease[u.release] = u
		}
	}
}

func helmReleaseUnit(hr *bundle.HelmRelease) *unit {
	u := &unit{
		ref:             refOf("HelmRelease", &hr.ObjectMeta),
		origin:          hr.Origin,
		helmRelease:     hr,
		release:         Ref{Kind: "Release", Namespace: hr.GetReleaseNamespace(), Name: shortReleaseName(hr.GetReleaseName())},
		conditions:      hr.Status.Conditions,
		created:         hr.CreationTimestamp.Time,
		suspended:       hr.Spec.Suspend,
		deleting:        hr.DeletionTimestamp != nil,
		stale:           hr.Generation != 0 && hr.Status.ObservedGeneration != 0 && hr.Generation != hr.Status.ObservedGeneration,
		remote:          hr.Spec.KubeConfig != nil,
		waitsForObjects: !hr.GetInstall().DisableWait,
		inventory:       inventoryRefs(hr.Status.Inventory),
		source:          chartSource(hr),
	}
	for _, dependency := range hr.Spec.DependsOn {
		u.dependsOn = append(u.dependsOn, Ref{Kind: "HelmRelease", Namespace: cmp.Or(dependency.Namespace, hr.Namespace), Name: dependency.Name})
	}
	if !hr.Origin.Partial || hr.Spec.Timeout != nil {
		u.timeout = hr.GetInstall().GetTimeout(hr.GetTimeout()).Duration
		if hr.Status.LastAttemptedReleaseAction == helmv2.ReleaseActionUpgrade {
			u.timeout = hr.GetUpgrade().GetTimeout(hr.GetTimeout()).Duration
			u.waitsForObjects = !hr.GetUpgrade().DisableWait
		}
	}
	return u
}

// shortReleaseName shortens a name as helm-controller does to fit Helm's limit.
func shortReleaseName(name string) string {
	if len(name) <= 53 {
		return name
	}
	return fmt.Sprintf("%s-%x", name[:40], sha256.Sum256([]byte(name)))[:53]
}

func chartSource(hr *bundle.HelmRelease) Ref {
	switch {
	case hr.Spec.ChartRef != nil:
		return Ref{Kind: hr.Spec.ChartRef.Kind, Namespace: cmp.Or(hr.Spec.ChartRef.Namespace, hr.Namespace), Name: hr.Spec.ChartRef.Name}
	case hr.Spec.Chart != nil:
		return Ref{Kind: "HelmChart", Namespace: cmp.Or(hr.Spec.Chart.Spec.SourceRef.Namespace, hr.Namespace), Name: hr.GetHelmChartName()}
	}
	return Ref{}
}

func kustomizationUnit(ks *bundle.Resource) *unit {
	inNamespace := func(ref Ref) Ref {
		ref.Namespace = cmp.Or(ref.Namespace, ks.Namespace)
		return ref
	}
	u := &unit{
		ref:             refOf("Kustomization", &ks.ObjectMeta),
		origin:          ks.Origin,
		conditions:      ks.Status.Conditions,
		created:         ks.CreationTimestamp.Time,
		suspended:       ks.Spec.Suspend,
		deleting:        ks.DeletionTimestamp != nil,
		stale:           ks.Generation != 0 && ks.Status.ObservedGeneration != 0 && ks.Generation != ks.Status.ObservedGeneration,
		remote:          ks.Spec.KubeConfig != nil,
		waitsForObjects: ks.Spec.Wait,
		inventory:       inventoryRefs(ks.Status.Inventory),
		source:          inNamespace(ks.Spec.SourceRef),
	}
	if ks.Spec.Timeout != nil {
		u.timeout = ks.Spec.Timeout.Duration
	}
	for _, dependency := range ks.Spec.DependsOn {
		dependency.Kind = "Kustomization"
		u.dependsOn = append(u.dependsOn, inNamespace(dependency))
	}
	for _, check := range ks.Spec.HealthChecks {
		u.healthChecks = append(u.healthChecks, inNamespace(check))
	}
	return u
}

// inventoryRefs reads ids of the form namespace_name_group_Kind, where only the name can hold "_".
func inventoryRefs(inventory *helmv2.ResourceInventory) []Ref {
	if inventory == nil {
		return nil
	}
	var refs []Ref
	for _, entry := range inventory.Entries {
		if parts := strings.Split(entry.ID, "_"); len(parts) >= 4 {
			refs = append(refs, Ref{Kind: parts[len(parts)-1], Namespace: parts[0], Name: strings.Join(parts[1:len(parts)-2], "_")})
		}
	}
	return refs
}

func plural(kind string) string { return strings.ToLower(kind) + "s" }

// addUncapturedUnits adds the Flux objects that were not captured but left events or labels behind.
func (q *inquiry) addUncapturedUnits() {
	absent := func(ref Ref) bool {
		o := q.objects[ref]
		return q.unitByRef[ref] == nil && (o == nil || !o.origin.Gone()) && !q.complete(plural(ref.Kind), ref.Namespace)
	}
	for _, ref := range sortedRefs(q.events) {
		if (ref.Kind == "HelmRelease" || ref.Kind == "Kustomization") && absent(ref) {
			u := &unit{ref: ref, origin: q.events[ref][0].Origin, state: stateAssumed, waitsForObjects: true}
			u.origin.Partial = true
			if ref.Kind == "HelmRelease" {
				u.release = Ref{Kind: "Release", Namespace: ref.Namespace, Name: ref.Name}
			}
			if q.addUnit(u); readyFromEvents(u) {
				u.state = stateWorking
			}
		}
	}
	for _, ref := range sortedRefs(q.objects) {
		if o := q.objects[ref]; o.meta != nil && o.meta.Labels[fluxNameLabel] != "" {
			owner := Ref{Kind: "HelmRelease", Namespace: o.meta.Labels[fluxNamespaceLabel], Name: o.meta.Labels[fluxNameLabel]}
			if u := q.unitByRef[owner]; u != nil && u.helmRelease == nil && u.saysItWaits() && !o.meta.CreationTimestamp.Before(&u.conditions[0].LastTransitionTime) {
				u.conditions, u.state = nil, stateAssumed // it got past its dependencies, and the event that said so was dropped
			}
			if absent(owner) {
				q.addUnit(&unit{ref: owner, origin: bundle.Origin{Source: o.origin.Source, Partial: true}, state: stateAssumed, release: helmMark(o)})
			}
		}
	}
}

func (u *unit) saysItWaits() bool {
	return conditionReason(u.condition("Ready")) == meta.DependencyNotReadyReason
}

// readyFromEvents gives a unit with no conditions the Ready condition that its latest event implies.
func readyFromEvents(u *unit) bool {
	var newest *event
	var ready metav1.Condition
	for _, e := range u.events {
		reason := eventReason(e)
		status := metav1.ConditionFalse
		switch {
		case isSuccess(reason):
			status = metav1.ConditionTrue
		case reason == meta.ProgressingReason:
			status = metav1.ConditionUnknown
		case reason != meta.DependencyNotReadyReason && !isFailureEvent(e):
			continue
		}
		if newest == nil || !e.last.Before(newest.last) {
			newest = e
			ready = metav1.Condition{Type: "Ready", Status: status, Reason: reason, Message: message.Head(e.Message), LastTransitionTime: metav1.NewTime(e.last)}
		}
	}
	if newest != nil {
		u.conditions = []metav1.Condition{ready}
	}
	return newest != nil
}

// readState works out a Flux unit's state from its conditions.
func (q *inquiry) readState(u *unit) {
	neverApplied := u.origin.Partial || u.created.IsZero()
	if len(u.conditions) == 0 && neverApplied && !readyFromEvents(u) && !u.suspended && !q.complete(plural(u.ref.Kind), u.ref.Namespace) {
		u.state = stateAssumed // a spec alone says nothing about how the release fared
		return
	}
	ready := u.condition("Ready")
	for _, condition := range u.conditions {
		if _, timeout, ok := message.RunningAction(condition.Message); ok && timeout > time.Duration(0) {
			u.timeout = timeout
		}
		if named, ok := message.Release(condition.Message); ok && u.origin.Partial {
			u.release = Ref{Kind: "Release", Namespace: named.Namespace, Name: shortReleaseName(named.Name)}
		}
	}
	switch {
	case ready.Status == metav1.ConditionTrue && !u.stale:
		u.state = stateReady
	case ready.Status == metav1.ConditionTrue:
		u.state = stateWorking
	case u.saysItWaits():
		u.state = stateWaiting
	case ready.Status == metav1.ConditionFalse && conditionReason(ready) != meta.ProgressingReason,
		u.condition("Released").Status == metav1.ConditionFalse,
		u.condition("Stalled").Status == metav1.ConditionTrue:
		u.state = stateFailed
	default:
		u.state = stateWorking
	}
}

func conditionReason(condition metav1.Condition) string {
	return cmp.Or(condition.Reason, message.Reason(condition.Message))
}
