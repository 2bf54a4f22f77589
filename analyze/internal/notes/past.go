package notes

import (
	"fmt"
	"slices"
	"strings"

	"github.com/inquest/inquest/analyze/internal/cause"
	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/deploy"
	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/analyze/internal/trace"
	"github.com/inquest/inquest/analyze/internal/words"
	"github.com/inquest/inquest/internal/kube"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/message"
	"github.com/inquest/inquest/internal/kube/record"
)

// OfThePast returns notes on failures that have recovered, and on CronJobs that log the same warning in every run.
func OfThePast(r *trace.Result) []cause.Note {
	return slices.Concat(repeatedWarnings(r.Index), recoveries(r), restarts(r))
}

// recoveries returns a note for each release that is Ready, but failed on the way.
func recoveries(r *trace.Result) (notes []cause.Note) {
	ix := r.Index
	for _, n := range r.Nodes {
		if n.Standing != deploy.Ready {
			continue
		}
		if failures := n.FailedAttempts(); len(failures) > 0 {
			first, count := failures[0], deploy.Total(deploy.CountByReason(failures))
			text := fmt.Sprintf("It failed %s and then recovered. First %s: %s", words.Times(count), first.Reason, first.Text(ix))
			notes = append(notes, note(n.Key, "recovered", text, ix.Cite(first.Origin, n.Key, first.First, first.Text(ix))))
		} else if n.Forgotten != nil {
			notes = append(notes, note(n.Key, "recovered", "It failed and then recovered; the error is gone.", n.Cite(ix, *n.Forgotten)))
		}
	}
	return notes
}

// restarts reports the containers that restarted, and that no root or other note shows to be crashing. The replicas of a workload share one note.
func restarts(r *trace.Result) (notes []cause.Note) {
	type container struct {
		workload cluster.Key
		name     string
		// isOOMKill gives an OOM-killed replica its own note, even if another replica's crash already has one.
		isOOMKill bool
	}
	reported := map[container]bool{}
	// In a failed run, the restarts of pods that are unready or gone would only be noise. In a green run they are all
	// reported, because a gate such as --fail-on needs them.
	ix := r.Index
	isGreen := ix.TestPassed() || !ix.TestFailed() && len(r.Roots()) == 0
	isWorthANote := func(c *cluster.Container) bool {
		if isGreen && (!ix.Crashing(c) || !ix.Present(c.Pod)) {
			return true
		}
		return c.Pod.Fine() && !isCulprit(r, c.Pod) && !ix.Flapping(c)
	}
	for _, p := range ix.Pods() {
		for _, c := range p.Containers {
			key := container{p.Top().Key, c.Name, c.LastCrash() != nil && c.LastCrash().Reason == "OOMKilled"}
			isUnreportedRestart := c.Restarts() > 0 && !reported[key]
			if isUnreportedRestart && isWorthANote(c) {
				reported[key] = true
				notes = append(notes, restarted(ix, c))
			}
		}
	}
	return notes
}

func isCulprit(r *trace.Result, p *cluster.Pod) bool {
	owner := r.OwnerOf(p.Object)
	return owner != nil && (owner.IsRoot || owner.Fails()) && owner.Finding.Culprit.Key == p.Key
}

// restarted returns the note for a container that has restarted, with its last exit and last logged error.
func restarted(ix *cluster.Index, c *cluster.Container) cause.Note {
	text := words.Capitalized(c.Title()) + " restarted " + words.Times(c.Restarts())
	if exit := c.LastCrash(); exit != nil && exit.ExitCode != kube.UnknownExitCode {
		text += fmt.Sprintf(" (%s, status %d)", exit.Reason, exit.ExitCode)
	} else if exit != nil && exit.Reason != "" {
		text += " (" + exit.Reason + ")"
	}
	if c.Pod.Fine() && !ix.Flapping(c) && !ix.Crashing(c) {
		text += " and is fine now"
	}
	text += "."
	// The log of the instance that runs now does not say why the last one ended.
	var evidence []cluster.Citation
	if log := ix.Log(c, true); log == nil || log.Previous || !c.Running() {
		evidence = ix.CiteLog(c, true, 1)
	}
	if len(evidence) > 0 {
		text += " It logged: " + strings.TrimPrefix(evidence[0].Text, "log: ")
	}
	evidence = append(evidence, ix.CiteAt(c.Pod.Object, c.RunningSince(), fmt.Sprint("restartCount is ", c.Restarts())))
	return note(c.Pod.Top().Key, "restarted", text, evidence...)
}

// repeatedWarnings finds CronJobs whose runs all succeed but log the same warning, such as a backup that finds no
// database.
func repeatedWarnings(ix *cluster.Index) (notes []cause.Note) {
	runs := map[cluster.Key][]*cluster.Pod{}
	for _, p := range list.Where(ix.Pods(), (*cluster.Pod).Finished) {
		if cron := p.Ancestor(kinds.CronJob); cron != nil {
			runs[cron.Key] = append(runs[cron.Key], p)
		}
	}
	for _, key := range cluster.SortedKeys(runs) {
		if slices.ContainsFunc(runs[key], (*cluster.Pod).Unready) {
			continue
		}
		logged := list.Where(runs[key], func(p *cluster.Pod) bool { return len(ix.Logs(p)) > 0 })
		if evidence := commonWarning(ix, logged); len(evidence) > 1 {
			text := fmt.Sprintf("Its last %d runs succeeded, and each logged: %s", len(evidence), evidence[len(evidence)-1].Text)
			notes = append(notes, note(key, "repeats-warning", text, evidence...))
		}
	}
	return notes
}

// maxLinesPerRun is how many lines of each run's log are searched.
const maxLinesPerRun = 500

// commonWarning cites, from each run, the first warning that all of them logged.
func commonWarning(ix *cluster.Index, runs []*cluster.Pod) []cluster.Citation {
	var shapes []string
	byShape := map[string][]cluster.Citation{}
	for i, p := range runs {
		for _, log := range ix.Logs(p) {
			for _, line := range message.Lines(ix.Tail(log), maxLinesPerRun) {
				if shape := message.Shape(line.Text); line.Severity >= message.Warning && len(byShape[shape]) == i {
					shapes = append(shapes, shape)
					quote := cluster.Citation{Source: log.Origin.Source, Time: cluster.Stamp(line.Time), Text: ix.Quote(record.Quote(line.Text))}
					byShape[shape] = append(byShape[shape], quote)
				}
			}
		}
	}
	for _, shape := range shapes {
		if len(byShape[shape]) == len(runs) {
			return byShape[shape]
		}
	}
	return nil
}
