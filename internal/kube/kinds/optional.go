package kinds

import (
	"regexp"
	"slices"
)

// CustomResourcesRead names the read that finds out which kinds of custom resource a cluster has.
const CustomResourcesRead = "custom-resources"

// ControllersRead names the read of the controllers that run outside the namespaces that the user chose.
const ControllersRead = "controllers"

var (
	optional = append([]*Kind{
		Namespace, StorageClass, CSIDriver, PersistentVolume, ConfigMap,
		Ingress, IngressClass, NetworkPolicy, Autoscaler, DisruptionBudget, Lease,
	}, AccessRules...)
	// pluralAndGroup relies on the API server, which takes no CRD whose group lacks a dot.
	pluralAndGroup = regexp.MustCompile(`^[a-z][a-z0-9-]*(\.[a-z0-9-]+){2,}$`)
	// fileName tells apart the read of a damaged file, which is named after it.
	fileName = regexp.MustCompile(`\.(jsonl?|ya?ml|txt|log|xml|tar|t?gz|xz|zst|zip)$`)
)

// IsCustomRead reports whether a read is of a kind that has no row in the table.
func IsCustomRead(what string) bool {
	return pluralAndGroup.MatchString(what) && !fileName.MatchString(what)
}

// IsOptionalRead reports whether a read only adds depth to a verdict, so that an account need not be allowed it.
func IsOptionalRead(what string) bool {
	if what == CustomResourcesRead || what == ControllersRead {
		return true
	}
	return IsCustomRead(what) || slices.Contains(optional, OfRead(what))
}
