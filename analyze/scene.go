package analyze

import (
	"slices"
	"strings"
	"time"

	"github.com/inquest/inquest/internal/message"
)

// grace is how long something that happens in any normal start-up may last before it counts as a symptom.
const grace = time.Minute

// scene is what a rule looks at: one attempt of one unit, and the objects it was waiting for.
type scene struct {
	*inquiry
	unit *unit
	// failure is nil while the attempt is running, and for a unit that reports none.
	failure *failure
	// window is the attempt's time. Either end is zero if it is not known.
	window interval
	// untilNow is set for the latest attempt, which the cluster's present state may explain.
	untilNow bool
	// waiting is false if the attempt failed before it could wait for anything.
	waiting bool
	named   []Ref
	objects []*object
	pods    []*pod
	pulls   []*pull
}

func (q *inquiry) newScene(u *unit, f *failure, end time.Time, untilNow bool) *scene {
	s := &scene{inquiry: q, unit: u, failure: f, untilNow: untilNow, waiting: true}
	if f == nil {
		_, since, _ := u.running()
		s.window = interval{since, q.now}
	} else {
		s.window = interval{u.attemptStart(f, end), end}
		s.waiting = message.IsWait(f.err) || f.reason == "TestFailed" || f.isAftermath() || q.webhookOwner(f.err) == u
		s.named = u.namedIn(f.message)
	}
	if s.waiting {
		s.selectObjects()
		s.findPulls()
	}
	return s
}

// attemptStart returns when the attempt that failed at end began.
func (u *unit) attemptStart(f *failure, end time.Time) time.Time {
	if end.IsZero() {
		return end
	}
	starts := u.revisionStarts()
	for _, change := range u.changes {
		if _, _, ok := message.RunningAction(change.Condition.Message); ok && change.Condition.Type == "Ready" {
			starts = append(starts, change.Condition.LastTransitionTime.Time)
		}
	}
	// A wait that ran out took its whole timeout, so a later start belongs to the next attempt.
	var shortest time.Duration
	if message.IsTimeout(f.err) {
		shortest = max(u.timeout/2, time.Second)
	}
	var start time.Time
	for _, candidate := range starts {
		if !candidate.After(end.Add(-shortest)) {
			start = latest(start, candidate)
		}
	}
	switch {
	case message.IsTimeout(f.err) && u.timeout > 0 && (start.IsZero() || end.Sub(start) > u.timeout*3/2+sameMoment):
		return end.Add(-u.timeout) // earlier hooks had timeouts of their own
	case start.IsZero() && message.IsTimeout(f.err):
		logged := message.FirstLogTime(f.message)
		if !logged.IsZero() && strings.Contains(f.message, "preparing upgrade") {
			return logged // the log's tail reaches back to the start
		}
		if start = earliest(logged, u.firstPodBefore(end)); !start.IsZero() {
			return latest(start, u.failureBefore(end))
		}
	}
	return start
}

// failureBefore returns when the attempt before the one that ended at end failed, or zero. Only events date each one.
func (u *unit) failureBefore(end time.Time) (at time.Time) {
	for _, other := range u.failures {
		for _, moment := range []time.Time{other.first, other.last} {
			if other.witness == byEvent && other.count > 0 && !other.isAftermath() && moment.Before(end.Add(-sameMoment)) {
				at = latest(at, moment)
			}
		}
	}
	return at
}

func (u *unit) firstPodBefore(end time.Time) (first time.Time) {
	for _, p := range u.pods {
		if born := p.born(); born.Before(end) {
			first = earliest(first, born)
		}
	}
	return first
}

func (s *scene) hook() (string, bool) {
	if s.failure == nil {
		return "", false
	}
	return message.Hook(s.failure.err)
}

// selectObjects narrows the unit's objects and pods to those that the attempt was waiting for.
func (s *scene) selectObjects() {
	s.objects, s.pods = filter(s.unit.objects, s.waitedFor), filter(s.unit.pods, func(p *pod) bool { return s.waitedFor(p.object) })
	if s.unit.ref.Kind == "Kustomization" {
		for _, p := range s.inquiry.pods {
			if p.unit != s.unit && s.isNamed(p.object) {
				s.pods = append(s.pods, p)
			}
		}
	}
	s.pods = filter(s.pods, s.existed)
	s.narrowToSuspects()
	// A workload that was ready in time did not hold the attempt up, however long its own start took.
	late := map[*object]bool{}
	for _, p := range s.pods {
		late[p.top()] = late[p.top()] || !p.fine() || s.failure != nil && !p.fineSince().Before(s.window.end.Add(-sameMoment))
	}
	if holding := filter(s.pods, func(p *pod) bool { return late[p.top()] }); len(holding) > 0 || s.failure == nil || len(s.named) > 0 && !slices.ContainsFunc(s.pods, func(p *pod) bool { return s.isNamed(p.object) }) {
		s.pods = holding
	}
	// The living and the newest first: they are the ones the reader can still look at.
	slices.SortStableFunc(s.pods, func(a, b *pod) int {
		if order := compareBools(b.living(), a.living()); order != 0 {
			return order
		}
		return b.born().Compare(a.born())
	})
}

func (s *scene) isNamed(o *object) bool {
	return slices.ContainsFunc(o.lineage(), func(link *object) bool { return slices.Contains(s.named, link.ref) })
}

func (s *scene) waitedFor(o *object) bool {
	hookEvents := s.unit.hookEventsOf(o)
	hook, inHook := s.hook()
	switch {
	case s.isNamed(o):
		return true
	case len(s.named) > 0 && message.ListsAllUnready(s.failure.message), o.ancestor("CronJob") != nil:
		return false
	case inHook:
		return strings.Contains(hookEvents, hook) || !o.whole() && o.top().ref.Kind != "Deployment" && hookEvents == ""
	case s.failure != nil && s.failure.reason == "TestFailed":
		return strings.Contains(hookEvents, "test") || !o.whole() && strings.Contains(o.ref.Name, "test")
	}
	// A hook that fails says so, and the leftovers of a finished release's hooks hold nothing up.
	return hookEvents == "" || s.unit.state != stateReady && (s.failure == nil || s.failure.isAftermath())
}

// hookEventsOf also knows the hooks that have been deleted, from Helm's record of them.
func (u *unit) hookEventsOf(o *object) string {
	if events := o.hookEvents(); events != "" {
		return events
	}
	for _, revision := range u.revisions {
		for _, hook := range revision.Hooks {
			if u.locate(hook.Ref) == o.top().ref {
				return strings.Join(hook.Events, ",")
			}
		}
	}
	return ""
}

// existed reports whether a pod was there during the attempt, or is there now if the present counts.
func (s *scene) existed(p *pod) bool {
	if s.isLeftover(p) || p.standsBy() {
		return false
	}
	if s.failure == nil {
		return s.present(p)
	}
	bornAfter := !s.window.end.IsZero() && p.born().After(s.window.end)
	if s.untilNow && p.living() {
		return !bornAfter || !p.fine() // a healthy newcomer, such as a rollback's, explains nothing
	}
	goneBefore := !s.present(p) && !s.window.start.IsZero() && p.lastHeard().Before(s.window.start)
	return !goneBefore && (!bornAfter || s.untilNow)
}

// stalledBy reports whether an obstacle that lasted for an interval explains the attempt:
// it stood at the end, or took half the time. An interval with no end still stands.
func (s *scene) stalledBy(obstacle interval) bool {
	stands := obstacle.end.IsZero()
	switch {
	case s.failure == nil, s.window.end.IsZero():
		return stands
	case obstacle.start.After(s.window.end):
		return stands && s.untilNow
	case stands || !obstacle.end.Before(s.window.end):
		return true
	}
	return s.isHalf(obstacle.within(s.window))
}

func (s *scene) isHalf(part time.Duration) bool {
	return s.window.length() > 0 && 2*part >= s.window.length()
}

// persists reports whether something that is normal for a moment has lasted too long to be.
// After a failure it has, by definition.
func (s *scene) persists(since time.Time) bool {
	patience := grace
	if s.unit.timeout > 0 {
		patience = min(patience, s.unit.timeout/2)
	}
	return s.failure != nil || since.IsZero() || s.now.Sub(since) >= patience
}

// podObstacle returns the newest of a pod's matching events, if what they tell of kept the pod from starting in time.
func (s *scene) podObstacle(p *pod, matches func(*event) bool) *event {
	events := filter(p.events, matches)
	if len(events) == 0 {
		return nil
	}
	newest := newestEvent(events)
	obstacle := interval{start: events[0].began()}
	if cleared, ok := p.progressAfter(newest.last); ok {
		if obstacle.end = firstKnown(cleared, newest.last); obstacle.end.IsZero() {
			return nil
		}
	}
	if !s.stalledBy(obstacle) || !s.persists(obstacle.start) {
		return nil
	}
	return newest
}

func newestEvent(events []*event) *event {
	return slices.MaxFunc(events, func(a, b *event) int { return a.last.Compare(b.last) })
}

func (s *scene) containers() []*container {
	var containers []*container
	for _, p := range s.pods {
		containers = append(containers, p.containers...)
	}
	return containers
}

// refusal is an error that the API server, Helm or Flux gave about the attempt or one of its workloads.
type refusal struct {
	text     string
	about    Ref
	citation Citation
	// ofPods is set when a controller, and not Helm, was refused.
	ofPods bool
}

// refusals returns the attempt's own error, then whatever kept its workloads from creating pods.
func (s *scene) refusals() []refusal {
	var refusals []refusal
	if f := s.failure; f != nil {
		refusals = append(refusals, refusal{f.err, s.unit.ref, s.citeFailure(f, s.window.end), false})
	}
	for _, o := range s.objects {
		if !isWorkloadKind(o.ref.Kind) {
			continue
		}
		if failed := filter(s.eventsOf(o.ref), func(e *event) bool { return e.Reason == "FailedCreate" }); len(failed) > 0 {
			newest := newestEvent(failed)
			if s.stalledBy(interval{failed[0].began(), s.creationResumed(o, newest.last)}) && s.persists(failed[0].began()) {
				refusals = append(refusals, refusal{message.Head(newest.Message), o.top().ref, s.citeEvent(newest), true})
			}
		} else if c := o.workloadCondition("ReplicaFailure"); c.Status == "True" && s.untilNow && s.persists(c.LastTransitionTime.Time) {
			refusals = append(refusals, refusal{c.Message, o.top().ref, s.cite(o.origin, o.ref, c.LastTransitionTime.Time, c.Message), true})
		}
	}
	return refusals
}

// creationResumed returns when a workload next created a pod after being refused, or zero.
func (s *scene) creationResumed(o *object, refused time.Time) (at time.Time) {
	if o.workloadCondition("ReplicaFailure").Status == "True" {
		return at
	}
	for _, e := range s.eventsOf(o.ref) {
		if e.Reason == "SuccessfulCreate" && !e.last.Before(refused) {
			at = earliest(at, e.last)
		}
	}
	for _, p := range s.unit.pods {
		if p.top() == o.top() && !p.born().Before(refused) {
			at = earliest(at, p.born())
		}
	}
	return at
}
