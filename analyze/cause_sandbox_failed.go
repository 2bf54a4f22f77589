package analyze

import "regexp"

var noPodNetwork = regexp.MustCompile(`(?i)network is not ready|NetworkPluginNotReady|cni plugin not initialized|failed to (setup|set up) network|no CNI configuration`)

var _ = register(rule{
	CauseInfo: CauseInfo{
		Code: "sandbox-failed", Family: "Workload",
		Meaning: "The node could not create the pod's sandbox or give it a network.",
		Next:    "check the CNI and the container runtime on that node",
	},
	rank: rankStart + 60,
	find: func(s *scene) *diagnosis {
		for _, p := range s.pods {
			e := s.podObstacle(p, func(e *event) bool { return e.Reason == "FailedCreatePodSandBox" || e.Reason == "NetworkNotReady" })
			if e == nil {
				continue
			}
			d := &diagnosis{text: "The node could not create the pod's sandbox, so no container started.", culprit: p.culprit(), evidence: []Citation{s.citeEvent(e)}}
			if noPodNetwork.MatchString(e.Message) {
				d.text, d.owed = "The node could not give the pod a network, so no container started.", &debt{network: true}
			} else {
				d.next = "check the pod's runtimeClassName, sysctls and security context against the node's runtime"
			}
			return d
		}
		return nil
	},
})
