package analyze

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	apimeta "k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/bundle"
)

const noteUnhealthy, noteAlsoFailing = "unhealthy-pod", "also-failing"

// notes returns what is worth knowing but is not the cause, the most pressing first.
func (q *inquiry) notes(v *Verdict) []Finding {
	return slices.Concat(q.unitNotes(), q.strayPodNotes(), q.clusterNotes(v), q.lateNotes(v), q.cronNotes(), q.recoveryNotes(), q.restartNotes())
}

func (q *inquiry) unitNotes() (notes []Finding) {
	for _, u := range q.units {
		d := u.diagnosis
		note := Finding{Ref: u.ref, Code: string(d.rule.Code), Text: d.text, Evidence: slices.Clone(d.evidence)}
		inferredBlock := slices.ContainsFunc(u.waitsOn, func(e *edge) bool { return e.inferred && e.unready() })
		switch {
		case u.isRoot:
			continue
		case u.settled() && d.deep():
			note.Code, note.Text = noteUnhealthy, "No release waits for this. "+d.text
			if i := slices.IndexFunc(u.awaitedBy, func(e *edge) bool { return e.from.isRoot }); i >= 0 {
				note.Text = "It reports success, but " + u.awaitedBy[i].from.ref.Name + " depends on it and may fail for this reason. " + d.text
			}
		case len(u.blockedBy) > 0 && d.deep() && !inferredBlock:
			note.Code, note.Text = noteAlsoFailing, "Blocked, and also failing by itself. "+d.text
		case !u.settled() && len(u.blockedBy) == 0:
			if i := slices.IndexFunc(u.waitsOn, (*edge).unready); i >= 0 {
				note.Text = "It waits on " + u.waitsOn[i].to.ref.String() + ", which has not failed."
			}
		case u.suspended:
			note = Finding{Ref: u.ref, Code: "suspended", Text: "It is suspended, so its status is frozen.", Evidence: []Citation{q.cite(u.origin, u.ref, q.now, "spec.suspend is true")}}
		default:
			continue
		}
		notes = append(notes, note)
	}
	return notes
}

func (q *inquiry) strayPodNotes() (notes []Finding) {
	for _, stray := range q.strays {
		p := stray.pod
		code, lead := noteUnhealthy, "No release waits for this. "
		switch {
		case p.unit != nil && slices.Contains(p.unit.scene.pods, p):
			code, lead = noteAlsoFailing, "Also failing in "+p.unit.ref.Name+". "
		case !p.whole() || p.top().owner != nil:
			lead = "No release is known to wait for this. "
		}
		notes = append(notes, Finding{Ref: p.top().ref, Code: code, Text: lead + stray.text, Evidence: stray.evidence})
	}
	return notes
}

// stray is a failing workload that no diagnosis tells of, with one of its pods.
type stray struct {
	pod *pod
	*diagnosis
}

func (q *inquiry) findStrays() (strays []stray) {
	byTop := map[Ref][]*pod{}
	for _, p := range q.pods {
		told := p.unit != nil && (q.diagnosisCovers(p) || p.unit.isRoot && p.hookEvents() != "") || q.unitByRef[p.top().ref] != nil && p.unit == nil
		if q.present(p) && !p.fine() && !told && !p.standsBy() && (p.successor == nil || !p.successor.fine()) {
			byTop[p.top().ref] = append(byTop[p.top().ref], p)
		}
	}
	for _, ref := range sortedRefs(byTop) {
		s := &scene{inquiry: q, unit: &unit{ref: ref, state: stateAssumed}, window: interval{end: q.now}, untilNow: true, waiting: true, pods: byTop[ref]}
		s.unit.pods = s.pods
		if s.pods = filter(s.pods, func(p *pod) bool { return !s.isLeftover(p) }); len(s.pods) == 0 {
			continue
		}
		for _, p := range s.pods {
			if job := p.ancestor("Job"); job != nil {
				s.objects = append(s.objects, job)
			}
		}
		s.findPulls()
		if d := s.judge(); d.deep() && (d.rule != nodeNotReady || q.unitByRef[d.culprit.Ref] == nil) {
			strays = append(strays, stray{s.pods[0], d})
		}
	}
	return strays
}

// diagnosisCovers reports whether a pod's unit was judged by it. A diagnosis that blames one workload leaves the others to be told.
func (q *inquiry) diagnosisCovers(p *pod) bool {
	u := p.unit
	blamed := q.objects[u.diagnosis.culprit.Ref]
	blamesAnother := u.diagnosis.deep() && blamed != nil && blamed.ref.Kind == "Pod" && blamed.top() != p.top() && p.whole()
	return slices.Contains(u.scene.pods, p) && !blamesAnother
}

// unreadyCondition returns the condition by which a resource says that it is not ready.
func unreadyCondition(resource *bundle.Resource) (metav1.Condition, bool) {
	if resource == nil {
		return metav1.Condition{}, false
	}
	for _, kind := range []string{"Ready", "Available"} {
		if condition := apimeta.FindStatusCondition(resource.Status.Conditions, kind); condition != nil {
			return *condition, condition.Status == metav1.ConditionFalse
		}
	}
	return metav1.Condition{}, false
}

func (q *inquiry) clusterNotes(v *Verdict) (notes []Finding) {
	told := map[Ref]bool{}
	explainsResources := false
	for _, u := range filter(q.units, func(u *unit) bool { return u.isRoot }) {
		told[u.ref], told[u.source], told[u.diagnosis.culprit.Ref] = true, true, true
		explainsResources = explainsResources || u.diagnosis.rule.Family == "Capacity" || u.diagnosis.rule.Code == "oom-killed"
	}
	for _, name := range slices.Sorted(maps.Keys(q.nodes)) {
		if node := q.nodes[name]; isDown(node) && !told[refOf("Node", &node.ObjectMeta)] {
			d := q.explainNode(node)
			notes = append(notes, Finding{Ref: d.culprit.Ref, Code: string(nodeNotReady.Code), Text: d.text, Evidence: d.evidence})
		}
	}
	for _, name := range fluxControllers {
		instances := q.instancesOf(name)
		if len(instances) == 0 || slices.ContainsFunc(instances, func(i instance) bool { return i.up || told[i.workload.ref] }) {
			continue
		}
		if o := instances[0].workload; o.workload != nil && o.shortfall() == "" { // one that fails has a note already
			notes = append(notes, Finding{
				Ref: o.ref, Code: string(controllerDown.Code), Text: "Flux's " + name + " is scaled to zero, so the status of its objects may be stale.",
				Evidence: []Citation{q.cite(o.origin, o.ref, q.now, "no pod is wanted")},
			})
		}
	}
	if v.Resources.Status == resourcesConfirmed && !explainsResources {
		cluster := Ref{Kind: "Cluster", Name: "resources"}
		notes = append(notes, Finding{Ref: cluster, Code: "resources-short", Text: capitalized(v.Resources.Text) + ".", Evidence: []Citation{q.infer(cluster, "from the nodes, their usage and the pods' states")}})
	}
	for _, ref := range sortedRefs(q.resources) {
		if condition, bad := unreadyCondition(q.resources[ref]); bad && ref.Kind != "Kustomization" && !told[ref] {
			citation := q.cite(q.resources[ref].Origin, ref, condition.LastTransitionTime.Time, condition.Message)
			notes = append(notes, Finding{Ref: ref, Code: "not-ready", Text: "It is not " + condition.Type + ": " + cmp.Or(citation.Text, condition.Reason), Evidence: []Citation{citation}})
		}
	}
	return notes
}

func (q *inquiry) recoveryNotes() (notes []Finding) {
	for _, u := range q.units {
		failures := filter(u.recovered, func(f *failure) bool { return !f.isPrerequisite() && !f.isAftermath() })
		if u.state != stateReady {
			continue
		}
		if len(failures) > 0 {
			first := failures[0]
			notes = append(notes, Finding{
				Ref: u.ref, Code: "recovered",
				Text:     fmt.Sprintf("It failed %s and then recovered. First %s: %s", times(total(countFailures(failures))), first.reason, q.failureText(first)),
				Evidence: []Citation{q.cite(first.origin, u.ref, first.first, q.failureText(first))},
			})
		} else if hr := u.helmRelease; hr != nil {
			for _, snapshot := range hr.Status.History {
				if snapshot != nil && snapshot.Status == "failed" {
					notes = append(notes, Finding{
						Ref: u.ref, Code: "recovered", Text: "It failed and then recovered; the error is gone.",
						Evidence: []Citation{q.cite(u.origin, u.ref, snapshot.LastDeployed.Time, fmt.Sprintf("revision %d failed", snapshot.Version))},
					})
					break
				}
			}
		}
	}
	return notes
}

func total(counts map[string]int) (sum int) {
	for _, count := range counts {
		sum += count
	}
	return sum
}

// restartNotes reports containers that restarted and are fine now, one note to a workload's container.
func (q *inquiry) restartNotes() (notes []Finding) {
	seen := map[string]bool{}
	for _, p := range q.pods {
		for _, c := range p.containers {
			key := title(p.top().ref) + "/" + c.name
			if c.status.RestartCount == 0 || !p.fine() || seen[key] || p.unit != nil && p.unit.isRoot && p.unit.diagnosis.culprit.Ref == p.ref {
				continue
			}
			seen[key] = true
			text := capitalized(c.title()) + " restarted " + times(int(c.status.RestartCount))
			evidence := q.citeLog(c, true, 1)
			if exit := c.lastCrash(); exit != nil {
				text += fmt.Sprintf(" (%s, status %d)", exit.Reason, exit.ExitCode)
			}
			if text += " and is fine now."; len(evidence) > 0 {
				text += " " + capitalized(strings.Replace(evidence[0].Text, "log: ", "it logged: ", 1))
			}
			evidence = append(evidence, q.cite(p.origin, p.ref, c.runningSince(), "restartCount is "+fmt.Sprint(c.status.RestartCount)))
			notes = append(notes, Finding{Ref: p.top().ref, Code: "restarted", Text: text, Evidence: evidence})
		}
	}
	return notes
}
