package meanwhile

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/trace"
	"github.com/inquest/inquest/analyze/internal/when"
	"github.com/inquest/inquest/analyze/internal/words"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/message"
	"github.com/inquest/inquest/internal/kube/record"
)

// The codes that only leads have. docs/compare.md lists them.
const (
	codeOutage  = "no-endpoints"
	codeRefusal = "refusal"
	codeRollout = "rollout"
)

// leadOrder lists the codes of leads, from the one most likely to explain a failed test to the least.
var leadOrder = []string{CodeOOMKilled, CodeRestarted, codeOutage, codeRollout, CodeWarning, CodeLogError}

// happeningKey identifies a happening across runs. It leaves out what varies, such as pod names and numbers in a message.
type happeningKey struct {
	code    string
	subject trace.StableName
	detail  string
}

// happening is one thing that occurred in the cluster, such as the restart of a container, with each time that it
// occurred.
type happening struct {
	happeningKey
	about *cluster.Object
	times []occurrence
}

type occurrence struct {
	when.Interval
	text string
	// cite builds the citation on demand, since most occurrences are never shown.
	cite func() cluster.Citation
	// isDuringStartUp is set if the pod or its release was not ready yet. Errors are normal at that stage.
	isDuringStartUp bool
}

func at(moment time.Time) when.Interval { return when.Interval{Start: moment, End: moment} }

type gatherer struct {
	*trace.Result
	all   []*happening
	byKey map[happeningKey]*happening
	pods  map[cluster.Key]*cluster.Pod
}

// happeningsIn gathers all that could be a lead: logged errors, restarts, warnings, outages, rollouts and replaced
// pods.
func happeningsIn(r *trace.Result) []*happening {
	g := &gatherer{Result: r, byKey: map[happeningKey]*happening{}, pods: map[cluster.Key]*cluster.Pod{}}
	for _, p := range r.Index.Pods() {
		g.pods[p.Key] = p
		g.addErrors(p)
	}
	for c := range Restarts(r.Index) {
		g.addRestart(c)
	}
	for w := range Warnings(r.Index) {
		g.addWarning(w)
	}
	for _, outage := range r.Index.Evidence().Outages {
		g.addOutage(outage)
	}
	g.addNewReplicaSets()
	for _, key := range r.Index.WithEvents() {
		for _, e := range r.Index.AllEvents(key) {
			g.addPodReplacement(e)
		}
	}
	return g.all
}

// add records one occurrence. Occurrences with the same code, workload and detail belong to one happening. One without
// a time is dropped.
func (g *gatherer) add(code string, about *cluster.Object, detail string, o occurrence) {
	if o.Start.IsZero() {
		return
	}
	like := happeningKey{code, g.StableWorkload(about), detail}
	// Tests often run one workload in several generated namespaces. These match across runs, but within a run each
	// namespace keeps its own happenings.
	own := happeningKey{code, trace.StableName{Namespace: about.Namespace, Name: like.subject.Name}, detail}
	if g.byKey[own] == nil {
		g.byKey[own] = &happening{happeningKey: like, about: about}
		g.all = append(g.all, g.byKey[own])
	}
	g.byKey[own].times = append(g.byKey[own].times, o)
}

// isBeforeInstalled reports whether an object's release was still being installed for the first time.
func (g *gatherer) isBeforeInstalled(o *cluster.Object, moment time.Time) bool {
	owner := g.OwnerOf(o)
	return owner != nil && owner.IsRelease() && moment.Before(owner.Times.Ready)
}

// IsBeforeReady reports whether a pod was still starting at a moment. A pod that restarted or later failed a probe
// gives false, because its Ready condition then shows the recovery and not the start.
func IsBeforeReady(p *cluster.Pod, moment time.Time) bool {
	hasRestarted := slices.ContainsFunc(p.Containers, func(c *cluster.Container) bool { return c.Restarts() > 0 })
	if hasRestarted || !p.Ready() || hasLostReadiness(p) {
		return false
	}
	startUp := p.FineSince().Sub(p.Born())
	return moment.Before(p.FineSince()) && startUp < when.LongestAttempt
}

func hasLostReadiness(p *cluster.Pod) bool {
	return slices.ContainsFunc(cluster.WithReason(p.Events, "Unhealthy"), func(e *cluster.Event) bool { return e.First.Sub(p.Born()) > when.Grace })
}

func (g *gatherer) addRestart(c *cluster.Container) {
	exit := c.LastExit()
	if exit == nil {
		return
	}
	code, text := CodeRestarted, words.Capitalized(c.Title())+" restarted"
	if exit.Reason == "OOMKilled" {
		code, text = CodeOOMKilled, words.Capitalized(c.Title())+" was killed for lack of memory"
	} else if exit.ExitCode != kube.UnknownExitCode {
		text += fmt.Sprintf(", after it exited with status %d", exit.ExitCode)
	}
	ended := exit.FinishedAt.Time
	g.add(code, c.Pod.Object, c.Name, occurrence{
		Interval: when.Interval{Start: ended, End: when.Latest(ended, c.RunningSince())}, text: text + ".", isDuringStartUp: g.isBeforeInstalled(c.Pod.Object, ended),
		cite: func() cluster.Citation {
			return g.Index.CiteAt(c.Pod.Object, ended, fmt.Sprintf("reason: %s, exitCode: %d, restartCount: %d", exit.Reason, exit.ExitCode, c.Restarts()))
		},
	})
}

// addErrors adds the errors in a pod's logs. A line that both the recorder and a snapshot captured counts once.
func (g *gatherer) addErrors(p *cluster.Pod) {
	firstSeenIn := map[time.Time]*bundle.Log{}
	for _, log := range g.Index.Logs(p) {
		g.addErrorsOf(p, log, firstSeenIn)
	}
}

// addErrorsOf adds the errors in one log. firstSeenIn keeps an error from counting twice if two logs of a container
// overlap.
func (g *gatherer) addErrorsOf(p *cluster.Pod, log *bundle.Log, firstSeenIn map[time.Time]*bundle.Log) {
	withoutRunID := kube.WithoutRun(p.Namespace)
	for _, e := range g.Index.ErrorsInLog(log) {
		if other := firstSeenIn[e.Time]; other != nil && other != log && other.Container == log.Container {
			continue
		}
		firstSeenIn[e.Time] = log
		g.add(CodeLogError, p.Object, log.Container+" "+message.Shape(withoutRunID(e.Text())), occurrence{
			Interval: at(e.Time), text: "Container " + log.Container + " logged: " + record.Quote(e.Quotation()), cite: e.Citation,
			isDuringStartUp: IsBeforeReady(p, e.Time) || g.isBeforeInstalled(p.Object, e.Time),
		})
	}
}

func (g *gatherer) addOutage(outage bundle.Outage) {
	service, end := objectOrKey(g.Index, g.Index.Resolve(outage.Service)), cmp.Or(outage.End, g.Index.Now())
	text := "It had no ready endpoint for " + words.Span(end.Sub(outage.Start)) + "."
	if outage.End.IsZero() {
		text = "It lost its last ready endpoint."
	}
	g.add(codeOutage, service, "", occurrence{
		Interval: when.Interval{Start: outage.Start, End: end}, text: text,
		cite: func() cluster.Citation {
			return g.Index.Cite(outage.Origin, service.Key, outage.Start, "no endpoint is ready")
		},
	})
}

// addNewReplicaSets finds the rollouts of Deployments. The oldest ReplicaSet of a Deployment is its install, and is
// skipped.
func (g *gatherer) addNewReplicaSets() {
	sets, first := g.Index.OfKind(kinds.ReplicaSet), map[*cluster.Object]time.Time{}
	for _, set := range sets {
		if set.Meta != nil {
			first[set.Owner] = when.Earliest(first[set.Owner], set.Meta.CreationTimestamp.Time)
		}
	}
	for _, set := range sets {
		if set.Meta == nil || set.Owner == nil || !set.Meta.CreationTimestamp.After(first[set.Owner]) {
			continue
		}
		created := set.Meta.CreationTimestamp.Time
		g.add(codeRollout, set.Owner, "", occurrence{
			Interval: at(created), text: "It rolled out new pods.",
			cite: func() cluster.Citation {
				return g.Index.CiteAt(set, created, "creationTimestamp: "+created.UTC().Format(time.RFC3339))
			},
		})
	}
}

// addPodReplacement finds the rollouts of StatefulSets and DaemonSets, which have no ReplicaSet and delete their pods themselves.
func (g *gatherer) addPodReplacement(e *cluster.Event) {
	replacesPods := e.About.Is(kinds.StatefulSet) || e.About.Is(kinds.DaemonSet)
	if e.Reason == "SuccessfulDelete" && replacesPods {
		g.add(codeRollout, objectOrKey(g.Index, *e.About), "", g.occurrenceOf(e, "It took a pod away, as in a rollout: "+message.Head(e.Message)))
	}
}

func (g *gatherer) addWarning(w Warning) {
	o, p := g.occurrenceOf(w.Event, w.Reason+": "+w.Headline), g.pods[*w.About]
	podWasStarting := p != nil && IsBeforeReady(p, w.Last.Add(-when.SameMoment))
	isRoutine := p == nil && message.IsRoutineWarning(w.Reason)
	o.isDuringStartUp = g.isBeforeInstalled(w.Object, w.Last) || podWasStarting || isRoutine
	g.add(CodeWarning, w.Object, w.Reason+" "+message.Shape(kube.WithoutRun(w.Object.Namespace)(w.Headline)), o)
}

func (g *gatherer) occurrenceOf(e *cluster.Event, text string) occurrence {
	return occurrence{
		Interval: when.Interval{Start: e.First, End: e.Last}, text: text,
		cite: func() cluster.Citation { return g.Index.CiteEvent(e) },
	}
}
