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
	// pluralAndGroup matches a name such as issuers.cert-manager.io. The API server rejects a CRD whose group has no dot.
	pluralAndGroup = regexp.MustCompile(`^[a-z][a-z0-9-]*(\.[a-z0-9-]+){2,}$`)
	// fileName matches the Read.What of a damaged file, which is the file's name and could be mistaken for a plural and a group.
	fileName = regexp.MustCompile(`\.(jsonl?|ya?ml|txt|log|xml|tar|t?gz|xz|zst|zip)$`)
)

// IsCustomRead reports whether a read is of a kind that has no row in the table.
func IsCustomRead(what string) bool {
	return pluralAndGroup.MatchString(what) && !fileName.MatchString(what)
}

// IsOptionalRead reports whether a read only adds detail to a verdict, so that the account does not need permission for it.
func IsOptionalRead(what string) bool {
	if what == CustomResourcesRead || what == ControllersRead {
		return true
	}
	return IsCustomRead(what) || slices.Contains(optional, OfRead(what))
}
