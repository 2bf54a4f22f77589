package analyze

import (
	"regexp"
	"strings"

	"github.com/inquest/inquest/internal/message"
)

var kindNotServed = regexp.MustCompile(`no matches for kind|ensure CRDs are installed first|the server could not find the requested resource \(|unable to get apiresource from unstructured: .*the server could not find`)

// Other groups under k8s.io, such as the Gateway API's, do come from CRDs.
var builtInGroup = regexp.MustCompile(`^([a-z0-9]+|(networking|rbac\.authorization|storage|scheduling|apiextensions|apiregistration|admissionregistration|certificates|coordination|discovery|node|flowcontrol\.apiserver)\.k8s\.io)$`)

var _ = register(rule{
	CauseInfo: CauseInfo{
		Code: "crd-missing", Family: "Helm",
		Meaning: "The release holds an object of a kind that the cluster does not serve.",
		Next:    "install the CRD first, with a dependsOn on the release that has it",
	},
	rank: rankRefused + 10,
	find: func(s *scene) *diagnosis {
		r, match := s.refusedWith(kindNotServed)
		if match == nil || strings.Contains(r.text, "namespace not specified") {
			return nil
		}
		kind, group, ok := message.MissingKind(r.text)
		if !ok {
			return r.diagnosis("The release holds an object of a kind that the cluster does not serve.")
		}
		verb := "holds"
		if strings.Contains(r.text, "error calling lookup") {
			verb = "looks up"
		}
		d := r.diagnosis("The release " + verb + " a " + kind + ", a kind that the cluster does not serve in " + group + ".")
		if builtInGroup.MatchString(group) {
			if d.next = "this Kubernetes does not serve that built-in API version; move the chart to one that it does"; strings.Contains(r.text, "current release manifest") {
				d.next = "the stored release uses an API version that Kubernetes has removed; rewrite it with `helm mapkubeapis`"
			}
			return d
		}
		d.owed = &debt{kind: kind, group: group}
		return d
	},
})
