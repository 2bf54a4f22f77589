package analyze

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/inquest/inquest/internal/message"
)

// cronNotes finds CronJobs whose runs all succeed while logging the same warning: green, and doing nothing.
func (q *inquiry) cronNotes() (notes []Finding) {
	runs := map[Ref][]*pod{}
	for _, p := range q.pods {
		if cron := p.ancestor("CronJob"); cron != nil && (p.status.Phase == corev1.PodSucceeded || p.status.Phase == corev1.PodFailed) {
			runs[cron.ref] = append(runs[cron.ref], p)
		}
	}
	for _, ref := range sortedRefs(runs) {
		if slices.ContainsFunc(runs[ref], func(p *pod) bool { return !p.fine() }) {
			continue
		}
		logged := filter(runs[ref], func(p *pod) bool { return len(q.logs[p.ref]) > 0 })
		if evidence := q.commonWarning(logged); len(evidence) > 1 {
			notes = append(notes, Finding{
				Ref: ref, Code: "repeats-warning", Evidence: evidence,
				Text: fmt.Sprintf("Its last %d runs succeeded, and each logged: %s", len(evidence), evidence[len(evidence)-1].Text),
			})
		}
	}
	return notes
}

// commonWarning cites, from each run, the first warning that all of them logged.
func (q *inquiry) commonWarning(runs []*pod) []Citation {
	var shapes []string
	byShape := map[string][]Citation{}
	for i, p := range runs {
		for _, log := range q.logs[p.ref] {
			for _, line := range message.Lines(q.scrubbedTail(log), 500) {
				if shape := message.Shape(line.Text); line.Severity >= message.Warning && len(byShape[shape]) == i {
					shapes = append(shapes, shape)
					byShape[shape] = append(byShape[shape], Citation{Source: log.Origin.Source, Time: stamp(line.Time), Text: q.quote(line.Text)})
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
