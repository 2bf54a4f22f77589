package workflow

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/collect"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/message"
	"github.com/inquest/inquest/internal/model/analysis"
)

// heartbeat is how often an unchanged line is repeated, since some CI systems kill a silent job.
const heartbeat = time.Minute

// waiter decides when a wait is over. It takes the time from the evidence, and reads no clock.
type waiter struct {
	WaitRequest
	began time.Time
	// standing is the latest progress line.
	standing string
	said     string
	saidAt   time.Time
	// failure is what would be reported if the wait ended at this moment.
	failure waitFailure

	// found has an entry for each of Choices. targets are the resolved targets of the latest poll.
	found   []found
	targets []Target
	// deleting is set once only the objects' deletion is left to wait for. doomed are those objects.
	deleting bool
	doomed   map[types.UID]bool

	known map[objectID]bool
	// grewAt is when an object last appeared after the first list, and readySince when all last became ready.
	grewAt, readySince time.Time
}

func newWaiter(request WaitRequest, now time.Time) *waiter {
	onlyDeletion := request.Goal.Deleted && !request.Goal.needsObjects()
	return &waiter{WaitRequest: request, began: now, found: make([]found, len(request.Choices)), deleting: onlyDeletion}
}

// objectID includes the API group, since two groups may have a kind of the same name.
type objectID struct {
	group string
	bundle.Ref
}

func idOf(object bundle.Object) objectID { return objectID{object.Group, object.Ref()} }

// tally is the state of what is waited for.
type tally struct {
	found []collect.Item
	// absent are the named targets that match no object. empty are the targets for a whole kind that match none.
	absent, empty []Target
	// noun says what is counted.
	noun string
}

func (t tally) total() int { return len(t.found) + len(t.absent) }

// look evaluates the cluster's state and reports progress. It returns the result if the wait is over, or else nil.
func (w *waiter) look(s clusterState, timeIsUp bool) *Waited {
	now := s.Evidence.Time
	elapsed := now.Sub(w.began).Round(time.Second)
	targets, problem := w.meant(s)
	w.targets = targets
	if problem != "" {
		w.standing, w.readySince, w.failure = problem, time.Time{}, waitFailure{reason: problem, lacking: true}
	} else if ending := w.weigh(s, targets, timeIsUp); ending != nil {
		ending.Summary += " after " + elapsed.String()
		ending.targets = targets
		return ending
	}
	if timeIsUp {
		timedOut := "timed out after " + w.Timeout.String()
		return w.giveUp(timedOut, timedOut)
	}
	// Listing the cluster takes a moment, so no progress is printed at the very start.
	if starting := w.known == nil && elapsed < 2*time.Second; !starting && w.Progress != nil {
		count, rest, _ := strings.Cut(w.standing, ";")
		if gist := count + message.Shape(rest); gist != w.said || now.Sub(w.saidAt) >= heartbeat {
			w.said, w.saidAt = gist, now
			w.Progress(w.standing)
		}
	}
	return nil
}

// giveUp ends the wait as a failure. It takes the reason twice: worded for the progress line, and for the summary.
func (w *waiter) giveUp(how, predicate string) *Waited {
	failure := w.failure
	failure.reason = "the wait " + predicate + ": " + failure.reason
	return &Waited{Summary: how + ": " + w.standing, failure: failure, targets: w.targets}
}

func (w *waiter) weigh(s clusterState, targets []Target, timeIsUp bool) *Waited {
	if !w.deleting {
		ending := w.weighPresent(s, targets, timeIsUp)
		if ending == nil || !ending.Ready || !w.Goal.Deleted {
			return ending
		}
		w.deleting = true
	}
	return w.weighDeletion(s, targets)
}

// weighPresent passes once the objects exist and have reached the goal.
func (w *waiter) weighPresent(s clusterState, targets []Target, timeIsUp bool) *Waited {
	now, t := s.Evidence.Time, w.count(s, targets)
	verdict, unready := w.Goal.shortOf(s.Evidence, t.found)
	lack := w.lack(t)
	w.standing = fmt.Sprintf("%d/%d %s", len(t.found)-len(unready), t.total(), w.Goal.word())
	if t.total() == 0 {
		w.standing = lack
	} else if lack != "" {
		w.standing += "; " + lack
	}
	w.failure = waitFailure{reason: w.standing, lacking: lack != ""}
	for _, u := range unready {
		w.failure.unready = append(w.failure.unready, u.Object)
	}
	switch {
	case len(unready) > 0:
		roots := rootsBehind(verdict, unready)
		if i := slices.IndexFunc(roots, func(r analyze.Root) bool { return r.Final }); w.FailFast && i >= 0 {
			summary := fmt.Sprintf("no retry can fix %s (%s); gave up with %s", roots[i].Ref, roots[i].Cause, w.standing)
			return &Waited{Summary: summary, failure: waitFailure{reason: summary, unready: w.failure.unready}}
		}
		if w.Goal.isSet() {
			// The roots explain why an object is not ready, but this wait is for a --for condition, so they are left
			// out.
			roots, w.failure.lacking = nil, true
		}
		w.standing += "; waiting on " + describeWait(verdict, roots, unready)
		if len(roots) == 0 {
			w.failure.reason = w.standing
		}
	case lack == "":
		if w.readySince.IsZero() || w.grewAt.Equal(now) {
			w.readySince = now
		}
		// At the deadline there is no time left to settle. The wait then passes unless a new object appeared within
		// Settle.
		isSettled := now.Sub(w.readySince) >= w.Settle || timeIsUp && now.Sub(w.grewAt) >= w.Settle
		if isSettled || w.Goal.Deleted || !slices.ContainsFunc(targets, Target.isAll) {
			return &Waited{Ready: true, Summary: w.standing, passed: objectsOf(t.found)}
		}
		w.standing += fmt.Sprintf("; watching %s for new %s", w.Settle, t.noun)
		w.failure.reason = w.standing
		return nil
	}
	w.readySince = time.Time{}
	return nil
}

// lack says what has yet to be created, or is empty if nothing has.
func (w *waiter) lack(t tally) string {
	switch {
	case len(t.absent) == 1:
		return t.absent[0].String() + " does not exist yet"
	case len(t.absent) > 1:
		return fmt.Sprintf("%s and %d more do not exist yet", t.absent[0], len(t.absent)-1)
	case t.total() == 0 && (w.Labels != nil || w.Fields != ""):
		return "the selector matches no " + t.empty[0].noun() + t.empty[0].place() + " yet"
	case t.total() == 0 && t.empty[0].isRelease():
		return "there is no " + kinds.DefaultRelease.Name + t.empty[0].place() + " yet"
	case t.total() == 0:
		return "there are no " + t.empty[0].noun() + t.empty[0].place() + " yet"
	case t.total() < max(w.MinReleases, 1):
		return fmt.Sprintf("waiting for at least %d %s to exist", w.MinReleases, t.noun)
	}
	return ""
}

// count finds the objects of each target, and the targets that have none. It notes the time at which a new object
// appeared, for --settle.
func (w *waiter) count(s clusterState, targets []Target) tally {
	firstList := w.known == nil
	if firstList {
		w.known = map[objectID]bool{}
	}
	t, counted := tally{noun: "releases"}, map[objectID]bool{}
	for _, target := range targets {
		if !target.isRelease() {
			t.noun = "objects"
		}
		objects := s.find(target)
		if len(objects) == 0 && target.isAll() {
			t.empty = append(t.empty, target)
		} else if len(objects) == 0 {
			t.absent = append(t.absent, target)
		}
		for _, object := range objects {
			id := idOf(object.Object)
			if !w.known[id] && !firstList {
				w.grewAt = s.Evidence.Time
			}
			if !counted[id] {
				t.found = append(t.found, object)
			}
			w.known[id], counted[id] = true, true
		}
	}
	return t
}

// describeWait reads like "kubeovn, 4m0s: the pod is pulling ... (and 2 more)".
func describeWait(verdict *analyze.Verdict, roots []analyze.Root, unready []analysis.Unready) string {
	if len(roots) == 0 {
		return unready[0].Name + ": " + unready[0].Text
	}
	root := roots[0]
	text := root.Name
	for _, release := range verdict.Releases {
		if release.Ref == root.Ref && release.WorkingSeconds > 0 {
			text += ", " + (time.Duration(release.WorkingSeconds) * time.Second).String()
		}
	}
	text += ": " + cmp.Or(root.WaitingFor, string(root.Cause)+". "+root.Text)
	if len(roots) > 1 {
		text += fmt.Sprintf(" (and %d more)", len(roots)-1)
	}
	return text
}
