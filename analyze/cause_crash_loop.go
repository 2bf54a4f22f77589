package analyze

var _ = register(rule{
	CauseInfo: CauseInfo{
		Code: "crash-loop", Family: "Workload",
		Meaning: "A container keeps exiting.",
		Next:    "fix what the container logs before it exits",
	},
	rank: rankCrash + 10,
	find: func(s *scene) *diagnosis {
		c := s.firstCrashed(func(c *container) bool { return c.pod.ancestor("Job") == nil || s.failure != nil })
		if c == nil {
			return s.findStartError()
		}
		d := s.explainExit(c, capitalized(c.title())+" "+c.exitWords()+".")
		if exit := c.lastCrash(); exit != nil && endedBySignal(exit.ExitCode) && c.hasKillingProbe() && len(c.pod.events) == 0 {
			d.unsettled = "the pod's events would show whether its liveness or startup probe kills it"
		}
		return d
	},
})

// findStartError catches a container that the runtime could not create, which never gets to exit.
func (s *scene) findStartError() *diagnosis {
	for _, c := range s.containers() {
		if waiting := c.waiting(); waiting.Reason == "CreateContainerError" && s.untilNow && s.persists(c.pod.born()) {
			return &diagnosis{
				text: "The runtime cannot create " + c.title() + ".", culprit: c.culprit(),
				evidence: []Citation{s.cite(c.pod.origin, c.pod.ref, s.now, waiting.Reason+": "+waiting.Message)},
				next:     "correct the container's command, mounts or security context",
			}
		}
	}
	return nil
}
