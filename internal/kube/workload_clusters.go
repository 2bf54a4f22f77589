package kube

import (
	"cmp"
	"strings"
)

// ClusterNameLabel is on all that belongs to a workload cluster of Cluster API, in the management cluster.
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
