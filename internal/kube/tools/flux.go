package tools

import (
	"cmp"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// The labels with which Flux marks the objects of a HelmRelease and of a Kustomization.
const (
	HelmReleaseNameLabel        = "helm.toolkit.fluxcd.io/name"
	HelmReleaseNamespaceLabel   = "helm.toolkit.fluxcd.io/namespace"
	KustomizationNameLabel      = "kustomize.toolkit.fluxcd.io/name"
	KustomizationNamespaceLabel = "kustomize.toolkit.fluxcd.io/namespace"
)

// Flux describes Flux.
var Flux = &Tool{
	Name:        "Flux",
	Kinds:       []*Kind{HelmRelease, Kustomization, HelmChart, HelmRepository, GitRepository, OCIRepository, Bucket, ExternalArtifact},
	Controllers: []*Controller{HelmController, KustomizeController, SourceController},
	// The objects of a HelmRelease have Helm's own marks.
	OwnerLabels: []string{KustomizationNameLabel},
	Finalizers: map[string]string{
		"finalizers.fluxcd.io":             "by Flux's controller for that kind",
		"fluxcd.controlplane.io/finalizer": "by Flux Operator",
	},
	Secrets: Secrets{
		Dropped: map[string][]string{
			"spec":      {"values", "patches", "patchesStrategicMerge", "patchesJson6902"},
			"postBuild": {"substitute"},
		},
		// Post-renderers hold patches. The others are unsalted hashes of the values, against which a password could be guessed.
		DroppedAnywhere: []string{"postRenderers", "configDigest", "lastAttemptedConfigDigest", "lastAttemptedValuesChecksum"},
	},
}

// Flux's controllers.
var (
	HelmController      = &Controller{Name: "helm-controller", Tool: "Flux"}
	KustomizeController = &Controller{Name: "kustomize-controller", Tool: "Flux"}
	SourceController    = &Controller{Name: "source-controller", Tool: "Flux", StandsBy: true}
)

var (
	fluxVersions     = []string{"v1", "v1beta2"}
	fluxSecretFields = [][]string{{"values"}, {"postBuild", "substitute"}}
)

// Flux's kinds.
var (
	HelmRelease = &Kind{
		Group: "helm.toolkit.fluxcd.io", Name: "HelmRelease", Plural: "helmreleases", Aliases: []string{"hr"},
		Versions: []string{"v2", "v2beta2", "v2beta1"}, Controller: HelmController,
		KeptWhole: true, SecretFields: fluxSecretFields, Values: helmReleaseValues,
		Assess: assessFlux, Contents: fluxContents, Target: helmReleaseTarget,
	}
	Kustomization = &Kind{
		Group: "kustomize.toolkit.fluxcd.io", Name: "Kustomization", Plural: "kustomizations", Aliases: []string{"ks"},
		Versions: fluxVersions, Controller: KustomizeController,
		KeptWhole: true, SecretFields: fluxSecretFields,
		Assess: assessFlux, Contents: fluxContents, Target: kustomizationTarget,
	}

	HelmChart        = fluxSource("HelmChart", "helmcharts", fluxVersions, "hc")
	HelmRepository   = fluxSource("HelmRepository", "helmrepositories", fluxVersions, "helmrepo")
	GitRepository    = fluxSource("GitRepository", "gitrepositories", fluxVersions, "gitrepo")
	OCIRepository    = fluxSource("OCIRepository", "ocirepositories", fluxVersions, "ocirepo")
	Bucket           = fluxSource("Bucket", "buckets", fluxVersions)
	ExternalArtifact = fluxSource("ExternalArtifact", "externalartifacts", []string{"v1"})
)

func fluxSource(name, plural string, versions []string, aliases ...string) *Kind {
	return &Kind{
		Group: "source.toolkit.fluxcd.io", Name: name, Plural: plural, Aliases: aliases, Versions: versions,
		IsSource: true, Controller: SourceController, KeptWhole: true,
	}
}

// fluxRelease has the fields of a HelmRelease or a Kustomization that this file reads.
type fluxRelease struct {
	Spec struct {
		ReleaseName, TargetNamespace, StorageNamespace string
		HealthChecks                                   []struct{ Kind string }
	}
	Status struct {
		Conditions []metav1.Condition
		Inventory  struct {
			// An entry's ID is NAMESPACE_NAME_GROUP_KIND.
			Entries []struct{ ID string }
		}
	}
}

func assessFlux(object []byte) (health Health) {
	for _, c := range decode[fluxRelease](object).Status.Conditions {
		if c.Reason == "UninstallFailed" || c.Reason == "PruneFailed" {
			health.UninstallFailed = true
		}
		if c.Type != "Ready" {
			continue
		}
		health.Ready = c.Status == metav1.ConditionTrue
		health.Troubled = c.Status == metav1.ConditionFalse || c.Status == metav1.ConditionUnknown
		if c.Status == metav1.ConditionFalse && strings.HasSuffix(c.Reason, "Failed") {
			health.FailedAttempt = c.Reason + " " + c.LastTransitionTime.String()
		}
	}
	return health
}

func fluxContents(object []byte) (kinds []string) {
	release := decode[fluxRelease](object)
	for _, check := range release.Spec.HealthChecks {
		kinds = append(kinds, check.Kind)
	}
	for _, entry := range release.Status.Inventory.Entries {
		kinds = append(kinds, entry.ID[strings.LastIndexByte(entry.ID, '_')+1:])
	}
	return kinds
}

func helmReleaseValues(release map[string]any) Values {
	return Values{Namespace: textAt(release, "spec", "targetNamespace"), Documents: [][]byte{encode(member(release, "spec", "values"))}}
}

// helmReleaseTarget follows Flux's default: the Helm release is called TARGETNAMESPACE-NAME, or NAME without a target namespace.
func helmReleaseTarget(namespace, name string, object []byte) Target {
	spec := decode[fluxRelease](object).Spec
	return Target{
		Namespace:     spec.TargetNamespace,
		HelmRelease:   cmp.Or(spec.ReleaseName, strings.TrimPrefix(spec.TargetNamespace+"-"+name, "-")),
		HelmNamespace: cmp.Or(spec.StorageNamespace, namespace),
	}
}

func kustomizationTarget(_, _ string, object []byte) Target {
	return Target{Namespace: decode[fluxRelease](object).Spec.TargetNamespace}
}
