package catalog

import (
	"errors"
	"slices"
	"strings"

	apidiscoveryv2 "k8s.io/api/apidiscovery/v2"

	"github.com/inquest/inquest/collect/internal/client"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// ResolveAwaited is Resolve for a kind to wait for. As in kubectl, a built-in kind hides others of its name: "pods"
// does not also mean pods.metrics.k8s.io. If several custom kinds have the name, all count, since the wrong one alone
// could pass the wait. The default kind of release hides others of its name too.
func (d Discovery) ResolveAwaited(name string, mayBeCategory bool) ([]Resource, error) {
	row := kinds.Spelled(name)
	_, version, _ := splitKind(name)
	if row.IsListed() && !row.Custom || row == kinds.DefaultRelease {
		return []Resource{asAwaited(ResourceOf(row), version)}, nil
	}
	found, err := d.Resolve(name)
	if err != nil && row.IsListed() {
		// Return the kind anyway. Its watch will report why it cannot be read.
		return []Resource{ResourceOf(row)}, nil
	}
	if i := slices.IndexFunc(found, func(r Resource) bool { return IsBuiltIn(r.Group) }); i >= 0 {
		found = found[i : i+1]
	}
	if errors.Is(err, client.ErrNotServed) {
		catalog, _ := d.catalog() // Resolve has already read it without an error
		found = inUnusualVersion(catalog, name)
		if mayBeCategory {
			found = append(found, inCategory(catalog, name)...)
		}
	}
	if len(found) == 0 {
		return nil, err
	}
	for i, r := range found {
		// Unless the user chose a version, an upgrade of its CRD may change it while it is watched.
		r.Custom = !IsBuiltIn(r.Group) && version == ""
		found[i] = asAwaited(r, version)
	}
	return found, nil
}

// asAwaited returns the resource with all its objects, in the version that the user chose, if any.
func asAwaited(r Resource, version string) Resource {
	r = r.AsStandard()
	if version != "" {
		r.Versions = []string{version}
	}
	r.withHelmStorage, r.Except = r.Is(ConfigMaps), kinds.Exception{}
	return r
}

// inCategory returns the kinds that a word such as "all" stands for.
func inCategory(catalog []apidiscoveryv2.APIGroupDiscovery, category string) (found []Resource) {
	for _, group := range catalog {
		for _, version := range group.Versions {
			for _, served := range version.Resources {
				r := extraResource(group.Name, version.Version, served)
				if slices.Contains(served.Categories, category) && !slices.ContainsFunc(found, r.Is) {
					found = append(found, r)
				}
			}
		}
	}
	return found
}

// inUnusualVersion finds TYPE.VERSION.GROUP where the version does not look like one, such as v1api20200601.
func inUnusualVersion(catalog []apidiscoveryv2.APIGroupDiscovery, kind string) (found []Resource) {
	name, rest, _ := strings.Cut(strings.ToLower(kind), ".")
	version, groupName, hasGroup := strings.Cut(rest, ".")
	for _, group := range catalog {
		if hasGroup && group.Name == groupName {
			found = append(found, findInGroup(group, name, version)...)
		}
	}
	return found
}
