package catalog

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	apidiscoveryv2 "k8s.io/api/apidiscovery/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/collect/internal/client"
)

// acceptAggregated asks for every group's resources in one document, out of the API server's own cache.
const acceptAggregated = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList," +
	"application/json;g=apidiscovery.k8s.io;v=v2beta1;as=APIGroupDiscoveryList," + client.AcceptJSON

// Discovery looks up what a cluster serves. It reads only the API server's own index, since a request to a broken
// aggregated API would hang.
type Discovery struct {
	groups func() ([]metav1.APIGroup, error)
	// catalog has the resources of every group, and groupCatalog those of all but the core group.
	catalog, groupCatalog func() ([]apidiscoveryv2.APIGroupDiscovery, error)
	aggregatedGroups      func() map[string]bool
}

// NewDiscovery returns a Discovery that makes each of its requests once, when it is first needed.
func NewDiscovery(ctx context.Context, c *client.Client) Discovery {
	catalogAt := func(root string) func() ([]apidiscoveryv2.APIGroupDiscovery, error) {
		return sync.OnceValues(func() ([]apidiscoveryv2.APIGroupDiscovery, error) {
			var list apidiscoveryv2.APIGroupDiscoveryList
			err := c.GetJSON(ctx, client.Request{Path: root, Accept: acceptAggregated}, &list)
			return list.Items, err
		})
	}
	coreCatalog, groupCatalog := catalogAt("/api"), catalogAt("/apis")
	return Discovery{
		groups: sync.OnceValues(func() ([]metav1.APIGroup, error) {
			var list metav1.APIGroupList
			err := c.GetJSON(ctx, client.Request{Path: "/apis"}, &list)
			return list.Groups, err
		}),
		catalog: func() ([]apidiscoveryv2.APIGroupDiscovery, error) {
			core, err := coreCatalog()
			if err != nil {
				return nil, err
			}
			others, err := groupCatalog()
			return slices.Concat(core, others), err
		},
		groupCatalog:     groupCatalog,
		aggregatedGroups: sync.OnceValue(func() map[string]bool { return listAggregatedGroups(ctx, c) }),
	}
}

// VersionsOf returns the versions in which to look for a resource, best first: none if its group is absent.
func (d Discovery) VersionsOf(r Resource) []string {
	if !r.Custom {
		return r.Versions
	}
	groups, err := d.groups()
	if err != nil || len(groups) == 0 {
		return r.Versions
	}
	var versions []string
	for _, group := range groups {
		if group.Name == r.Group {
			for _, version := range group.Versions {
				versions = append(versions, version.Version)
			}
		}
	}
	return versions
}

// Resolve finds a kind named as for kubectl get, TYPE[.VERSION][.GROUP]: by plural, singular, kind or short name, and
// by its group or the start of that. A name that several groups share resolves to all of them.
func (d Discovery) Resolve(kind string) ([]Resource, error) {
	name, version, group := splitKind(kind)
	catalog, err := d.catalog()
	groups := groupsMeant(catalog, group)
	var found []Resource
	for _, g := range groups {
		found = append(found, findInGroup(g, name, version)...)
	}
	switch {
	case len(found) > 0:
		return found, nil
	case group != "" && (len(catalog) == 0 || slices.ContainsFunc(groups, isDown)):
		// The server is too old for aggregated discovery, or the group's API is down. Assume that the name is a plural.
		return []Resource{{Group: group, Plural: name, Versions: []string{cmp.Or(version, "v1")}, Custom: true, Extra: true}}, nil
	case err != nil:
		return nil, err
	case len(catalog) == 0:
		return nil, fmt.Errorf("this server cannot look up %q: name it as PLURAL.GROUP", kind)
	default:
		return nil, fmt.Errorf("%s is %w", kind, client.ErrNotServed)
	}
}

var apiVersionName = regexp.MustCompile(`^v\d+((alpha|beta)\d+)?$`)

func splitKind(kind string) (name, version, group string) {
	name, group, _ = strings.Cut(strings.ToLower(kind), ".")
	if first, rest, _ := strings.Cut(group, "."); apiVersionName.MatchString(first) {
		return name, first, rest
	}
	return name, "", group
}

// groupsMeant returns the group with that name, or else the groups whose names start with it.
func groupsMeant(catalog []apidiscoveryv2.APIGroupDiscovery, name string) (groups []apidiscoveryv2.APIGroupDiscovery) {
	for _, group := range catalog {
		if name != "" && group.Name == name {
			return []apidiscoveryv2.APIGroupDiscovery{group}
		}
		if strings.HasPrefix(group.Name, name) {
			groups = append(groups, group)
		}
	}
	return groups
}

// isDown reports whether the API server could not ask the group what it serves.
func isDown(group apidiscoveryv2.APIGroupDiscovery) bool {
	return slices.ContainsFunc(group.Versions, isStale)
}

// findInGroup returns the kind that a group serves under a name, in the first version that can be listed.
func findInGroup(group apidiscoveryv2.APIGroupDiscovery, name, onlyVersion string) []Resource {
	for _, version := range group.Versions {
		if onlyVersion != "" && version.Version != onlyVersion {
			continue
		}
		for _, r := range version.Resources {
			isResourceName := r.Resource == name || r.SingularResource == name || slices.Contains(r.ShortNames, name)
			isKindName := r.ResponseKind != nil && strings.EqualFold(r.ResponseKind.Kind, name)
			if (isResourceName || isKindName) && slices.Contains(r.Verbs, "list") {
				return []Resource{extraResource(group.Name, version.Version, r)}
			}
		}
	}
	return nil
}

func extraResource(group, version string, served apidiscoveryv2.APIResourceDiscovery) Resource {
	r := Resource{
		Group: group, Plural: served.Resource, Versions: []string{version},
		ClusterScoped: served.Scope == apidiscoveryv2.ScopeCluster, Extra: true,
	}
	if served.ResponseKind != nil {
		r.Kind = served.ResponseKind.Kind
	}
	return r
}
