package analyze

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/bundle"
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
	if resumed := u.resumedAt(c); !resumed.IsZero() {
		c.created, c.started = resumed, resumed
	}
	c.created = earliest(c.created, c.started, c.ready)
	return c
}

// resumedAt returns when the last action began that followed a long rest, or zero. An upgrade days after the install has a course of its own.
func (u *unit) resumedAt(c course) (resumed time.Time) {
	starts := u.revisionStarts()
	slices.SortFunc(starts, time.Time.Compare)
	previous := c.started
	for _, start := range starts {
		if !previous.IsZero() && start.Sub(previous) > longestAttempt && (c.ready.IsZero() || !start.After(c.ready.Add(sameMoment))) {
			resumed = start
		}
		previous = latest(previous, start)
	}
	return resumed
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
		release := q.describeCourse(u, courses[u])
		release.Critical = critical[u]
		releases = append(releases, release)
	}
	return releases
}

func (q *inquiry) describeCourse(u *unit, c course) Release {
	end := c.ready
	if !u.settled() {
		end = firstKnown(end, q.now)
	}
	working := interval{c.started, end}
	failures := filter(slices.Concat(u.recovered, u.failures), func(f *failure) bool { return !f.isPrerequisite() && !f.isAftermath() })
	release := Release{
		Ref: u.ref, State: u.standing(), TimesFrom: c.from,
		Created: stamp(c.created), DependenciesReady: stamp(c.freed), Started: stamp(c.started), Ready: stamp(c.ready),
		BlockedSeconds: seconds(interval{c.created, firstKnown(c.started, end)}.length()),
		WorkingSeconds: seconds(working.length()),
		TimeoutSeconds: u.timeout.Seconds(),
		Failures:       failureCount(u, failures),
	}
	if c.started.IsZero() && u.settled() {
		release.BlockedSeconds = seconds(interval{c.created, c.freed}.length())
	}
	var previous time.Time
	for _, f := range failures {
		if f.first.Sub(previous) > sameMoment && f.first.After(bundle.Undated) {
			release.FailedAt, previous = append(release.FailedAt, stamp(f.first)), f.first
		}
	}
	var busy []interval
	for _, p := range u.pods {
		for _, container := range p.containers {
			if pulling := pullOf(container); pulling != nil {
				busy = append(busy, pulling.busy...)
			}
		}
	}
	release.PullingSeconds = seconds(union(busy, working))
	for _, part := range merged(busy, working) {
		if part.length() >= time.Second && part.start.After(bundle.Undated) {
			release.Pulls = append(release.Pulls, Span{stamp(part.start), stamp(part.end)})
		}
	}
	return release
}

func failureCount(u *unit, failures []*failure) int {
	count := total(countFailures(failures))
	if hr := u.helmRelease; hr != nil {
		return max(count, int(hr.Status.InstallFailures+hr.Status.UpgradeFailures))
	}
	return count
}

func seconds(d time.Duration) float64 { return d.Round(time.Second).Seconds() }

// lastToFinish returns where the critical path ends: at a root if there is one, else at the last release to be Ready.
func (q *inquiry) lastToFinish(units []*unit, courses map[*unit]course) (last *unit) {
	// Without a start, a Ready time may only be that of the last reconcile.
	anyStarted := slices.ContainsFunc(units, func(u *unit) bool { return !courses[u].started.IsZero() })
	for _, u := range units {
		if u.isRoot {
			return u
		}
		if courses[u].ready.After(courses[last].ready) && (!anyStarted || !courses[u].started.IsZero()) {
			last = u
		}
	}
	return last
}
