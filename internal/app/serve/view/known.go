package view

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/internal/kube/kinds"
)

// builtIn is a Kubernetes kind that package kinds does not describe. Every cluster serves it, so a request for it must
// get the answer "not collected" and not "no such kind".
type builtIn struct {
	group, kind, plural, short string
	namespaced                 bool
}

var otherBuiltIns = []builtIn{
	{"", "ComponentStatus", "componentstatuses", "cs", false},
	{"", "LimitRange", "limitranges", "limits", true},
	{"", "PodTemplate", "podtemplates", "", true},
	{"", "ReplicationController", "replicationcontrollers", "rc", true},
	{"admissionregistration.k8s.io", "ValidatingAdmissionPolicy", "validatingadmissionpolicies", "", false},
	{"admissionregistration.k8s.io", "ValidatingAdmissionPolicyBinding", "validatingadmissionpolicybindings", "", false},
	{"apps", "ControllerRevision", "controllerrevisions", "", true},
	{"certificates.k8s.io", "CertificateSigningRequest", "certificatesigningrequests", "csr", false},
	{"flowcontrol.apiserver.k8s.io", "FlowSchema", "flowschemas", "", false},
	{"flowcontrol.apiserver.k8s.io", "PriorityLevelConfiguration", "prioritylevelconfigurations", "", false},
	{"networking.k8s.io", "IPAddress", "ipaddresses", "", false},
	{"networking.k8s.io", "ServiceCIDR", "servicecidrs", "", false},
	{"node.k8s.io", "RuntimeClass", "runtimeclasses", "", false},
	{"resource.k8s.io", "DeviceClass", "deviceclasses", "", false},
	{"resource.k8s.io", "ResourceClaim", "resourceclaims", "", true},
	{"resource.k8s.io", "ResourceClaimTemplate", "resourceclaimtemplates", "", true},
	{"resource.k8s.io", "ResourceSlice", "resourceslices", "", false},
	{"scheduling.k8s.io", "PriorityClass", "priorityclasses", "pc", false},
	{"storage.k8s.io", "CSINode", "csinodes", "", false},
	{"storage.k8s.io", "CSIStorageCapacity", "csistoragecapacities", "", true},
	{"storage.k8s.io", "VolumeAttachment", "volumeattachments", "", false},
	{"storage.k8s.io", "VolumeAttributesClass", "volumeattributesclasses", "vac", false},
	{metricsGroup, "NodeMetrics", "nodes", "", false},
	{metricsGroup, "PodMetrics", "pods", "", true},
}

// knownResources returns the resources that are known without looking at the input.
func knownResources() (resources []*Resource) {
	for _, row := range kinds.All() {
		if row.Virtual {
			continue
		}
		r := &Resource{Row: row, IsCustom: row.Custom}
		r.APIResource = metav1.APIResource{Group: row.Group, Kind: row.Name, Name: row.Plural, ShortNames: row.Aliases, Namespaced: !row.ClusterScoped}
		if row.IsListed() {
			r.Version = row.Versions[0]
		}
		resources = append(resources, r)
	}
	for _, kind := range otherBuiltIns {
		r := &Resource{APIResource: metav1.APIResource{Group: kind.group, Kind: kind.kind, Name: kind.plural, Namespaced: kind.namespaced}}
		if kind.short != "" {
			r.ShortNames = []string{kind.short}
		}
		resources = append(resources, r)
	}
	return resources
}

// Described returns the resource's entry for API discovery. A resource that was not collected has no verbs. That hides
// it from kubectl api-resources, while kubectl get still requests it and gets an error that explains the gap.
func (r *Resource) Described() metav1.APIResource {
	described := r.APIResource
	described.Group, described.Version, described.Verbs = "", "", metav1.Verbs{}
	if r.isHeld() {
		described.Verbs = metav1.Verbs{"get", "list", "watch"}
	} else {
		described.Categories = nil
	}
	if r.isInAll() {
		described.Categories = slices.Concat(described.Categories, []string{"all"})
	}
	return described
}

// isInAll reports whether kubectl get all includes this built-in kind. HorizontalPodAutoscalers and
// ReplicationControllers are included only if they were collected, since otherwise the command would always fail.
func (r *Resource) isInAll() bool {
	isRare := r.Row == kinds.Autoscaler || r.QualifiedName() == "replicationcontrollers"
	isCommon := r.Row.Is(kinds.Workload) || r.Row == kinds.Service
	return isCommon || isRare && r.isHeld()
}
