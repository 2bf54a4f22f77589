package analyze

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/inquest/inquest/analyze/internal/health"
	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/analyze/internal/meanwhile"
	"github.com/inquest/inquest/analyze/internal/suite"
	"github.com/inquest/inquest/analyze/internal/trace"
	"github.com/inquest/inquest/analyze/internal/words"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/texts"
	"github.com/inquest/inquest/internal/kube"
	"github.com/inquest/inquest/internal/model/combine"
)

// This file judges each cluster of a run separately, and combines the results into one verdict.

// clusterNotJudged is the code of the doubt about a cluster whose capture could not be read.
const clusterNotJudged = "cluster-not-judged"

// judgedRun has the clusters of one run, in order of their names.
type judgedRun struct {
	clusters []judged
	// inputs are the inputs of the whole run. remotes are the releases that deploy from one of its clusters to another.
	inputs  []bundle.Input
	remotes []remoteRelease
}

// judgeRun judges every cluster. Something that also fails in the same cluster of a green run is not a root for that
// failure alone.
func judgeRun(evidence *bundle.Evidence, green []judgedRun) judgedRun {
	run := judgedRun{inputs: evidence.Inputs}
	perCluster := combine.PerCluster(evidence)
	greenGraphs := make([][]*trace.Result, len(perCluster))
	for i, own := range perCluster {
		for _, counterpart := range counterparts(own, len(perCluster), green) {
			greenGraphs[i] = append(greenGraphs[i], counterpart.Result)
		}
		run.clusters = append(run.clusters, judge(own, greenGraphs[i]))
	}
	run.remotes = findRemoteReleases(run.clusters)
	for i, own := range perCluster {
		// A release in another cluster waits for these objects, so a fault among them is a root whatever else has failed.
		if awaited := slices.Concat(run.awaitedIn(i), run.awaitedAsAWhole(i)); len(awaited) > 0 {
			run.clusters[i] = judge(own, greenGraphs[i], awaited...)
		}
	}
	return run
}

// finished returns the verdict on the run. See judged.finished.
func (run judgedRun) finished() *Verdict {
	for _, c := range run.clusters {
		c.finished()
	}
	return run.combined()
}

// combined returns the one verdict that covers the finished verdicts of all clusters.
func (run judgedRun) combined() *Verdict {
	if len(run.clusters) == 1 {
		if run.clusters[0].sawNoCluster() {
			run.clusters[0].leadWithTheOutput()
		}
		return run.clusters[0].verdict
	}
	run.dropRepeatedErrors()
	run.excuseEmptyClusters()
	for _, c := range run.clusters {
		setCluster(reflect.ValueOf(c.verdict), c.verdict.Label)
		for i, b := range c.verdict.Blocked {
			c.verdict.Blocked[i].RootClusters = slices.Repeat([]string{b.Cluster}, len(b.Roots))
		}
		c.doubtIfUnread()
		c.disownLeftOutClusters()
	}
	for _, remote := range run.remotes {
		run.follow(remote)
	}
	run.followManagers()
	run.untieBystanders()
	worstFirst := slices.Clone(run.clusters)
	slices.SortStableFunc(worstFirst, func(a, b judged) int { return slices.Compare(run.rank(b), run.rank(a)) })

	v := &Verdict{Schema: verdictSchema, Outcome: worstFirst[0].verdict.Outcome, Inputs: slices.Clone(run.inputs)}
	for _, c := range worstFirst {
		v.add(c.verdict)
	}
	for _, c := range run.clusters {
		v.Clusters = append(v.Clusters, c.ownOutcome())
	}
	if v.Outcome != Inconclusive {
		v.Doubts = list.Where(v.Doubts, func(doubt Finding) bool { return doubt.Code == clusterNotJudged })
	}
	if len(v.Roots) > 0 && worstFirst[0].Index.Evidence().Output == nil {
		v.Tests = slices.DeleteFunc(v.Tests, func(test Test) bool { return test.Name == suite.WholeCommand })
	}
	slices.SortStableFunc(v.Gaps, func(a, b Gap) int { return strings.Compare(a.Why, b.Why) })
	v.Summary = v.summarizeClusters(worstFirst[0].verdict)
	if v.Outcome == Healthy {
		v.Summary += run.vanishedClause()
	}
	v.Comparison = combineDiffs(v, worstFirst)
	tidy(worstFirst[0].Index.Scrub, reflect.ValueOf(v))
	return v
}

// setCluster fills in every field called Cluster, at any depth.
func setCluster(value reflect.Value, name string) {
	switch value.Kind() {
	case reflect.Pointer:
		setCluster(value.Elem(), name)
	case reflect.Slice:
		for i := range value.Len() {
			setCluster(value.Index(i), name)
		}
	case reflect.Struct:
		for i := range value.NumField() {
			if field := value.Field(i); value.Type().Field(i).Name == "Cluster" {
				field.SetString(name)
			} else if field.CanSet() {
				setCluster(field, name)
			}
		}
	default:
	}
}

// doubtIfUnread replaces the verdict on a cluster whose capture could not be opened by one doubt.
func (j judged) doubtIfUnread() {
	v := j.verdict
	i := slices.IndexFunc(v.Gaps, func(gap Gap) bool { return gap.What == combine.ReadCluster })
	if i < 0 {
		return
	}
	text := "This cluster was not judged: " + v.Gaps[i].Detail + ". To settle it, capture it again, or leave it out."
	v.Summary, v.Gaps = "it could not be read", v.Gaps[i:i+1]
	v.Doubts = []Finding{{Cluster: v.Label, Code: clusterNotJudged, Text: text}}
}

// severity scores the state of a cluster, from 0 for healthy up to a failure with a known cause.
func (j judged) severity() int {
	const healthy, onlyTheTestFailed, inDoubt, blocked, unfinished, givenUpOn, failing = 0, 1, 2, 3, 4, 5, 6
	v := j.verdict
	switch {
	case len(v.Roots) > 0 && slices.ContainsFunc(j.Roots(), (*trace.Node).Fails), slices.ContainsFunc(j.rootsBesideTheGraph(), namesAFault):
		return failing
	case len(v.Roots) > 0 && slices.ContainsFunc(j.Roots(), hasFailedAttempt):
		return givenUpOn
	case len(v.Roots) > 0:
		return unfinished
	case v.Outcome == Failed:
		return blocked
	case v.Outcome == Healthy:
		return healthy
	case j.ownOutcome().Outcome == Healthy:
		return onlyTheTestFailed
	}
	return inDoubt
}

func namesAFault(root Finding) bool {
	return !slices.Contains([]Cause{CauseInProgress, CauseHelmTimeout, CauseUnknown}, Cause(root.Code))
}

func hasFailedAttempt(n *trace.Node) bool { return n.Finding.Attempt.Failure != nil }

// ownOutcome is the state of the cluster itself. A failed test puts the run in doubt, but not each of its clusters.
func (j judged) ownOutcome() Cluster {
	v := j.verdict
	if len(v.Doubts) == 1 && v.Doubts[0].Code == health.TestFailed {
		return Cluster{Name: v.Label, Outcome: Healthy, Summary: health.AllReady(j.Result)}
	}
	return Cluster{Name: v.Label, Outcome: v.Outcome, Summary: v.Summary}
}

// add merges the verdict on one cluster into v. Callers add the cluster that is worst off first.
func (v *Verdict) add(own *Verdict) {
	if v.Time.Before(&own.Time) {
		v.Time = own.Time
	}
	if v.TestStatus == nil || *v.TestStatus == 0 {
		v.TestStatus = cmp.Or(own.TestStatus, v.TestStatus)
	}
	v.Run = cmp.Or(v.Run, own.Run)
	v.Roots, v.Blocked, v.Edges = append(v.Roots, own.Roots...), append(v.Blocked, own.Blocked...), append(v.Edges, own.Edges...)
	v.Notes, v.Gaps, v.Releases = append(v.Notes, own.Notes...), append(v.Gaps, own.Gaps...), append(v.Releases, own.Releases...)
	for _, doubt := range own.Doubts {
		isRepeat := func(other Finding) bool { return other.Code == health.TestFailed && other.Text == doubt.Text }
		if !slices.ContainsFunc(v.Doubts, isRepeat) {
			v.Doubts = append(v.Doubts, doubt)
		}
	}
	v.addTests(own.Tests)
	v.addWaiters(own.Waiters)
	v.Resources.add(own.Label, own.Resources)
	if own.Details != nil {
		v.Details = cmp.Or(v.Details, &Details{})
		v.Details.add(own.Details)
	}
}

// addTests merges one cluster's tests into v. A test that several clusters share is listed once, with the leads from
// all of them.
func (v *Verdict) addTests(tests []Test) {
	type identity struct {
		name, message string
		status        bundle.TestResult
	}
	places := map[identity]int{}
	for i, test := range v.Tests {
		places[identity{test.Name, test.Message, test.Status}] = i
	}
	for _, test := range tests {
		i, isListed := places[identity{test.Name, test.Message, test.Status}]
		if !isListed {
			v.Tests = append(v.Tests, test)
			continue
		}
		listed := &v.Tests[i]
		// A remark may say that nothing was found only if that holds for every cluster.
		hasFirstLeads := len(v.Roots) == 0 && len(listed.Meanwhile) == 0 && len(test.Meanwhile) > 0
		if test.Remark != "" && (hasFirstLeads || strings.HasPrefix(listed.Remark, meanwhile.NothingFound)) {
			listed.Remark = test.Remark
		}
		listed.Meanwhile = append(listed.Meanwhile, test.Meanwhile...)
	}
}

// addWaiters merges one cluster's waits into v. Of a wait that several clusters share, it keeps the copy that leads to
// a root.
func (v *Verdict) addWaiters(waiters []Waiter) {
	earlier := v.Waiters
	for _, w := range waiters {
		i := slices.IndexFunc(earlier, func(other Waiter) bool {
			return other.Command == w.Command && other.Source == w.Source && other.Time.Equal(&w.Time)
		})
		if i < 0 {
			v.Waiters = append(v.Waiters, w)
		} else if len(v.Waiters[i].Chain) == 0 && len(w.Chain) > 0 {
			v.Waiters[i] = w
		}
	}
	slices.SortStableFunc(v.Waiters, func(a, b Waiter) int { return a.Time.Compare(b.Time.Time) })
}

func (r *Resources) add(cluster string, own Resources) {
	// A resource shortage is confirmed if any cluster confirms it, and ruled out only if every cluster rules it out.
	isConfirmed := r.Status == resourcesConfirmed
	if r.Status == "" || !isConfirmed && own.Status != resourcesRuledOut {
		r.Status = own.Status
	}
	r.Text = strings.TrimPrefix(r.Text+"; in "+cluster+": "+own.Text, "; ")
	r.Nodes = append(r.Nodes, own.Nodes...)
	r.OOMKills += own.OOMKills
	r.Evictions += own.Evictions
	r.SchedulingFailures += own.SchedulingFailures
}

func (d *Details) add(own *Details) {
	d.Objects, d.Moments = append(d.Objects, own.Objects...), append(d.Moments, own.Moments...)
	slices.SortStableFunc(d.Moments, func(a, b Moment) int { return a.Time.Compare(b.Time.Time) })
	d.LeftOut, d.MomentsLeftOut = d.LeftOut+own.LeftOut, d.MomentsLeftOut+own.MomentsLeftOut
	if len(d.Messages) == 0 {
		d.Messages = own.Messages
	}
	if len(d.Output) == 0 {
		d.Output = own.Output
	}
}

// mostNamedClusters is how many clusters a headline names.
const mostNamedClusters = 3

// summarizeClusters says where the trouble is, as in "in workload: 1 root cause".
func (v *Verdict) summarizeClusters(worst *Verdict) string {
	if v.Outcome == Healthy {
		return fmt.Sprintf("all %d clusters are healthy", len(v.Clusters))
	}
	if !slices.ContainsFunc(v.Clusters, func(c Cluster) bool { return c.Outcome != Healthy }) {
		return fmt.Sprintf("the test failed, but all %d clusters are healthy", len(v.Clusters))
	}
	var withRoots []string
	for _, root := range v.Roots {
		if !slices.Contains(withRoots, root.Cluster) {
			withRoots = append(withRoots, root.Cluster)
		}
	}
	if len(withRoots) > 1 {
		return texts.Counted(len(v.Roots), "root cause") + ", in " + words.Listed(withRoots, mostNamedClusters)
	}
	return "in " + worst.Label + ": " + worst.Summary
}

// vanishedClause names the clusters that were judged on their last recorded state. It is empty if there are none.
func (run judgedRun) vanishedClause() string {
	var vanished []string
	for _, c := range run.clusters {
		if c.Index.WasCleanedUp() {
			vanished = append(vanished, c.verdict.Label)
		}
	}
	if len(vanished) == 0 {
		return ""
	}
	return "; " + words.Listed(vanished, mostNamedClusters) + " vanished, so the last recorded state was judged"
}

// stableCluster returns a cluster's name without the generated part that differs from run to run.
func stableCluster(name string) string { return kube.WithoutAnyRun(name) }

// isSameCluster compares the names of clusters in two runs. The cluster of a single-cluster run has an empty name,
// which matches any.
func isSameCluster(a, b string) bool {
	return a == "" || b == "" || stableCluster(a) == stableCluster(b)
}
