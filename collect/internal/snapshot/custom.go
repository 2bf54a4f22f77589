package snapshot

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/collect/internal/catalog"
	"github.com/inquest/inquest/collect/internal/client"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// collectOtherKinds lists the kinds that the user named, and then every other kind of custom resource. The latter wait
// for releasesRead, since the kinds that failing releases mention are listed first.
func (s *snapshot) collectOtherKinds(ctx context.Context, releasesRead <-chan struct{}) {
	tasks := s.NewTasks()
	defer tasks.Wait()
	known := catalog.Standard()
	for _, r := range s.namedKinds(ctx) {
		if !slices.ContainsFunc(known, r.Is) {
			known = append(known, r)
			s.startList(ctx, tasks, r)
		}
	}
	custom, err := s.Discovery.CustomKinds(known)
	if err != nil {
		s.record(client.Ended(ctx, bundle.Read{What: kinds.CustomResourcesRead}, err))
		return
	}
	custom = slices.DeleteFunc(custom, s.Discovery.IsAggregated)
	<-releasesRead
	s.collectCustom(ctx, s.index.leads.firstIn(custom))
}

// namedKinds resolves the kinds that the user named, and notes their reads in the manifest.
func (s *snapshot) namedKinds(ctx context.Context) (named []catalog.Resource) {
	var reads []string
	for _, kind := range s.Options.Kinds {
		resources, err := s.Discovery.Resolve(kind)
		if err != nil {
			reads = append(reads, strings.ToLower(kind))
			s.record(client.Ended(ctx, bundle.Read{What: strings.ToLower(kind)}, err))
		}
		for _, r := range resources {
			reads = append(reads, r.AsStandard().What())
		}
		named = append(named, resources...)
	}
	s.writer.SetNamed(reads)
	return named
}

// collectCustom lists discovered kinds in order, until Limits.CustomTime runs out.
func (s *snapshot) collectCustom(ctx context.Context, custom []catalog.Resource) {
	spent := fmt.Errorf("the %s for custom resources are spent", s.Limits.CustomTime)
	ctx, cancel := context.WithTimeoutCause(ctx, s.Limits.CustomTime, spent)
	defer cancel()
	tasks := s.NewTasks()
	defer tasks.Wait()
	for _, r := range custom {
		listEnded := s.Client.StartCustomList(ctx)
		tasks.Start(r.What(), func() { s.collectObjects(ctx, r, listEnded) })
	}
}
