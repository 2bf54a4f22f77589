package workflow

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	apimeta "k8s.io/apimachinery/pkg/api/meta"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/message"
)

// heartbeat is how often an unchanged line is repeated, since some CI systems kill a silent job.
const heartbeat = time.Minute

// waiter decides when a wait is over. Its only clock is the evidence's.
type waiter struct {
	WaitRequest
	began time.Time
	// standing is the latest progress line.
	standing string
	said     string
	saidAt   time.Time
	// failure is how matters would stand if the wait ended now.
	failure waitFailure

	known map[bundle.Ref]bool
	// grewAt is when a release last appeared after the first list, and readySince when all last became Ready.
	grewAt, readySince time.Time
}

func newWaiter(request WaitRequest, now time.Time) *waiter {
	return &waiter{WaitRequest: request, began: now}
}

// tally is the state of the releases that are waited for.
type tally struct {
	ready           int
	unready, absent []bundle.Ref
}

func (t tally) total() int { return t.ready + len(t.unready) + len(t.absent) }

// look takes in the cluster's state, and returns nil to go on waiting.
func (w *waiter) look(evidence *bundle.Evidence, timeIsUp bool) *Waited {
	now := evidence.Time
	elapsed := now.Sub(w.began).Round(time.Second)
	if problem := releasesUnread(evidence); problem != "" {
		w.standing, w.readySince, w.failure = problem, time.Time{}, waitFailure{reason: problem, lacking: true}
	} else if ending := w.weigh(evidence, timeIsUp); ending != nil {
		ending.Summary += " after " + elapsed.String()
		return ending
	}
	if timeIsUp {
		timedOut := "timed out after " + w.Timeout.String()
		return w.giveUp(timedOut, timedOut)
	}
	// The first lists take a moment, and that is no news.
	if starting := w.known == nil && elapsed < 2*time.Second; !starting && w.Progress != nil {
		count, rest, _ := strings.Cut(w.standing, ";")
		if gist := count + message.Shape(rest); gist != w.said || now.Sub(w.saidAt) >= heartbeat {
			w.said, w.saidAt = gist, now
			w.Progress(w.standing)
		}
	}
	return nil
}

// giveUp ends the wait, in the words for a progress line and in those for a sentence about the wait.
func (w *waiter) giveUp(how, predicate string) *Waited {
	failure := w.failure
	failure.reason = "the wait " + predicate + ": " + failure.reason
	return &Waited{Summary: how + ": " + w.standing, failure: failure}
}

func (w *waiter) weigh(evidence *bundle.Evidence, timeIsUp bool) *Waited {
	now := evidence.Time
	t := w.count(evidence)
	lack := w.lack(t)
	w.standing = fmt.Sprintf("%d/%d ready", t.ready, t.total())
	if t.total() == 0 {
		w.standing = lack
	} else if lack != "" {
		w.standing += "; " + lack
	}
	w.failure = waitFailure{reason: w.standing, unready: t.unready, lacking: lack != ""}
	switch {
	case len(t.unready) > 0:
		verdict := analyze.Run(evidence)
		roots := rootsBehind(verdict, t.unready)
		if i := slices.IndexFunc(roots, func(r analyze.Root) bool { return r.Final }); w.FailFast && i >= 0 {
			summary := fmt.Sprintf("no retry can mend %s (%s); gave up with %s", roots[i].Ref, roots[i].Cause, w.standing)
			return &Waited{Summary: summary, failure: waitFailure{reason: summary, unready: t.unready}}
		}
		w.standing += "; waiting on " + describeWait(verdict, roots, t.unready)
		if len(roots) == 0 {
			w.failure.reason = w.standing
		}
	case lack == "":
		if w.readySince.IsZero() || w.grewAt.Equal(now) {
			w.readySince = now
		}
		// At the deadline there is no time left to settle, and only a growing set is a reason to doubt.
		if len(w.Targets) > 0 || now.Sub(w.readySince) >= w.Settle || timeIsUp && now.Sub(w.grewAt) >= w.Settle {
			return &Waited{Ready: true, Summary: w.standing}
		}
		w.standing += fmt.Sprintf("; watching %s for new releases", w.Settle)
		w.failure.reason = w.standing
		return nil
	}
	w.readySince = time.Time{}
	return nil
}

// lack says which releases have yet to be created, or is empty if none has.
func (w *waiter) lack(t tally) string {
	switch {
	case len(t.absent) == 1:
		return t.absent[0].String() + " does not exist yet"
	case len(t.absent) > 1:
		return fmt.Sprintf("%s and %d more do not exist yet", t.absent[0], len(t.absent)-1)
	case t.total() == 0:
		return "there is no HelmRelease yet"
	case t.total() < w.MinReleases:
		return fmt.Sprintf("waiting for at least %d releases to exist", w.MinReleases)
	}
	return ""
}

func (r WaitRequest) awaits(release *bundle.HelmRelease) bool {
	return !release.Origin.Gone() && (len(r.Targets) == 0 || slices.ContainsFunc(r.Targets, func(target bundle.Ref) bool {
		return target.Name == release.Name && (target.Namespace == "" || target.Namespace == release.Namespace)
	}))
}

func (w *waiter) count(evidence *bundle.Evidence) (t tally) {
	firstList := w.known == nil
	if firstList {
		w.known = map[bundle.Ref]bool{}
	}
	found := map[bundle.Ref]bool{}
	for _, release := range evidence.HelmReleases {
		ref := bundle.Ref{Kind: "HelmRelease", Namespace: release.Namespace, Name: release.Name}
		anywhere := bundle.Ref{Kind: ref.Kind, Name: ref.Name}
		if !w.awaits(release) {
			continue
		}
		if !w.known[ref] && !firstList {
			w.grewAt = evidence.Time
		}
		w.known[ref], found[ref], found[anywhere] = true, true, true
		if isReady(release) {
			t.ready++
		} else {
			t.unready = append(t.unready, ref)
		}
	}
	t.absent = slices.DeleteFunc(slices.Clone(w.Targets), func(target bundle.Ref) bool { return found[target] })
	return t
}

// isReady is Flux's own test of a dependency: Ready, and for the present spec.
func isReady(release *bundle.HelmRelease) bool {
	ready := apimeta.FindStatusCondition(release.Status.Conditions, "Ready")
	return ready != nil && ready.Status == "True" && release.DeletionTimestamp == nil &&
		cmp.Or(release.Status.ObservedGeneration, ready.ObservedGeneration) == release.Generation
}

// releasesUnread says why the list of HelmReleases cannot be trusted, or "" if it can.
func releasesUnread(evidence *bundle.Evidence) string {
	problem := "the HelmReleases have not been read yet"
	for _, read := range evidence.Reads {
		switch {
		case read.What != "helmreleases" && read.What != "cluster":
		case read.Outcome == bundle.NotServed:
			return "the cluster does not serve HelmReleases yet"
		case read.Outcome != bundle.OK:
			return "cannot read the HelmReleases: " + cmp.Or(read.Detail, string(read.Outcome))
		case read.What == "helmreleases":
			problem = ""
		}
	}
	return problem
}

// rootsBehind returns the roots that hold up any of the releases.
func rootsBehind(verdict *analyze.Verdict, releases []bundle.Ref) []analyze.Root {
	relevant := map[bundle.Ref]bool{}
	for _, ref := range releases {
		relevant[ref] = true
	}
	for _, blocked := range verdict.Blocked {
		for _, root := range blocked.Roots {
			relevant[root] = relevant[root] || relevant[blocked.Ref]
		}
	}
	return slices.DeleteFunc(slices.Clone(verdict.Roots), func(root analyze.Root) bool { return !relevant[root.Ref] })
}

// describeWait reads like "kubeovn, 4m0s: the pod is pulling ... (and 2 more)".
func describeWait(verdict *analyze.Verdict, roots []analyze.Root, unready []bundle.Ref) string {
	if len(roots) == 0 {
		return slices.MinFunc(unready, func(a, b bundle.Ref) int { return strings.Compare(a.String(), b.String()) }).Name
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
