package bundle

import (
	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/internal/secret/digest"
)

// HelmRelease is a Flux HelmRelease of any API version, without its values.
type HelmRelease struct {
	helmv2.HelmRelease
	// Values serve to compare runs. They are nil if they are not known.
	Values *digest.Values `json:"inquestDigests,omitzero"`
	Origin Origin         `json:"-"`
}

// Pod is a Kubernetes pod.
type Pod struct {
	corev1.Pod
	// Row is set if the pod comes from a kubectl table whose STATUS column does not determine its phase.
	Row    *PodRow `json:"-"`
	Origin Origin  `json:"-"`
}

// Event is a Kubernetes event, from either of its two APIs.
type Event struct {
	corev1.Event
	// Prose is set if the event was made from an error quoted in a text, and not from a list of events. It holds the
	// error's line and the sentence that leads up to it.
	Prose  string `json:"-"`
	Origin Origin `json:"-"`
}

// Node is a Kubernetes node.
type Node struct {
	corev1.Node
	Origin Origin `json:"-"`
}

// Service is a Kubernetes Service.
type Service struct {
	corev1.Service
	Origin Origin `json:"-"`
}

// EndpointSlice lists the pods behind a Service.
type EndpointSlice struct {
	discoveryv1.EndpointSlice
	Origin Origin `json:"-"`
}

// Claim is a PersistentVolumeClaim.
type Claim struct {
	corev1.PersistentVolumeClaim
	Origin Origin `json:"-"`
}

// Quota is a ResourceQuota.
type Quota struct {
	corev1.ResourceQuota
	Origin Origin `json:"-"`
}

// Workload is a Deployment, ReplicaSet, DaemonSet, StatefulSet, Job or CronJob. A CronJob's template is that of its Jobs' pods.
type Workload struct {
	metav1.TypeMeta
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Replicas *int32                 `json:"replicas"`
		Template corev1.PodTemplateSpec `json:"template"`
		Suspend  bool                   `json:"suspend,omitzero"`
	} `json:"spec"`
	Status struct {
		ReadyReplicas          int32              `json:"readyReplicas"`
		DesiredNumberScheduled int32              `json:"desiredNumberScheduled"`
		NumberReady            int32              `json:"numberReady"`
		Succeeded              int32              `json:"succeeded"`
		Failed                 int32              `json:"failed"`
		Conditions             []metav1.Condition `json:"conditions"`
	} `json:"status"`
	Origin Origin `json:"-"`
	// EnvValues are the digests of the template's env values, which serve to compare runs. Only a bundle has them.
	EnvValues *digest.Values `json:"inquestDigests,omitzero"`
	// Fields holds the status, and the part of the spec that says when a rollout is done. It is nil for a table's row.
	Fields Fields `json:"-"`
	// Settings holds the spec without its pod template, and serves to compare runs.
	Settings Fields `json:"-"`
}

// Fields are an object's spec and status as decoded JSON, for a kind whose shape is not known or only partly typed.
type Fields map[string]any

// Resource is an object of any kind that has no type of its own here. Its APIVersion tells apart kinds that have the
// same name in different API groups.
type Resource struct {
	metav1.TypeMeta
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Suspend      bool             `json:"suspend"`
		DependsOn    []Ref            `json:"dependsOn"`
		SourceRef    Ref              `json:"sourceRef"`
		HealthChecks []Ref            `json:"healthChecks"`
		Wait         bool             `json:"wait"`
		Timeout      *metav1.Duration `json:"timeout"`
		URL          string           `json:"url"`
		// KubeConfig is non-nil when the object deploys to another cluster.
		KubeConfig *struct {
			SecretRef Ref `json:"secretRef"`
		} `json:"kubeConfig"`
		// Service is what backs an APIService.
		Service Ref `json:"service"`
	} `json:"spec"`
	Status struct {
		ObservedGeneration int64                     `json:"observedGeneration"`
		Conditions         []metav1.Condition        `json:"conditions"`
		Inventory          *helmv2.ResourceInventory `json:"inventory"`
	} `json:"status"`
	Origin Origin `json:"-"`
	// Fields holds the status. For a custom resource it also holds the spec, and for an Application the operation. It
	// is nil if the object has none of these.
	Fields Fields `json:"-"`
	// Settings holds the top-level fields that Fields lacks, such as a StorageClass's provisioner, and serves to compare
	// runs. They may hold secrets. An object that has an owner has none.
	Settings Fields `json:"-"`
	// Values are a ConfigMap's data or an Application's Helm values, and serve to compare runs. They are nil if they are not known.
	Values *digest.Values `json:"inquestDigests,omitzero"`
	// Keys are the key names of a Secret or a ConfigMap, or nil if they are not known. SecretType is a Secret's type.
	Keys       []string `json:"-"`
	SecretType string   `json:"-"`
	// RowOnly is set if only a row of a table shows the resource.
	RowOnly bool `json:"-"`
}

// WebhookConfiguration is a validating or mutating webhook configuration.
type WebhookConfiguration struct {
	metav1.TypeMeta
	metav1.ObjectMeta `json:"metadata"`
	Webhooks          []struct {
		Name          string `json:"name"`
		FailurePolicy string `json:"failurePolicy"`
		ClientConfig  struct {
			Service Ref `json:"service"`
		} `json:"clientConfig"`
	} `json:"webhooks"`
	// Settings holds every field of the webhooks but their certificates, and serves to compare runs.
	Settings Fields `json:"-"`
	Origin   Origin `json:"-"`
}
