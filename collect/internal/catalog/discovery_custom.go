package catalog

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	apidiscoveryv2 "k8s.io/api/apidiscovery/v2"

	"github.com/inquest/inquest/collect/internal/client"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// builtInGroups are Kubernetes's own API groups that have a dot in their name, as every CRD's group does. The suffix
// k8s.io is no sign of one, since the Gateway API's CRDs have it too. A group that is missing here is read as custom,
// which is safe.
var builtInGroups = []string{
	"admissionregistration.k8s.io", "apiextensions.k8s.io", "apiregistration.k8s.io", "authentication.k8s.io",
	"authorization.k8s.io", "certificates.k8s.io", "coordination.k8s.io", "discovery.k8s.io", "events.k8s.io",
	"flowcontrol.apiserver.k8s.io", "internal.apiserver.k8s.io", "networking.k8s.io", "node.k8s.io",
	"rbac.authorization.k8s.io", "resource.k8s.io", "scheduling.k8s.io", "storage.k8s.io", "storagemigration.k8s.io",
}

// IsBuiltIn reports whether an API group is one of Kubernetes's own.
func IsBuiltIn(group string) bool {
	return !strings.Contains(group, ".") || slices.Contains(builtInGroups, group)
}

var errNoCatalog = fmt.Errorf("an index of kinds is %w before Kubernetes 1.27: name them with --kind", client.ErrNotServed)

// CustomKinds returns the kinds outside Kubernetes's own groups that are not in known, each in its preferred version.
func (d Discovery) CustomKinds(known []Resource) (found []Resource, err error) {
	catalog, err := d.groupCatalog()
	if err != nil {
		return nil, err
	}
	if len(catalog) == 0 {
		return nil, errNoCatalog
	}
	seen := map[string]bool{}
	for _, r := range known {
		seen[r.QualifiedName()] = true
	}
	for _, group := range catalog {
		for _, r := range customKindsIn(group) {
			if !seen[r.QualifiedName()] {
				seen[r.QualifiedName()] = true
				found = append(found, r)
			}
		}
	}
	return found, nil
}

// customKindsIn returns the kinds of a group that can be listed and watched, or nil for a built-in group.
func customKindsIn(group apidiscoveryv2.APIGroupDiscovery) (found []Resource) {
	if IsBuiltIn(group.Name) {
		return nil
	}
	for _, version := range group.Versions {
		for _, served := range version.Resources {
			// A kind that cannot be watched is computed on request, as metrics are, and has no state to judge.
			if slices.Contains(served.Verbs, "list") && slices.Contains(served.Verbs, "watch") {
				r := extraResource(group.Name, version.Version, served)
				r.Discovered = true
				found = append(found, r)
			}
		}
	}
	return found
}

// UnlessAbsent returns err, but turns a 403 for a kind that the cluster does not have into ErrNotServed. The server
// checks rights before existence, and the group alone proves little: Argo Rollouts and Argo CD share argoproj.io.
func (d Discovery) UnlessAbsent(r Resource, err error) error {
	if !r.Custom || r.Extra || client.StatusCode(err) != http.StatusForbidden {
		return err
	}
	catalog, _ := d.groupCatalog() // if discovery fails, the 403 is returned as it is
	for _, group := range catalog {
		if group.Name == r.Group && !slices.ContainsFunc(group.Versions, isStale) && findInGroup(group, r.Plural, "") == nil {
			return fmt.Errorf("%s is %w", r.QualifiedName(), client.ErrNotServed)
		}
	}
	return err
}

func isStale(version apidiscoveryv2.APIVersionDiscovery) bool {
	return version.Freshness == apidiscoveryv2.DiscoveryFreshnessStale
}

// IsAggregated reports whether an aggregated API server answers for a kind. Such kinds are mostly views of objects
// that are read anyway, so each failure would be reported twice.
func (d Discovery) IsAggregated(r Resource) bool { return d.aggregatedGroups()[r.Group] }

// listAggregatedGroups returns the API groups that an aggregated API server serves. If the APIServices cannot be read
// it returns none, so that no custom resource is skipped by mistake.
func listAggregatedGroups(ctx context.Context, c *client.Client) map[string]bool {
	var list struct {
		Items []struct {
			Spec struct {
				Group   string
				Service *struct{}
			}
		}
	}
	// The selector skips the APIServices that the API server creates for built-in groups and CRDs, which are nearly all
	// of them.
	query := url.Values{"labelSelector": {"!kube-aggregator.kubernetes.io/automanaged"}}
	_ = c.GetJSON(ctx, client.Request{Path: ResourceOf(kinds.APIService).Path("v1", ""), Query: query, Background: true}, &list)
	groups := map[string]bool{}
	for _, item := range list.Items {
		if item.Spec.Service != nil {
			groups[item.Spec.Group] = true
		}
	}
	return groups
}
