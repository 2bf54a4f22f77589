package collect

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// collectOtherKinds lists the kinds that the user named, and then every other kind of custom resource.
// Those wait for releasesRead, since the releases say which come first.
func (s *snapshot) collectOtherKinds(ctx context.Context, releasesRead <-chan struct{}) {
	tasks := s.newTasks()
	defer tasks.wait()
	known := slices.Clone(standardResources)
	for _, r := range s.namedKinds(ctx) {
		if !slices.ContainsFunc(known, r.is) {
			known = append(known, r)
			tasks.list(ctx, r)
		}
	}
	custom, err := s.discovery.customKinds(known)
	if err != nil {
		s.record(ended(ctx, bundle.Read{What: kinds.CustomResourcesRead}, err))
		return
	}
	custom = slices.DeleteFunc(custom, s.discovery.isAggregated)
	<-releasesRead
	s.collectCustom(ctx, s.index.leads.firstIn(custom))
}

// namedKinds resolves the kinds that the user named, and notes their reads in the manifest.
func (s *snapshot) namedKinds(ctx context.Context) (named []resource) {
	var reads []string
	for _, kind := range s.options.Kinds {
		resources, err := s.discovery.resolve(kind)
		if err != nil {
			reads = append(reads, strings.ToLower(kind))
			s.record(ended(ctx, bundle.Read{What: strings.ToLower(kind)}, err))
		}
		for _, r := range resources {
			reads = append(reads, r.asStandard().what())
		}
		named = append(named, resources...)
	}
	s.writer.SetNamed(reads)
	return named
}

// collectCustom lists discovered kinds in order, for as long as their time lasts.
func (s *snapshot) collectCustom(ctx context.Context, custom []resource) {
	spent := fmt.Errorf("the %s for custom resources are spent", s.limits.customTime)
	ctx, cancel := context.WithTimeoutCause(ctx, s.limits.customTime, spent)
	defer cancel()
	tasks := s.newTasks()
	defer tasks.wait()
	for _, r := range custom {
		endTurn := s.client.turns.take(ctx)
		tasks.start(r.what(), func() { s.collectObjects(ctx, r, endTurn) })
	}
}
