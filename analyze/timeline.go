package analyze

import (
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/internal/message"
)

// course is when a release was created, freed by its dependencies, begun and first Ready.
type course struct {
	created, freed, started, ready time.Time
	from                           string
}

// courseOf prefers the journal, then Helm's own times. Ready's transition time comes last, as reconciles move it.
func courseOf(u *unit) course {
	c := course{created: u.created}
	offer := func(field *time.Time, at time.Time, from string) {
		if field.IsZero() && !at.IsZero() {
			if *field = at; c.from == "" {
				c.from = from
			}
		}
	}
	var wasUnready bool
	for _, change := range u.changes {
		condition := change.Condition
		if _, _, ok := message.RunningAction(condition.Message); ok {
			offer(&c.started, condition.LastTransitionTime.Time, "journal")
		}
		if condition.Type == "Ready" && condition.Status == metav1.ConditionTrue && wasUnready {
			offer(&c.ready, condition.LastTransitionTime.Time, "journal")
		}
		wasUnready = wasUnready || condition.Type == "Ready" && condition.Status != metav1.ConditionTrue
	}
	for _, revision := range u.revisions {
		offer(&c.started, earliest(revision.FirstDeployed, revision.Started), "helm")
	}
	if hr := u.helmRelease; hr != nil && len(hr.Status.History) > 0 && hr.Status.History[0] != nil {
		offer(&c.started, hr.Status.History[0].FirstDeployed.Time, "helm")
	}
	if _, since, running := u.running(); running {
		offer(&c.started, since, "conditions")
	}
	if failures := filter(slices.Concat(u.recovered, u.failures), func(f *failure) bool { return !f.isPrerequisite() }); len(failures) > 0 {
		c.started = earliest(c.started, failures[0].first, message.FirstLogTime(failures[0].message))
	}
	if u.state == stateReady {
		for _, e := range u.events {
			if isSuccess(eventReason(e)) {
				offer(&c.ready, e.first, "events")
			}
		}
		offer(&c.ready, u.condition("Released").LastTransitionTime.Time, "conditions")
		if revision := u.lastRevision(); revision != nil {
			offer(&c.ready, revision.Modified, "helm")
		}
		offer(&c.ready, u.condition("Ready").LastTransitionTime.Time, "conditions")
	}
	c.created = earliest(c.created, c.started, c.ready)
	return c
}

func (u *unit) standing() string {
	switch {
	case u.isRoot:
		return "root"
	case len(u.blockedBy) > 0:
		return "blocked"
	case u.state == stateReady:
		return "ready"
	case u.state == stateAssumed:
		return "unknown"
	}
	return "in-progress"
}

func (q *inquiry) timeline() []Release {
	units := filter(q.units, (*unit).isRelease)
	courses := map[*unit]course{}
	for _, u := range units {
		courses[u] = courseOf(u)
	}
	gate := map[*unit]*unit{} // the dependency that was ready last
	for _, u := range units {
		c := courses[u]
		c.freed = c.created
		for _, e := range filter(u.waitsOn, func(e *edge) bool { return e.why == "" }) {
			ready := courses[e.to].ready
			if ready.IsZero() && !e.to.settled() && c.started.IsZero() {
				c.freed, gate[u] = time.Time{}, nil
				break
			}
			if ready.After(c.freed) && (c.started.IsZero() || !ready.After(c.started.Add(sameMoment))) {
				c.freed, gate[u] = ready, e.to
			}
		}
		courses[u] = c
	}
	critical := map[*unit]bool{}
	for u := q.lastToFinish(units, courses); u != nil && !critical[u]; u = gate[u] {
		critical[u] = true
	}
	var releases []Release
	for _, u := range units {
		c := courses[u]
		end := c.ready
		if !u.settled() {
			end = firstKnown(end, q.now)
		}
		releases = append(releases, Release{
			Ref: u.ref, State: u.standing(), Critical: critical[u], TimesFrom: c.from,
			Created: stamp(c.created), DependenciesReady: stamp(c.freed), Started: stamp(c.started), Ready: stamp(c.ready),
			BlockedSeconds: interval{c.created, firstKnown(c.started, end)}.length().Round(time.Second).Seconds(),
			WorkingSeconds: interval{c.started, end}.length().Round(time.Second).Seconds(),
			TimeoutSeconds: u.timeout.Seconds(),
			Failures:       total(countFailures(filter(slices.Concat(u.recovered, u.failures), func(f *failure) bool { return !f.isPrerequisite() }))),
		})
	}
	return releases
}

// lastToFinish returns where the critical path ends: at a root if there is one, else at the last release to be Ready.
func (q *inquiry) lastToFinish(units []*unit, courses map[*unit]course) (last *unit) {
	for _, u := range units {
		if u.isRoot {
			return u
		}
		if courses[u].ready.After(courses[last].ready) {
			last = u
		}
	}
	return last
}

// lateNotes explains a failed test in which nothing broke: the releases were ready too late, or the chain was long.
func (q *inquiry) lateNotes(v *Verdict) (notes []Finding) {
	unfinished := len(v.Roots) > 0 && !slices.ContainsFunc(v.Roots, func(r Root) bool { return r.Cause != inProgress.Code })
	if !unfinished && (len(v.Roots) > 0 || !q.testFailed()) {
		return nil
	}
	chain := filter(v.Releases, func(r Release) bool { return r.Critical && !r.Created.IsZero() })
	if len(chain) == 0 {
		return nil
	}
	slices.SortStableFunc(chain, func(a, b Release) int { return a.DependenciesReady.Compare(b.DependenciesReady.Time) })
	last := chain[len(chain)-1]
	if ago := (interval{last.Ready.Time, q.now}).length(); !last.Ready.IsZero() && ago <= 2*grace {
		notes = append(notes, Finding{
			Ref: last.Ref, Code: "ready-late", Text: "It became Ready only " + span(ago) + " before the capture, perhaps after the test's deadline.",
			Evidence: []Citation{q.cite(q.unitByRef[last.Ref].origin, last.Ref, last.Ready.Time, "became Ready")},
		})
	}
	if took := (interval{chain[0].Created.Time, firstKnown(last.Ready.Time, q.now)}).length(); len(chain) > 1 && took >= grace {
		slices.SortStableFunc(chain, func(a, b Release) int { return int(b.WorkingSeconds - a.WorkingSeconds) })
		var slowest []string
		for _, r := range chain[:min(3, len(chain))] {
			slowest = append(slowest, r.Name+" "+span(time.Duration(r.WorkingSeconds)*time.Second))
		}
		notes = append(notes, Finding{
			Ref: last.Ref, Code: "slow-chain",
			Text:     fmt.Sprintf("It ends a chain of %d releases that took %s, one after another; the slowest: %s.", len(chain), span(took), strings.Join(slowest, ", ")),
			Evidence: []Citation{q.infer(last.Ref, "from the releases' start and Ready times")},
		})
	}
	return notes
}
