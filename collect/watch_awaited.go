package collect

import (
	"errors"
	"slices"
	"strings"

	apidiscoveryv2 "k8s.io/api/apidiscovery/v2"

	"github.com/inquest/inquest/internal/kube/kinds"
)

// resolveAwaited is resolve for a kind to wait for. As for kubectl, one of Kubernetes's own hides its namesakes:
// pods are not also the metrics of pods. Of custom namesakes all count, since the wrong one could pass the wait.
// A HelmRelease is always Flux's.
func (d discovery) resolveAwaited(name string, mayBeCategory bool) ([]resource, error) {
	row := kinds.Spelled(name)
	if row.IsListed() && !row.Custom || row == kinds.HelmRelease {
		return []resource{asAwaited(resourceOf(row))}, nil
	}
	found, err := d.resolve(name)
	if err != nil && row.IsListed() {
		// The feed will say why it cannot be had.
		return []resource{resourceOf(row)}, nil
	}
	if i := slices.IndexFunc(found, func(r resource) bool { return isBuiltIn(r.group) }); i >= 0 {
		found = found[i : i+1]
	}
	if errors.Is(err, errNotServed) {
		catalog, _ := d.catalog() // resolve has read it
		found = inUnusualVersion(catalog, name)
		if mayBeCategory {
			found = append(found, inCategory(catalog, name)...)
		}
	}
	if len(found) == 0 {
		return nil, err
	}
	_, version, _ := splitKind(name)
	for i, r := range found {
		// Unless the user chose a version, an upgrade of its CRD may change it while it is watched.
		r.custom = !isBuiltIn(r.group) && version == ""
		found[i] = asAwaited(r)
	}
	return found, nil
}

func asAwaited(r resource) resource {
	r = r.asStandard()
	r.withHelmStorage = r.is(configMapsResource)
	return r
}

// inCategory returns the kinds that a word such as "all" stands for.
func inCategory(catalog []apidiscoveryv2.APIGroupDiscovery, category string) (found []resource) {
	for _, group := range catalog {
		for _, version := range group.Versions {
			for _, served := range version.Resources {
				r := extraResource(group.Name, version.Version, served)
				if slices.Contains(served.Categories, category) && !slices.ContainsFunc(found, r.is) {
					found = append(found, r)
				}
			}
		}
	}
	return found
}

// inUnusualVersion finds TYPE.VERSION.GROUP where the version does not look like one, such as v1api20200601.
func inUnusualVersion(catalog []apidiscoveryv2.APIGroupDiscovery, kind string) (found []resource) {
	name, rest, _ := strings.Cut(strings.ToLower(kind), ".")
	version, groupName, hasGroup := strings.Cut(rest, ".")
	for _, group := range catalog {
		if hasGroup && group.Name == groupName {
			found = append(found, findInGroup(group, name, version)...)
		}
	}
	return found
}

// feedsFor returns what must be watched to wait for some kinds.
func (a Awaited) feedsFor(resources []resource) []resource {
	feeds := slices.Clone(resources)
	for _, r := range resources {
		if r.is(resourceOf(kinds.Service)) {
			feeds = append(feeds, resourceOf(kinds.EndpointSlice))
		}
		// Only the API server knows what a field selector matches.
		if a.Fields != "" {
			r.fieldSelector = a.Fields
			feeds = append(feeds, r)
		}
	}
	return feeds
}

// startAwaited reports whether the cluster knows the name.
func (f *kindFinder) startAwaited(d discovery, name string) bool {
	resources, err := d.resolveAwaited(name, f.awaited.Categories)
	f.onResolved(name, resources, err)
	for _, r := range f.awaited.feedsFor(resources) {
		isStarted := func(other resource) bool { return r.is(other) && r.fieldSelector == other.fieldSelector }
		if !slices.ContainsFunc(f.known, isStarted) {
			f.known = append(f.known, r)
			f.start(r)
		}
	}
	return err == nil
}
