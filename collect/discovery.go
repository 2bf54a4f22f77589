package collect

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	apidiscoveryv2 "k8s.io/api/apidiscovery/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// acceptAggregated asks for every group's resources in one document, out of the API server's own cache.
const acceptAggregated = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList," +
	"application/json;g=apidiscovery.k8s.io;v=v2beta1;as=APIGroupDiscoveryList," + acceptJSON

// discovery learns what is served without asking any group, since a broken aggregated API would hang that.
type discovery struct {
	groups  func() ([]metav1.APIGroup, error)
	catalog func() ([]apidiscoveryv2.APIGroupDiscovery, error)
}

func newDiscovery(ctx context.Context, c *client) discovery {
	return discovery{
		groups: sync.OnceValues(func() ([]metav1.APIGroup, error) {
			var list metav1.APIGroupList
			err := c.getJSON(ctx, request{path: "/apis"}, &list)
			return list.Groups, err
		}),
		catalog: sync.OnceValues(func() (groups []apidiscoveryv2.APIGroupDiscovery, err error) {
			for _, root := range []string{"/api", "/apis"} {
				var list apidiscoveryv2.APIGroupDiscoveryList
				if err := c.getJSON(ctx, request{path: root, accept: acceptAggregated}, &list); err != nil {
					return nil, err
				}
				groups = append(groups, list.Items...)
			}
			return groups, nil
		}),
	}
}

// versionsOf returns the versions in which to look for a resource, best first: none if its group is absent.
func (d discovery) versionsOf(r resource) []string {
	if !r.custom {
		return r.versions
	}
	groups, err := d.groups()
	if err != nil || len(groups) == 0 {
		return r.versions
	}
	var versions []string
	for _, group := range groups {
		if group.Name == r.group {
			for _, version := range group.Versions {
				versions = append(versions, version.Version)
			}
		}
	}
	return versions
}

// resolve finds a kind named as for kubectl get: by plural, singular, kind or short name, with or without
// its group. A name that several groups share resolves to all of them.
func (d discovery) resolve(kind string) ([]resource, error) {
	name, group, _ := strings.Cut(strings.ToLower(kind), ".")
	catalog, err := d.catalog()
	var found []resource
	for _, g := range catalog {
		if group == "" || g.Name == group {
			found = append(found, findInGroup(g, name)...)
		}
	}
	switch {
	case len(found) > 0:
		return found, nil
	case group != "":
		// The server is too old for the catalog, or the group is down: take the name as a plural.
		return []resource{{group: group, plural: name, versions: v1, custom: true, extra: true}}, nil
	case err != nil:
		return nil, err
	case len(catalog) == 0:
		return nil, fmt.Errorf("this server cannot look up %q: name it as PLURAL.GROUP", kind)
	default:
		return nil, fmt.Errorf("%s is %w", kind, errNotServed)
	}
}

func findInGroup(group apidiscoveryv2.APIGroupDiscovery, name string) []resource {
	for _, version := range group.Versions {
		for _, r := range version.Resources {
			named := r.Resource == name || r.SingularResource == name || slices.Contains(r.ShortNames, name) ||
				r.ResponseKind != nil && strings.EqualFold(r.ResponseKind.Kind, name)
			if named && slices.Contains(r.Verbs, "list") {
				return []resource{{
					group: group.Name, plural: r.Resource, versions: []string{version.Version},
					clusterScoped: r.Scope == apidiscoveryv2.ScopeCluster, extra: true,
				}}
			}
		}
	}
	return nil
}
