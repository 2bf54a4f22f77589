package analyze

import (
	"cmp"
	"errors"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/health"
	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/analyze/internal/suite"
	"github.com/inquest/inquest/analyze/internal/when"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/texts"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/model/analysis"
	"github.com/inquest/inquest/internal/model/combine"
)

// This file gives the verdict on one object or on some namespaces, called the subject. That verdict has two sets of
// roots: the run's own roots that concern the subject, which draw on the tests' errors, and the roots found by judging
// the cluster again with the subject in place of the tests.

// About returns the verdict on the subject of a question, with its Details. It is an error if the subject is absent or ambiguous.
func (internalAPI) About(evidence *bundle.Evidence, q analysis.Question) (*Verdict, error) {
	run := judgeRun(evidence, nil)
	scrub := run.clusters[0].Index.Scrub
	object, err := run.lookUp(q)
	if err != nil {
		return nil, errors.New(scrub(err.Error()))
	}
	var answers []answer
	for i, own := range combine.PerCluster(evidence) {
		if a, isThere := run.clusters[i].answer(own, object, q.Namespaces); isThere {
			if len(run.clusters) > 1 {
				a.cluster = own.Label
			}
			answers = append(answers, a)
		}
		inspect(run.clusters[i])
	}
	v := run.combined()
	v.narrowTo(answers, titleOf(object, q.Namespaces))
	tidy(scrub, reflect.ValueOf(v))
	return v, nil
}

func titleOf(object cluster.Key, namespaces []string) string {
	if object.Name != "" {
		return object.Title()
	}
	return kinds.Namespace.Name + " " + strings.Join(namespaces, ", ")
}

// answer is the verdict on the subject in one cluster.
type answer struct {
	*Verdict
	// cluster is empty if the run has only one.
	cluster string
	subject suite.Subject
	// members holds the subject's objects at every moment that was judged.
	members map[Ref]bool
	// way names the objects on the path from the subject to its root, without either end.
	way []string
}

func (a answer) covers(cluster string, ref Ref) bool {
	isInNamespaces := slices.Contains(a.subject.Namespaces, ref.Namespace)
	isTheObject := ref == a.subject.Object.Ref && ref.Name != ""
	isInSubject := isInNamespaces || a.members[ref] || isTheObject
	return cluster == a.cluster && isInSubject
}

func (j judged) subjectOf(object cluster.Key, namespaces []string) suite.Subject {
	if object.Name == "" {
		return suite.Subject{Namespaces: namespaces}
	}
	return j.SubjectOf(object)
}

// holds reports whether the subject exists in this state. An empty namespace does not count.
func (j judged) holds(subject suite.Subject) bool {
	if len(subject.Namespaces) == 0 {
		return j.Index.Living(subject.Object) != nil
	}
	return slices.ContainsFunc(j.Index.Pods(), func(p *cluster.Pod) bool { return p.Living() && subject.Covers(p.Key) })
}

// answer judges the subject in the final state or, if it is gone by then, when a test failed.
func (j judged) answer(evidence *bundle.Evidence, object cluster.Key, namespaces []string) (a answer, isThere bool) {
	subject := j.subjectOf(object, namespaces)
	if !slices.ContainsFunc(j.knownKeys(), subject.Covers) {
		return a, false
	}
	a = j.ask(evidence, subject)
	for _, state := range j.earlier {
		then := state.subjectOf(object, namespaces)
		for key := range then.Members {
			a.members[key.Ref] = true
		}
		if len(a.Roots) > 0 || j.holds(subject) || !state.holds(then) {
			continue
		}
		if earlier := state.ask(combine.At(evidence, state.Time), then); len(earlier.Roots) > 0 {
			a.Verdict, a.way = earlier.Verdict, earlier.way
			for i := range a.Roots {
				a.Roots[i].AsOf = &AsOf{Time: cluster.Stamp(state.Time), Deleted: true, Test: state.tests[0]}
			}
		}
	}
	return a, true
}

// ask judges one state of a cluster again, with the question in the place of its tests.
func (j judged) ask(evidence *bundle.Evidence, subject suite.Subject) answer {
	untested := *evidence
	untested.TestStatus, untested.Tests, untested.Output, untested.Began = nil, nil, nil, time.Time{}
	ix, units := readUnits(&untested)
	units.Suite.Ask(subject, when.Interval{Start: when.Earliest(evidence.Began, ix.Now().Add(-suite.AssumedSpan)), End: ix.Now()})
	asked := judgeUnits(ix, units, nil, nil)

	v := asked.verdict
	v.Doubts = nil
	if doubts := health.DoubtsAbout(asked.Result, subject); len(doubts) > 0 {
		v.Summary = doubts[0].Headline
		for _, doubt := range doubts {
			v.Doubts = append(v.Doubts, finding(doubt.Note))
		}
	}
	a := answer{Verdict: asked.finished(), subject: subject, members: map[Ref]bool{}}
	for key := range subject.Members {
		a.members[key.Ref] = true
	}
	if n := asked.Node(subject.Object); n != nil {
		for _, step := range n.PathToRoot() {
			if step != n && !step.IsRoot {
				a.way = append(a.way, step.Name)
			}
		}
	}
	return a
}

// narrowTo turns the verdict on a run into the one on a subject.
func (v *Verdict) narrowTo(answers []answer, title string) {
	covers := func(cluster string, ref Ref) bool {
		return slices.ContainsFunc(answers, func(a answer) bool { return a.covers(cluster, ref) })
	}
	whole := *v
	v.About, v.Doubts, v.Notes, v.Clusters = title, nil, nil, nil
	v.Roots = list.Where(v.Roots, func(root Root) bool { return whole.concerns(root, covers) })
	for _, a := range answers {
		v.takeAnswer(a)
	}
	v.dropWhatLeadsElsewhere(covers)
	for _, c := range whole.Clusters {
		if i := slices.IndexFunc(answers, func(a answer) bool { return a.cluster == c.Name }); i >= 0 || v.hasRootIn(c.Name) {
			v.Clusters = append(v.Clusters, v.outcomeIn(c.Name))
		}
	}
	switch i := slices.IndexFunc(answers, func(a answer) bool { return len(a.Doubts) > 0 }); {
	case len(v.Roots) > 0:
		v.Outcome, v.Doubts, v.Summary = Failed, nil, title+" has "+texts.Counted(len(v.Roots), "root cause")
		if way := answers[0].way; len(way) > 0 {
			v.Summary += ", by way of " + strings.Join(way, " > ")
		}
	case i >= 0:
		v.Outcome, v.Summary = Inconclusive, answers[i].Summary
	default:
		v.Outcome, v.Summary = Healthy, "nothing of "+title+" is failing or unready"
	}
}

// concerns reports whether the subject is a root, lies on its trail, or is blocked behind it.
func (v *Verdict) concerns(root Root, covers func(cluster string, ref Ref) bool) bool {
	isOnTrail := slices.ContainsFunc(root.Trail, func(step Step) bool { return covers(root.Cluster, step.Ref) })
	isBlocked := slices.ContainsFunc(v.Blocked, func(b Blocked) bool { return covers(b.Cluster, b.Ref) && b.isBehind(root) })
	isRootOrCulprit := covers(root.Cluster, root.Ref) || covers(root.Cluster, root.Culprit.Ref)
	return isRootOrCulprit || isOnTrail || isBlocked
}

func (b Blocked) isBehind(root Root) bool {
	for i, ref := range b.Roots {
		if ref == root.Ref && (i >= len(b.RootClusters) || b.RootClusters[i] == root.Cluster) {
			return true
		}
	}
	return false
}

// takeAnswer adds an answer's roots that the run's verdict lacks, and its doubts and notes on the subject.
func (v *Verdict) takeAnswer(a answer) {
	setCluster(reflect.ValueOf(a.Verdict), a.cluster)
	for _, root := range a.Roots {
		isKnown := slices.ContainsFunc(v.Roots, func(other Root) bool {
			hasSameFault := other.Cause == root.Cause && other.Culprit.Ref == root.Culprit.Ref
			return other.Cluster == root.Cluster && (other.Ref == root.Ref || hasSameFault)
		})
		// The run's verdict may have traced this root to a deeper one, in another cluster or with the help of a test's
		// error.
		isFollowedFurther := slices.ContainsFunc(v.Blocked, func(b Blocked) bool {
			return b.Cluster == root.Cluster && b.Ref == root.Ref && slices.ContainsFunc(v.Roots, b.isBehind)
		})
		if !isKnown && !isFollowedFurther {
			v.Roots = append(v.Roots, root)
			v.takeCascade(a.Verdict, root.Ref)
		}
	}
	for i, b := range v.Blocked {
		if a.cluster != "" && len(b.RootClusters) < len(b.Roots) {
			v.Blocked[i].Cluster = cmp.Or(b.Cluster, a.cluster)
			v.Blocked[i].RootClusters = append(b.RootClusters, slices.Repeat([]string{a.cluster}, len(b.Roots)-len(b.RootClusters))...)
		}
	}
	v.Doubts = append(v.Doubts, a.Doubts...)
	v.Notes = append(v.Notes, list.Where(a.Notes, func(note Finding) bool { return a.covers(note.Cluster, note.Ref) })...)
}

// dropWhatLeadsElsewhere keeps the tests, releases and edges that have to do with the subject or its roots.
func (v *Verdict) dropWhatLeadsElsewhere(covers func(cluster string, ref Ref) bool) {
	type placed struct {
		cluster string
		ref     Ref
	}
	isKept := map[placed]bool{}
	var tests []string
	for _, root := range v.Roots {
		isKept[placed{root.Cluster, root.Ref}], tests = true, append(tests, root.Tests...)
	}
	v.Notes = list.Where(v.Notes, func(note Finding) bool { return !isKept[placed{note.Cluster, note.Ref}] })
	var blocked []Blocked
	for _, b := range v.Blocked {
		kept := Blocked{Ref: b.Ref, Cluster: b.Cluster}
		for _, root := range list.Where(v.Roots, b.isBehind) {
			kept.Roots = append(kept.Roots, root.Ref)
			if root.Cluster != "" {
				kept.RootClusters = append(kept.RootClusters, root.Cluster)
			}
		}
		if len(kept.Roots) > 0 && !isKept[placed{b.Cluster, b.Ref}] {
			blocked, isKept[placed{b.Cluster, b.Ref}] = append(blocked, kept), true
		}
	}
	matters := func(cluster string, ref Ref) bool { return isKept[placed{cluster, ref}] || covers(cluster, ref) }
	v.Blocked = blocked
	v.Edges = list.Where(v.Edges, func(e Edge) bool { return matters(e.Cluster, e.From) && matters(cmp.Or(e.ToCluster, e.Cluster), e.To) })
	v.Releases = list.Where(v.Releases, func(release Release) bool { return matters(release.Cluster, release.Ref) })
	v.Waiters = list.Where(v.Waiters, func(w Waiter) bool { return matters(w.Cluster, w.Target) })
	v.Tests = list.Where(v.Tests, func(test Test) bool { return slices.Contains(tests, test.Name) })
}

func (v *Verdict) hasRootIn(cluster string) bool {
	return slices.ContainsFunc(v.Roots, func(root Root) bool { return root.Cluster == cluster })
}

// outcomeIn says how the subject fares in one of several clusters.
func (v *Verdict) outcomeIn(cluster string) Cluster {
	switch {
	case v.hasRootIn(cluster):
		return Cluster{Name: cluster, Outcome: Failed, Summary: "a root cause is here"}
	case len(v.Roots) > 0 && slices.ContainsFunc(v.Blocked, func(b Blocked) bool { return b.Cluster == cluster }):
		return Cluster{Name: cluster, Outcome: Failed, Summary: "it is blocked from another cluster"}
	case slices.ContainsFunc(v.Doubts, func(doubt Finding) bool { return doubt.Cluster == cluster }):
		return Cluster{Name: cluster, Outcome: Inconclusive, Summary: "it is not known to be ready here"}
	}
	return Cluster{Name: cluster, Outcome: Healthy, Summary: "nothing of it is failing here"}
}
