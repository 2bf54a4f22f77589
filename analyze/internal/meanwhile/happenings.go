package meanwhile

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/trace"
	"github.com/inquest/inquest/analyze/internal/when"
	"github.com/inquest/inquest/analyze/internal/words"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/message"
)

// The codes of leads. docs/compare.md lists them.
const (
	codeOOMKilled = "oom-killed"
	codeRestarted = "restarted"
	codeOutage    = "no-endpoints"
	codeRollout   = "rollout"
	codeWarning   = "warning-event"
	codeLogError  = "log-error"
)

// order has the most telling first.
var order = []string{codeOOMKilled, codeRestarted, codeOutage, codeRollout, codeWarning, codeLogError}

// likeness is what a happening has in common with its like in another run.
type likeness struct {
	code    string
	subject trace.StableName
	detail  string
}

// happening is something that a cluster did, once or again and again.
type happening struct {
	likeness
	about *cluster.Object
	times []occurrence
}

type occurrence struct {
	when.Interval
	text string
	// cite is put off, since most occurrences are never shown.
	cite func() cluster.Citation
	// isOfStartUp marks what came before its pod or release was ready.
	isOfStartUp bool
}

func at(moment time.Time) when.Interval { return when.Interval{Start: moment, End: moment} }

type gatherer struct {
	*trace.Result
	all    []*happening
	byLike map[likeness]*happening
	pods   map[cluster.Key]*cluster.Pod
}

func happeningsIn(r *trace.Result) []*happening {
	g := &gatherer{Result: r, byLike: map[likeness]*happening{}, pods: map[cluster.Key]*cluster.Pod{}}
	for _, p := range r.Index.Pods() {
		g.pods[p.Key] = p
		for _, c := range p.Containers {
			g.addRestart(c)
		}
		for _, log := range r.Index.Logs(p) {
			g.addErrors(p, log)
		}
	}
	for _, outage := range r.Index.Evidence().Outages {
		g.addOutage(outage)
	}
	g.addNewReplicaSets()
	for _, key := range r.Index.WithEvents() {
		for _, e := range r.Index.AllEvents(key) {
			g.addEvent(e)
		}
	}
	return g.all
}

func (g *gatherer) add(code string, about *cluster.Object, detail string, o occurrence) {
	if o.Start.IsZero() {
		return
	}
	like := likeness{code, g.StableWorkload(about), detail}
	// Tests in namespaces of their own are alike, but each has its own happenings.
	own := likeness{code, trace.StableName{Namespace: about.Namespace, Name: like.subject.Name}, detail}
	if g.byLike[own] == nil {
		g.byLike[own] = &happening{likeness: like, about: about}
		g.all = append(g.all, g.byLike[own])
	}
	g.byLike[own].times = append(g.byLike[own].times, o)
}

func (g *gatherer) object(key cluster.Key) *cluster.Object {
	return cmp.Or(g.Index.Object(key), &cluster.Object{Key: key})
}

// isBeforeInstalled reports whether an object's release was still being installed for the first time.
func (g *gatherer) isBeforeInstalled(o *cluster.Object, moment time.Time) bool {
	owner := g.OwnerOf(o)
	return owner != nil && owner.IsRelease() && moment.Before(owner.Times.Ready)
}

// isBeforeReady cannot go by a pod that has been unready since, as its condition then has a later time.
func isBeforeReady(p *cluster.Pod, moment time.Time) bool {
	hasRestarted := slices.ContainsFunc(p.Containers, func(c *cluster.Container) bool { return c.Restarts() > 0 })
	return !hasRestarted && p.Ready() && moment.Before(p.FineSince()) && p.FineSince().Sub(p.Born()) < when.LongestAttempt && !hasLostReadiness(p)
}

func hasLostReadiness(p *cluster.Pod) bool {
	return slices.ContainsFunc(cluster.WithReason(p.Events, "Unhealthy"), func(e *cluster.Event) bool { return e.First.Sub(p.Born()) > when.Grace })
}

func (g *gatherer) addRestart(c *cluster.Container) {
	exit := c.LastExit()
	if exit == nil || c.Restarts() == 0 && !c.OOMKilled() {
		return
	}
	code, text := codeRestarted, words.Capitalized(c.Title())+" restarted"
	if exit.Reason == "OOMKilled" {
		code, text = codeOOMKilled, words.Capitalized(c.Title())+" was killed for lack of memory"
	} else if exit.ExitCode != kube.UnknownExitCode {
		text += fmt.Sprintf(", after it exited with status %d", exit.ExitCode)
	}
	ended := exit.FinishedAt.Time
	g.add(code, c.Pod.Object, c.Name, occurrence{
		Interval: when.Interval{Start: ended, End: when.Latest(ended, c.RunningSince())}, text: text + ".", isOfStartUp: g.isBeforeInstalled(c.Pod.Object, ended),
		cite: func() cluster.Citation {
			return g.Index.CiteAt(c.Pod.Object, ended, fmt.Sprintf("reason: %s, exitCode: %d, restartCount: %d", exit.Reason, exit.ExitCode, c.Restarts()))
		},
	})
}

func (g *gatherer) addErrors(p *cluster.Pod, log *bundle.Log) {
	if !message.HasErrorLine(cluster.RawTail(log)) {
		return // which spares it the scrubbing
	}
	steady := kube.WithoutRun(p.Namespace)
	for line := range message.ErrorLines(g.Index.Tail(log)) {
		g.add(codeLogError, p.Object, log.Container+" "+message.Shape(steady(line.Text)), occurrence{
			Interval: at(line.Time), text: "Container " + log.Container + " logged: " + line.Text,
			isOfStartUp: isBeforeReady(p, line.Time) || g.isBeforeInstalled(p.Object, line.Time),
			cite:        func() cluster.Citation { return g.Index.CiteLine(log, line) },
		})
	}
}

func (g *gatherer) addOutage(outage bundle.Outage) {
	service, end := g.object(g.Index.Resolve(outage.Service)), cmp.Or(outage.End, g.Index.Now())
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

// addNewReplicaSets finds the rollouts of Deployments. A first ReplicaSet is an install.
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

func (g *gatherer) addEvent(e *cluster.Event) {
	about, said := g.object(*e.About), message.Head(e.Message)
	o := occurrence{Interval: when.Interval{Start: e.First, End: e.Last}, cite: func() cluster.Citation { return g.Index.CiteEvent(e) }}
	switch {
	case e.Reason == "SuccessfulDelete" && (about.Is(kinds.StatefulSet) || about.Is(kinds.DaemonSet)):
		o.text = "It took a pod away, as in a rollout: " + said
		g.add(codeRollout, about, "", o)
	case e.Type == corev1.EventTypeWarning && e.Reason != "BackOff": // a restart is told of apart
		p := g.pods[*e.About]
		o.text = e.Reason + ": " + said
		o.isOfStartUp = g.isBeforeInstalled(about, e.Last) || p != nil && isBeforeReady(p, e.Last.Add(-when.SameMoment)) || message.IsRoutineWarning(e.Reason) && p == nil
		g.add(codeWarning, about, e.Reason+" "+message.Shape(kube.WithoutRun(about.Namespace)(said)), o)
	}
}
