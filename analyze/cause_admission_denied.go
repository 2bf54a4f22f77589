package analyze

import (
	"cmp"
	"regexp"
	"strings"
)

var deniedByPolicy = regexp.MustCompile(`admission webhook \\?"([^"\\]+)\\?" (?:denied|does not support dry run)|(ValidatingAdmissionPolicy '[^']+')|violates (PodSecurity)|(security context constraint|pod security policy|PodSecurityPolicy: unable to)|(?:maximum|minimum) \S+ usage per|limit to request ratio per|forbidden sysctl|no PriorityClass with name|RuntimeClass "[^"]+" not found|because it is being terminated`)

var _ = register(rule{
	CauseInfo: CauseInfo{
		Code: "admission-denied", Family: "API",
		Meaning: "A webhook, a policy, PodSecurity or a LimitRange refused an object or a workload's pods.",
		Next:    "make the object satisfy the policy, or exempt it",
	},
	rank: rankStart + 70,
	find: func(s *scene) *diagnosis {
		r, match := s.refusedWith(deniedByPolicy)
		if match == nil {
			return nil
		}
		if match[0] == "because it is being terminated" {
			d := r.diagnosis("The namespace is being deleted, so nothing can be created in it.")
			d.next = "wait until it is gone, or find whose finalizers hold it"
			return d
		}
		who := cmp.Or(match[2], match[3], "Admission control")
		if match[1] != "" {
			who = "The webhook " + match[1]
		}
		d := r.diagnosis(who + " refused " + r.subject() + ".")
		if strings.HasSuffix(match[0], "dry run") {
			d.next = "declare sideEffects: None or NoneOnDryRun on that webhook"
		} else if match[3] != "" {
			d.next = "fix the pod's security context, or relax the namespace's pod-security.kubernetes.io/enforce label"
		}
		return d
	},
})
