package collect

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/inquest/inquest/bundle"
)

// usageInterval is a little more than the 15 s in which the kubelet and metrics-server have new figures.
const usageInterval = 20 * time.Second

// sampleUsage measures nodes and pods at intervals. Usage has no watch.
func (r *recorder) sampleUsage(s *session) {
	select {
	case <-s.settled:
	case <-s.ctx.Done():
	}
	deaths, written := r.deaths, map[objectKey]bundle.Usage{}
	var told []bundle.Read
	for ok := s.ctx.Err() == nil; ok; ok = sleep(s.ctx, usageInterval) {
		if s.trouble() != nil {
			continue
		}
		nodes, pods, summaries := meter(s, deaths).measureUsage(s.ctx)
		reads := []bundle.Read{usageRead(s, bundle.ReadNodeUsage, nodes, summaries), usageRead(s, bundle.ReadPodUsage, pods, summaries)}
		if s.ctx.Err() == nil && !slices.EqualFunc(reads, told, sameOutcome) {
			told = reads
			r.status("usage", reads)
		}
		usage := append(nodes.usage, moved(pods.usage, written)...)
		r.enqueue(func(at time.Time) { r.journal.Usage(at, usage) })
	}
}

// meter returns a reader that knows the pods, and the nodes that have any.
func meter(s *session, deaths *deathWatch) *snapshot {
	reader := s.reader()
	reader.index.pods = deaths.placements()
	seen := map[string]bool{"": true}
	for _, p := range reader.index.pods {
		if !seen[p.Spec.NodeName] {
			seen[p.Spec.NodeName] = true
			node := &corev1.Node{}
			node.Name = p.Spec.NodeName
			reader.index.nodes = append(reader.index.nodes, node)
		}
	}
	return reader
}

func usageRead(s *session, what string, m measurements, summaries []summary) bundle.Read {
	if len(m.usage) > 0 {
		return bundle.Read{What: what, Outcome: bundle.OK}
	}
	for _, summary := range summaries {
		m.err = cmp.Or(summary.err, m.err)
	}
	return ended(s.ctx, bundle.Read{What: what}, m.err)
}

// moved returns the pods whose usage differs notably from what was last written, and notes them as written.
func moved(pods []bundle.Usage, written map[objectKey]bundle.Usage) []bundle.Usage {
	return slices.DeleteFunc(pods, func(u bundle.Usage) bool {
		key := objectKey{u.Namespace, u.Pod}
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
