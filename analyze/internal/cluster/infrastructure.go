package cluster

import (
	"slices"
	"strings"

	"github.com/inquest/inquest/internal/kube/kinds"
)

// IsInfrastructure reports whether an object is part of the cluster itself or of a deployer. These log errors even in
// green runs.
func (k Key) IsInfrastructure() bool {
	isSystem := strings.HasPrefix(k.Namespace, "kube-") || strings.HasPrefix(k.Namespace, "openshift-")
	return k.Is(kinds.Node) || isSystem || slices.Contains([]string{"local-path-storage", "flux-system", "argocd"}, k.Namespace)
}
