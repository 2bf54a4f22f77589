package analyze

import (
	"cmp"
	"slices"
	"strings"
)

var _ = register(rule{
	CauseInfo: CauseInfo{
		Code: "job-failed", Family: "Workload",
		Meaning: "A Job that is not a hook failed, or its pods keep failing.",
		Next:    "fix what the Job's pod logs before it exits",
	},
	rank: rankCrash,
	find: func(s *scene) *diagnosis {
		for _, o := range s.objects {
			if o.ref.Kind != "Job" || o.jobSucceeded() {
				continue
			}
			gaveUp := s.jobGaveUp(o)
			c := s.firstCrashed(func(c *container) bool { return c.pod.ancestor("Job") == o })
			if c == nil && gaveUp == nil {
				continue
			}
			d := &diagnosis{text: "Job " + o.ref.Name + " failed.", culprit: Culprit{Ref: o.ref, Guessed: o.guessed}}
			if c != nil {
				d = s.explainExit(c, "Job "+o.ref.Name+" fails: its "+c.title()+" "+c.exitWords()+".")
			} else if strings.Contains(strings.ToLower(gaveUp.Text), "deadline") {
				d.text, d.next = "Job "+o.ref.Name+" ran past its activeDeadlineSeconds.", "find what it waits for, or raise its deadline"
			} else {
				d.unsettled, d.next = "the log of the Job's pod would say why", describeCommand(o.ref)
			}
			if gaveUp != nil {
				d.evidence = append(d.evidence, *gaveUp)
			}
			return d
		}
		return nil
	},
})

// jobGaveUp cites a Job's final failure, or returns nil.
func (s *scene) jobGaveUp(job *object) *Citation {
	if failed := cmp.Or(job.workloadCondition("Failed"), job.workloadCondition("FailureTarget")); failed.Status == "True" {
		return new(s.cite(job.origin, job.ref, failed.LastTransitionTime.Time, failed.Reason+": "+failed.Message))
	}
	events := s.eventsOf(job.ref)
	i := slices.IndexFunc(events, func(e *event) bool {
		return (e.Reason == "BackoffLimitExceeded" || e.Reason == "DeadlineExceeded") && !e.last.Before(s.window.start)
	})
	if i < 0 || s.failure == nil && s.complete("jobs", job.ref.Namespace) {
		return nil
	}
	return new(s.citeEvent(events[i]))
}
