package message

import "strings"

// PodEnd is why a pod ended through no fault of its containers.
type PodEnd int

// The ways in which a pod is ended. The kubelet rejects one before it starts anything.
const (
	NotEnded PodEnd = iota
	RejectedForFit
	RejectedByPolicy
	PastDeadline
	Preempted
	Drained
)

// podEnds maps the reasons in a pod's status, its events and its DisruptionTarget condition.
// "Evicted" is left out, as it has its own rule.
var podEnds = map[string]PodEnd{
	"UnexpectedAdmissionError": RejectedForFit, "TopologyAffinityError": RejectedForFit, "SMTAlignmentError": RejectedForFit,
	"NodeAffinity": RejectedForFit, "NodeName": RejectedForFit, "NodePorts": RejectedForFit, "TaintToleration": RejectedForFit,
	"PodOSNotSupported": RejectedForFit, "PodOSSelectorNodeLabelDoesNotMatch": RejectedForFit, "InvalidNodeInfo": RejectedForFit,
	"VolumeAttachmentLimitExceeded": RejectedForFit,

	"SysctlForbidden": RejectedByPolicy, "AppArmor": RejectedByPolicy, "InitContainerRestartPolicyForbidden": RejectedByPolicy,
	"SupplementalGroupsPolicyNotSupported": RejectedByPolicy, "PodLevelResourcesNotSupported": RejectedByPolicy,

	"DeadlineExceeded": PastDeadline,
	"Preempting":       Preempted, "Preempted": Preempted, "PreemptionByScheduler": Preempted,
	"EvictionByEvictionAPI": Drained, "DeletionByTaintManager": Drained, "DeletionByPodGC": Drained, "TerminationByKubelet": Drained,
}

// ClassifyEnd says why a pod ended, from a reason and the message that goes with it.
func ClassifyEnd(reason, text string) PodEnd {
	if end, known := podEnds[reason]; known {
		return end
	}
	if strings.HasPrefix(reason, "OutOf") || strings.HasPrefix(text, "Pod was rejected") && reason != "Evicted" {
		return RejectedForFit
	}
	return NotEnded
}
