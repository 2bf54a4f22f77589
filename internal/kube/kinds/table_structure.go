package kinds

import (
	"strings"
)

const (
	networking = "networking.k8s.io"
	rbac       = "rbac.authorization.k8s.io"
)

// These built-in kinds have no secrets in their spec, so it is kept whole.
// Only the named annotations are kept, since those of an Ingress can hold a proxy's configuration with its credentials.
var (
	Ingress = add(Kind{
		Group: networking, Name: "Ingress", Plural: "ingresses", Aliases: []string{"ing"}, Versions: v1, OtherGroups: []string{"extensions"},
		Kept: specAndStatus("kubernetes.io/ingress.class", "cert-manager.io/issuer", "cert-manager.io/cluster-issuer"),
	})
	IngressClass = add(Kind{
		Group: networking, Name: "IngressClass", Plural: "ingressclasses", Versions: v1, ClusterScoped: true,
		Kept: specAndStatus("ingressclass.kubernetes.io/is-default-class"),
	})
	NetworkPolicy = add(Kind{
		Group: networking, Name: "NetworkPolicy", Plural: "networkpolicies", Aliases: []string{"netpol"}, Versions: v1, Kept: specAndStatus(),
	})
	Autoscaler = add(Kind{
		Group: "autoscaling", Name: "HorizontalPodAutoscaler", Plural: "horizontalpodautoscalers", Aliases: []string{"hpa"},
		// A dump in version v1 has the conditions in an annotation.
		Versions: []string{"v2"}, Kept: specAndStatus("autoscaling.alpha.kubernetes.io/conditions"),
	})
	DisruptionBudget = add(Kind{
		Group: "policy", Name: "PodDisruptionBudget", Plural: "poddisruptionbudgets", Aliases: []string{"pdb"}, Versions: v1, Kept: specAndStatus(),
	})
	Lease = add(Kind{
		Group: "coordination.k8s.io", Name: "Lease", Plural: "leases", Versions: v1, Kept: specAndStatus(),
		Except: Exception{Namespace: "kube-node-lease"},
	})

	NamespaceRole      = add(accessRule("Role", "roles", false))
	RoleBinding        = add(accessRule("RoleBinding", "rolebindings", false))
	ClusterRole        = add(accessRule("ClusterRole", "clusterroles", true))
	ClusterRoleBinding = add(accessRule("ClusterRoleBinding", "clusterrolebindings", true))
)

// AccessRules are the kinds that say who may do what.
var AccessRules = []*Kind{NamespaceRole, RoleBinding, ClusterRole, ClusterRoleBinding}

// Exception names the objects of a kind that Kubernetes keeps for itself. They are many, explain no failure, and are left out.
type Exception struct{ Namespace, NamePrefix string }

// Covers reports whether an object is left out.
func (e Exception) Covers(namespace, name string) bool {
	inNamespace := e.Namespace != "" && namespace == e.Namespace
	return inNamespace || e.NamePrefix != "" && strings.HasPrefix(name, e.NamePrefix)
}

// KeepsManagers reports whether a bundle keeps the field managers of a kind's objects, which show who reconciles them.
// It keeps them for custom resources, for which k is nil, and for workloads other than pods.
func (k *Kind) KeepsManagers() bool { return k == nil || k.Is(Workload) && k != Pod }

func specAndStatus(annotations ...string) [][]string {
	kept := wholeFields("spec", "status")
	for _, annotation := range annotations {
		kept = append(kept, []string{"metadata", "annotations", annotation})
	}
	return kept
}

func wholeFields(fields ...string) (kept [][]string) {
	for _, field := range fields {
		kept = append(kept, []string{field, "**"})
	}
	return kept
}

func accessRule(name, plural string, clusterScoped bool) Kind {
	return Kind{
		Group: rbac, Name: name, Plural: plural, Versions: v1, ClusterScoped: clusterScoped,
		Kept: wholeFields("rules", "aggregationRule", "subjects", "roleRef"), Except: Exception{NamePrefix: "system:"},
	}
}
