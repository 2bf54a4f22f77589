package tools

import (
	"strings"

	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/kube/message"
)

// The annotations with which Helm marks the objects of a release.
const (
	HelmNameAnnotation      = "meta.helm.sh/release-name"
	HelmNamespaceAnnotation = "meta.helm.sh/release-namespace"
)

// Helm keeps each revision of a release in a Secret or a ConfigMap.
const (
	// HelmStorageSelector selects those records, and NotHelmStorageSelector all other objects.
	HelmStorageSelector    = "owner=helm"
	NotHelmStorageSelector = "owner!=helm"
	// HelmStorageType is the type of such a Secret.
	HelmStorageType = "helm.sh/release.v1"
	// HelmStoragePrefix begins the name of a record, as in sh.helm.release.v1.web.v2.
	HelmStoragePrefix = "sh.helm.release.v1."
)

// Helm describes Helm, run from a command line or by a controller.
var Helm = &Tool{
	Name:             "Helm",
	Kinds:            []*Kind{PlainRelease},
	OwnerAnnotations: []string{HelmNameAnnotation},
	HookAnnotation:   "helm.sh/hook",
	OtherAnnotations: []string{"meta.helm.sh/", "helm.sh/hook-weight"},
	Wordings:         helmWordings,
}

// PlainRelease is a release in Helm's storage. No API serves it, and its plural names the read of that storage.
var PlainRelease = &Kind{Group: "helm.sh", Name: "Release", Plural: "helm-storage"}

// IsHelmStorage reports whether the labels of a Secret or a ConfigMap make it the record of a revision.
func IsHelmStorage(labels map[string]string) bool {
	return labels["owner"] == "helm" && labels["name"] != ""
}

// AssessRevision is the test for failure of a release in Helm's storage. It gets the status of a revision.
func AssessRevision(status string) Health {
	return Health{
		Ready:    status == "deployed" || status == "superseded",
		Troubled: status == "failed" || strings.HasPrefix(status, "pending-"),
		// Helm stores no error: after a failed pre-delete hook, the revision just stays "uninstalling".
		UninstallFailed: status == "uninstalling",
	}
}

var helmWordings = []Wording{
	{Fault: KindNotServed, Pattern: lazy.Regexp(`ensure CRDs are installed first|unable to get apiresource from unstructured: .*the server could not find`)},
	{
		Fault: StoredKindRemoved, Pattern: lazy.Regexp(`current release manifest`),
		Next: "the stored release uses an API version that Kubernetes has removed; rewrite it with `helm mapkubeapis`",
	},
	{Fault: OwnedElsewhere, Pattern: lazy.Regexp(`cannot be imported into the current release|invalid ownership metadata|` +
		`resource that already exists|cannot re-?use a name that is still in use`)},
	{Fault: DoesNotRender, Pattern: lazy.Regexp(`(^|[ "])template: |execution error at|parse error (at|in|on)|executing \\?"[^"]+" at <|` +
		`values don't meet the specifications|chart requires kubeVersion|error while running post render|found in Chart.yaml, but missing`)},
	// Any other template error may come from a lookup of something that does not exist yet.
	{Fault: NeverRenders, Pattern: lazy.Regexp(`parse error|at <\.Values|values don't meet|kubeVersion|Chart\.yaml`)},
	{
		Fault: TooLarge, Pattern: lazy.Regexp(`"sh\.helm\.release\.v1\.\S+ is invalid: \S+ Too long|create: failed to create: Request entity too large`),
		Text: "The release is too large for the Secret in which Helm stores it.",
		Next: "shrink the chart: list stray files in .helmignore, or install its CRDs apart",
	},
	{
		Fault: Locked, Pattern: lazy.Regexp(`another operation \(install/upgrade/rollback\) is in progress|unlocked from stale|Unlock(ed| of) Helm release`),
		Text: "An earlier Helm operation never finished and left the release locked.",
	},
	{
		Fault: BadRecord, Pattern: lazy.Regexp(`has no deployed releases`),
		Text:      "Helm refuses to upgrade, because no revision in the release's history is deployed.",
		Next:      "roll back to a revision that worked, or uninstall the release and install it anew",
		Unsettled: "`helm history` would show how the earlier revisions ended",
	},
	{
		Fault: BadRecord, Pattern: message.RecordDeleted,
		Text: "Helm's own record of the release was deleted in the middle of the action.",
		Next: "find what uninstalled the release or deleted its namespace meanwhile, such as another job or a clean-up",
	},
}
