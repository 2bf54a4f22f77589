package kube

import (
	"cmp"
	"strings"

	"github.com/inquest/inquest/internal/base/lazy"
)

// ClusterNameLabel is the label that Cluster API puts on each object of the management cluster that belongs to a workload cluster.
const ClusterNameLabel = "cluster.x-k8s.io/cluster-name"

// ClusterOfSecret names the cluster whose kubeconfig a Secret holds. For the cluster "tenant", Cluster API calls that Secret
// tenant-kubeconfig, Kamaji tenant-admin-kubeconfig, and vcluster vc-tenant.
func ClusterOfSecret(name string, labels map[string]string) string {
	short := strings.TrimPrefix(name, "vc-")
	if stem, isKubeconfig := strings.CutSuffix(name, "-kubeconfig"); isKubeconfig {
		short = strings.TrimSuffix(stem, "-admin")
	}
	return cmp.Or(labels[ClusterNameLabel], short, name)
}

// WorkloadClusterOf returns the name of the cluster whose state an object of a management cluster reports, or "".
// The objects of infrastructure and bootstrap providers report on machines, and do not count.
func WorkloadClusterOf(group, kind, name string, labels map[string]string) string {
	switch {
	case group == "cluster.x-k8s.io" && kind == "Cluster", group == "kamaji.clastix.io" && kind == "TenantControlPlane":
		return name
	case group == "cluster.x-k8s.io", group == "controlplane.cluster.x-k8s.io", group == "addons.cluster.x-k8s.io":
		return labels[ClusterNameLabel]
	}
	return ""
}

var infrastructureFault = lazy.Regexp(`(?i)infrastructure|bootstrap|providerID|Provision\w*Failed|CreateError|InvalidConfiguration|InsufficientResources`)

// BlamesInfrastructure reports whether the status of such an object says that a machine was not created or did not boot.
func BlamesInfrastructure(status string) bool { return infrastructureFault.MatchString(status) }
