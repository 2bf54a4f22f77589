package analyze

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

var _ = register(rule{
	CauseInfo: CauseInfo{
		Code: "oom-killed", Family: "Workload",
		Meaning: "The kernel killed a container for lack of memory. Exit status 137 alone is not taken as proof.",
		Next:    "raise the container's memory limit, or find what uses the memory",
	},
	rank: rankKilled,
	find: func(s *scene) *diagnosis {
		c := s.firstCrashed((*container).oomKilled)
		if c == nil {
			return nil
		}
		text, next := capitalized(c.title())+" ran out of memory", ""
		if limit := c.spec.Resources.Limits.Memory(); !limit.IsZero() {
			text += fmt.Sprintf(" at its limit of %s", limit)
		} else if c.pod.whole() {
			text, next = text+", though it has no limit: the node did", "give the pod a memory request, or the node more memory"
		}
		if c.status.RestartCount > 0 {
			text += ", and has restarted " + times(int(c.status.RestartCount))
		}
		d := s.explainExit(c, text+".")
		d.next, d.unsettled, d.evidence = next, "", d.evidence[len(d.evidence)-1:] // the log of a killed process says nothing of it
		return d
	},
})

func (c *container) oomKilled() bool {
	for _, exit := range []*corev1.ContainerStateTerminated{c.status.State.Terminated, c.status.LastTerminationState.Terminated} {
		if exit != nil && (exit.Reason == "OOMKilled" || strings.Contains(exit.Message, "OOM-killed")) {
			return true
		}
	}
	return false
}
