package analyze

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/bundle"
)

// Waiter is a command in a job's log that waited for something.
type Waiter struct {
	Command string `json:"command"`
	// Target has no name if the command waited for many objects, and no kind either if the log does not say for what.
	Target Ref `json:"target"`
	// OwnsExit says that its failure ended the job. It is false, and so is Settled, if the log cannot tell.
	OwnsExit bool `json:"ownsExit"`
	Settled  bool `json:"settled"`
	TimedOut bool `json:"timedOut"`
	// Blamed counts the objects that it reported as timed out, which need not all have been unready.
	Blamed int `json:"blamed"`
	// Text gives the reason for OwnsExit in a clause.
	Text string `json:"text"`
	// Remark says that the wait was too short to see a failure, or that its target is Ready by now.
	Remark string `json:"remark,omitempty"`
	// Chain is the shortest path from the target to a root, both included, or empty if there is none.
	Chain  []Ref       `json:"chain"`
	Source string      `json:"source"`
	Time   metav1.Time `json:"time"`
}

func ownsExit(w bundle.Waiter) bool { return w.OwnsExit != nil && *w.OwnsExit }

// otherGoal matches a wait for something other than readiness, whose timeout says nothing about that.
var otherGoal = regexp.MustCompile(`(?i)--for[= ]['"]?(delete|create|condition=(failed|stalled|\w+=false))`)

func foundUnready(w bundle.Waiter) bool {
	return w.TimedOut && w.Target.Kind != "" && w.Target.Name != "" && !otherGoal.MatchString(w.Command)
}

func (q *inquiry) waiters() []Waiter {
	var waiters []Waiter
	for _, w := range q.Waiters {
		target, u := q.awaited(w.Target)
		waiter := Waiter{
			Command: q.quote(w.Command), Target: target, OwnsExit: ownsExit(w), Settled: w.OwnsExit != nil,
			TimedOut: w.TimedOut, Blamed: w.Blamed, Text: w.Why, Source: w.Origin.Source, Time: stamp(w.Origin.Seen),
		}
		if u != nil && (w.TimedOut || waiter.OwnsExit) {
			path := u.pathToRoot()
			if len(path) > 0 && u.ref != target {
				waiter.Chain = []Ref{target}
			}
			for _, step := range path {
				waiter.Chain = append(waiter.Chain, step.ref)
			}
			waiter.Remark = waitRemark(w, u, path)
		}
		waiters = append(waiters, waiter)
	}
	return waiters
}

// awaited finds the unit that a target is or belongs to. A command need not name the namespace, so a unique name will do.
func (q *inquiry) awaited(target Ref) (Ref, *unit) {
	if target.Name == "" {
		return target, nil
	}
	if target.Namespace == "" {
		namesakes := map[Ref]bool{}
		see := func(ref Ref) {
			if ref.Kind == target.Kind && ref.Name == target.Name {
				namesakes[ref] = true
			}
		}
		for ref := range q.objects {
			see(ref)
		}
		for _, u := range q.units {
			see(u.ref)
		}
		if len(namesakes) == 1 {
			target = sortedRefs(namesakes)[0]
		}
	}
	u := cmp.Or(q.findUnit(target), q.byRelease[target])
	if o := q.objects[target]; u == nil && o != nil {
		u = o.unit
	}
	return target, u
}

// pathToRoot returns the shortest way from a unit to a root, both included, or nil.
func (u *unit) pathToRoot() []*unit {
	if u.isRoot {
		return []*unit{u}
	}
	var root *unit
	via := map[*unit]*unit{}
	walk([]*unit{u}, false, func(next, from *unit) bool {
		if via[next] = from; root == nil && next.isRoot {
			root = next
		}
		return root == nil
	})
	if root == nil {
		return nil
	}
	var path []*unit
	for at := root; at != u; at = via[at] {
		path = append(path, at)
	}
	path = append(path, u)
	slices.Reverse(path)
	return path
}

// seenBefore reports whether the record of a unit is known to be older than the end of a wait.
func (u *unit) seenBefore(w bundle.Waiter) bool {
	return u.origin.Seen.After(bundle.Undated) && u.origin.Seen.Before(w.Origin.Seen)
}

func waitRemark(w bundle.Waiter, target *unit, path []*unit) string {
	if !foundUnready(w) {
		return ""
	}
	if len(path) == 0 {
		if target.state == stateReady && target.ref.Kind == w.Target.Kind && !target.seenBefore(w) {
			return "its target is Ready by now, so the wait may only have been too short"
		}
		return ""
	}
	if root := path[len(path)-1]; w.Timeout > 0 && w.Timeout < root.timeout {
		return fmt.Sprintf("it waited %s, less than the %s timeout of %s", span(w.Timeout), span(root.timeout), root.ref.Name)
	}
	return ""
}

// addAwaitedRoots makes a root of what the exit's owner waited for, if the evidence shows neither it nor any other root.
// The names that a wait for many objects blames never become roots.
func (q *inquiry) addAwaitedRoots() {
	if q.testPassed() || slices.ContainsFunc(q.units, func(u *unit) bool { return u.isRoot }) {
		return
	}
	for _, w := range filter(q.Waiters, func(w bundle.Waiter) bool { return ownsExit(w) && foundUnready(w) }) {
		target, u := q.awaited(w.Target)
		o := q.objects[target]
		short := o != nil && o.shortfall() != ""
		switch {
		case u == nil && (short || o == nil && !q.complete(plural(target.Kind), target.Namespace)):
			u = q.addUnit(&unit{ref: target, origin: w.Origin})
		case u == nil || u.isRoot || u.ref != target:
			continue
		case !short && !u.seenBefore(w) && (u.state != stateAssumed || !u.isRelease()):
			continue
		}
		u.state, u.isRoot = stateUnseen, true
		if q.diagnose(u); !u.diagnosis.deep() {
			u.diagnosis.text = "It was not ready when the job stopped waiting for it. The log does not show why, nor whether it was waiting on something else."
			u.diagnosis.unsettled = "its status at that time would say why; run the test under inquest run"
			u.diagnosis.evidence = []Citation{q.cite(w.Origin, target, w.Origin.Seen, "timed out: "+w.Command)}
		}
	}
	q.sortUnits()
}

// waitDoubt says why a log's waits leave a run without a root inconclusive, or "" if they do not.
func (q *inquiry) waitDoubt(members []*unit) string {
	if len(q.Waiters) == 0 {
		return ""
	}
	timedOut := filter(q.Waiters, func(w bundle.Waiter) bool { return w.TimedOut })
	switch {
	case len(members) > 0:
		if q.TestStatus == nil && slices.ContainsFunc(timedOut, func(w bundle.Waiter) bool { return w.OwnsExit == nil || *w.OwnsExit }) {
			return "a wait timed out, but nothing that the evidence shows is failing"
		}
		return ""
	case slices.ContainsFunc(timedOut, func(w bundle.Waiter) bool { return w.Blamed > 1 }):
		return "a wait timed out, but the names it lists are not the unready ones, and the log shows no release's status"
	case len(timedOut) > 0:
		return "a wait timed out, but the log shows the status of no release or pod"
	}
	return "no wait in the log timed out, and it shows the status of no release or pod"
}
