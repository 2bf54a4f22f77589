package watch

import (
	"cmp"
	"slices"
	"time"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/collect/internal/client"
	"github.com/inquest/inquest/collect/internal/fetch"
	"github.com/inquest/inquest/internal/model/readname"
)

// usageInterval is a little more than the 15 s in which the kubelet and metrics-server have new figures.
const usageInterval = 20 * time.Second

// sampleUsage measures nodes and pods at intervals. Usage has no watch.
func (r *recorder) sampleUsage(s *session) {
	select {
	case <-s.settled:
	case <-s.ctx.Done():
	}
	deaths, written := r.deaths, map[fetch.ObjectKey]bundle.Usage{}
	var told []bundle.Read
	for ok := s.ctx.Err() == nil; ok; ok = client.Sleep(s.ctx, usageInterval) {
		if s.trouble() != nil {
			continue
		}
		placed := deaths.placements()
		nodes, pods, summaries := s.reader().MeasureUsage(s.ctx, nodesOf(placed), placed)
		reads := []bundle.Read{usageRead(s, readname.NodeUsage, nodes, summaries), usageRead(s, readname.PodUsage, pods, summaries)}
		if s.ctx.Err() == nil && !slices.EqualFunc(reads, told, sameOutcome) {
			told = reads
			r.status("usage", reads)
		}
		usage := append(nodes.Usage, moved(pods.Usage, written)...)
		r.enqueue(func(at time.Time) { r.journal.Usage(at, usage) })
	}
}

// nodesOf returns the names of the nodes that have any of the pods.
func nodesOf(pods []*fetch.Pod) (nodes []string) {
	seen := map[string]bool{"": true}
	for _, p := range pods {
		if node := p.Spec.NodeName; !seen[node] {
			seen[node] = true
			nodes = append(nodes, node)
		}
	}
	return nodes
}

func usageRead(s *session, what string, m fetch.Measurements, summaries []fetch.Summary) bundle.Read {
	if len(m.Usage) > 0 {
		return bundle.Read{What: what, Outcome: bundle.OK}
	}
	for _, summary := range summaries {
		m.Err = cmp.Or(summary.Err, m.Err)
	}
	return client.Ended(s.ctx, bundle.Read{What: what}, m.Err)
}

// moved returns the pods whose usage differs notably from what was last written, and notes them as written.
func moved(pods []bundle.Usage, written map[fetch.ObjectKey]bundle.Usage) []bundle.Usage {
	return slices.DeleteFunc(pods, func(u bundle.Usage) bool {
		key := fetch.ObjectKey{Namespace: u.Namespace, Name: u.Pod}
		if last, known := written[key]; known && near(last.MilliCPU, u.MilliCPU, 20) && near(last.MemoryBytes, u.MemoryBytes, 1<<20) {
			return true
		}
		written[key] = u
		return false
	})
}

// near reports whether two figures are within a tenth of each other, or within the slack.
func near(a, b *int64, slack int64) bool {
	if a == nil || b == nil {
		return a == b
	}
	return max(*a-*b, *b-*a) <= max(*a/10, slack)
}
