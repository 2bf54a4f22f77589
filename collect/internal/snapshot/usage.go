package snapshot

import (
	"context"
	"fmt"
	"slices"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/collect/internal/client"
	"github.com/inquest/inquest/collect/internal/fetch"
	"github.com/inquest/inquest/internal/model/readname"
)

func (s *snapshot) collectUsage(ctx context.Context) {
	var nodeNames []string
	for _, node := range s.index.nodes {
		nodeNames = append(nodeNames, node.Name)
	}
	nodes, pods, summaries := s.MeasureUsage(ctx, nodeNames, s.index.pods)
	s.recordUsage(ctx, readname.NodeUsage, nodes, summaries, s.writer.WriteNodeUsage)
	s.recordUsage(ctx, readname.PodUsage, pods, summaries, s.writer.WritePodUsage)
}

// recordUsage writes one file of measurements. If there are some, each node that neither metrics.k8s.io nor its kubelet
// covered is a gap of its own. If there are none, a single gap gives the errors of both sources.
func (s *snapshot) recordUsage(ctx context.Context, what string, m fetch.Measurements, summaries []fetch.Summary, write func([]bundle.Usage) error) {
	read := bundle.Read{What: what, Count: len(m.Usage)}
	measured := map[string]bool{}
	for _, u := range m.Usage {
		measured[u.Node] = true
	}
	failed := slices.DeleteFunc(slices.Clone(summaries), func(a fetch.Summary) bool { return a.Err == nil || measured[a.Node] })
	if len(m.Usage) == 0 && m.Err != nil && len(failed) == len(summaries) {
		if len(failed) > 0 {
			m.Err = fmt.Errorf("%s; kubelet: %w", m.Err.Error(), failed[0].Err)
		}
		s.record(client.Ended(ctx, read, m.Err))
		return
	}
	if err := write(m.Usage); err != nil {
		s.record(client.Ended(ctx, bundle.Read{What: what}, err))
		return
	}
	read.Outcome = bundle.OK
	if m.Err != nil {
		read.Detail = m.Err.Error()
		if len(failed) == len(summaries) {
			read.Outcome = bundle.CutOff
		}
	}
	s.record(read)
	for _, summary := range failed {
		s.record(client.Ended(ctx, bundle.Read{What: what, Name: summary.Node}, fmt.Errorf("kubelet: %w", summary.Err)))
	}
}
