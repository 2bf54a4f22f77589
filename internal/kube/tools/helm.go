package tools

import (
	"strings"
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
}

// PlainRelease is a release in Helm's storage. No API serves it, and its plural names the read of that storage.
var PlainRelease = &Kind{Group: "helm.sh", Name: "Release", Plural: "helm-storage"}

// IsHelmStorage reports whether the labels of a Secret or a ConfigMap make it the record of a revision.
func IsHelmStorage(labels map[string]string) bool {
	return labels["owner"] == "helm" && labels["name"] != ""
}

// AssessRevision returns the health of a release in Helm's storage, given the status of a revision.
func AssessRevision(status string) Health {
	return Health{
		Ready:    status == "deployed" || status == "superseded",
		Troubled: status == "failed" || strings.HasPrefix(status, "pending-"),
		// Helm stores no error: after a failed pre-delete hook, the revision just stays "uninstalling".
		UninstallFailed: status == "uninstalling",
	}
}
