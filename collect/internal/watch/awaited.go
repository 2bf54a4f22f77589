package watch

import (
	"slices"

	"github.com/inquest/inquest/collect/internal/catalog"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// feedsFor returns what must be watched to wait for some kinds.
func (a Awaited) feedsFor(resources []catalog.Resource) []catalog.Resource {
	feeds := slices.Clone(resources)
	for _, r := range resources {
		if r.Is(catalog.ResourceOf(kinds.Service)) {
			feeds = append(feeds, catalog.ResourceOf(kinds.EndpointSlice))
		}
		// Only the API server knows what a field selector matches.
		if a.Fields != "" {
			r.FieldSelector = a.Fields
			feeds = append(feeds, r)
		}
	}
	return feeds
}

// startAwaited starts the feeds for a kind that a wait names, and reports whether the cluster knows the name.
func (f *kindFinder) startAwaited(d catalog.Discovery, name string) bool {
	resources, err := d.ResolveAwaited(name, f.awaited.Categories)
	f.onResolved(name, resources, err)
	for _, r := range f.awaited.feedsFor(resources) {
		isStarted := func(other catalog.Resource) bool { return r.Is(other) && r.FieldSelector == other.FieldSelector }
		if !slices.ContainsFunc(f.known, isStarted) {
			f.known = append(f.known, r)
			f.start(r)
		}
	}
	return err == nil
}
