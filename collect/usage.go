package collect

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"slices"
	"sync/atomic"

	corev1 "k8s.io/api/core/v1"
	statsv1alpha1 "k8s.io/kubelet/pkg/apis/stats/v1alpha1"
	metricsv1beta1 "k8s.io/metrics/pkg/apis/metrics/v1beta1"

	"github.com/inquest/inquest/bundle"
)

// The values of Usage.From.
const (
	fromMetrics = metricsv1beta1.GroupName
	fromKubelet = "kubelet"
)

// measurements is the usage of nodes or of pods, and why metrics.k8s.io did not give it, if it did not.
type measurements struct {
	usage []bundle.Usage
	err   error
	// measured holds the subjects of usage.
	measured map[subject]bool
}

// subject is the node or the pod that was measured.
type subject struct{ node, namespace, pod string }

func subjectOf(u bundle.Usage) subject {
	if u.Pod == "" {
		return subject{node: u.Node}
	}
	return subject{namespace: u.Namespace, pod: u.Pod}
}

// summary is the answer of one node's kubelet.
type summary struct {
	node string
	statsv1alpha1.Summary
	err error
}

func (s *snapshot) collectUsage(ctx context.Context) {
	nodes, pods, summaries := s.measureUsage(ctx)
	s.recordUsage(ctx, bundle.ReadNodeUsage, nodes, summaries, s.writer.WriteNodeUsage)
	s.recordUsage(ctx, bundle.ReadPodUsage, pods, summaries, s.writer.WritePodUsage)
}

// measureUsage asks metrics.k8s.io, and then the kubelets of the nodes that it left out: metrics-server
// sits behind the pod network, so it tends to be missing just when an install has failed.
func (s *snapshot) measureUsage(ctx context.Context) (nodes, pods measurements, summaries []summary) {
	tasks := s.newTasks()
	tasks.start(bundle.ReadNodeUsage, func() { nodes = s.readMetrics(ctx, "nodes") })
	tasks.start(bundle.ReadPodUsage, func() { pods = s.readMetrics(ctx, "pods") })
	tasks.wait()

	var unmeasured []string
	for _, node := range s.index.nodes {
		if pods.err != nil || !nodes.measured[subject{node: node.Name}] {
			unmeasured = append(unmeasured, node.Name)
		}
	}
	asked := s.index.troubledFirst(unmeasured)[:min(len(unmeasured), s.limits.kubelets)]
	summaries = s.readSummaries(ctx, asked)
	if left := len(unmeasured) - len(asked); left > 0 {
		summaries = append(summaries, summary{node: fmt.Sprintf("%d further nodes", left), err: fmt.Errorf("only %d are asked", len(asked))})
	}
	for _, summary := range summaries {
		if summary.err == nil {
			s.addSummary(summary, &nodes, &pods)
		}
	}
	return nodes, pods, summaries
}

// troubledFirst sorts nodes, in place: those with an unready pod come first.
func (x *index) troubledFirst(nodes []string) []string {
	rank := map[string]int{}
	for _, p := range x.pods {
		if !p.ready() && p.Status.Phase != corev1.PodSucceeded {
			rank[p.Spec.NodeName] = -1
		}
	}
	slices.SortStableFunc(nodes, func(a, b string) int { return rank[a] - rank[b] })
	return nodes
}

func (m *measurements) add(usage bundle.Usage) {
	if m.measured == nil {
		m.measured = map[subject]bool{}
	}
	if subject := subjectOf(usage); !m.measured[subject] {
		m.usage, m.measured[subject] = append(m.usage, usage), true
	}
}

func (s *snapshot) readMetrics(ctx context.Context, plural string) (m measurements) {
	decode := decodeNodeMetrics
	if plural == "pods" {
		decode = s.decodePodMetrics
	}
	scopes := s.list(ctx, listing{
		resource: resource{group: fromMetrics, plural: plural, versions: []string{"v1beta1"}, custom: true, clusterScoped: plural == "nodes"},
		relayed:  true,
		page: func(_ string, body []byte) (string, error) {
			usage, err := decode(body)
			for _, u := range usage {
				m.add(u)
			}
			return "", err
		},
	})
	for _, scope := range scopes {
		m.err = cmp.Or(m.err, scope.err)
	}
	if errors.Is(m.err, errNotServed) {
		m.err = fmt.Errorf("%s is %w", fromMetrics, errNotServed)
	} else if m.err != nil {
		m.err = fmt.Errorf("%s: %w", fromMetrics, m.err)
	}
	return m
}

func decodeNodeMetrics(body []byte) (usage []bundle.Usage, err error) {
	var list metricsv1beta1.NodeMetricsList
	err = json.Unmarshal(body, &list)
	for _, node := range list.Items {
		u := bundle.Usage{Time: node.Timestamp.UTC(), Node: node.Name, From: fromMetrics}
		addResources(&u, node.Usage)
		usage = append(usage, u)
	}
	return usage, err
}

func (s *snapshot) decodePodMetrics(body []byte) (usage []bundle.Usage, err error) {
	nodeOf := map[string]string{}
	for _, p := range s.index.pods {
		nodeOf[p.Metadata.Namespace+"/"+p.Metadata.Name] = p.Spec.NodeName
	}
	var list metricsv1beta1.PodMetricsList
	err = json.Unmarshal(body, &list)
	for _, p := range list.Items {
		u := bundle.Usage{Time: p.Timestamp.UTC(), Node: nodeOf[p.Namespace+"/"+p.Name], Namespace: p.Namespace, Pod: p.Name, From: fromMetrics}
		for _, c := range p.Containers {
			addResources(&u, c.Usage)
		}
		usage = append(usage, u)
	}
	return usage, err
}

func addResources(u *bundle.Usage, resources corev1.ResourceList) {
	plus := func(sum *int64, n int64) *int64 { return new(*cmp.Or(sum, new(int64)) + n) }
	if cpu, ok := resources[corev1.ResourceCPU]; ok {
		u.MilliCPU = plus(u.MilliCPU, cpu.MilliValue())
	}
	if memory, ok := resources[corev1.ResourceMemory]; ok {
		u.MemoryBytes = plus(u.MemoryBytes, memory.Value())
	}
}

func (s *snapshot) readSummaries(ctx context.Context, nodes []string) []summary {
	summaries := make([]summary, len(nodes))
	// The right to nodes/proxy is rarely given, and one refusal stands for all.
	var refusal atomic.Pointer[error]
	tasks := s.newTasks()
	// Half of the requests are left for the logs, which matter more.
	tasks.limit(max(1, s.limits.inFlight/2))
	for i, node := range nodes {
		tasks.start(bundle.ReadNodeUsage, func() {
			if err := refusal.Load(); err != nil {
				summaries[i] = summary{node: node, err: *err}
				return
			}
			summaries[i] = s.readSummary(ctx, node)
			if statusCode(summaries[i].err) == http.StatusForbidden {
				refusal.Store(&summaries[i].err)
			}
		})
	}
	tasks.wait()
	return summaries
}

func (s *snapshot) readSummary(ctx context.Context, node string) summary {
	answer := summary{node: node}
	answer.err = s.kubelets.ask(node, func() error {
		return s.client.getJSON(ctx, request{
			path:    path.Join("/api/v1/nodes", node, "proxy/stats/summary"),
			query:   url.Values{"only_cpu_and_memory": {"true"}},
			relayed: true,
		}, &answer.Summary)
	})
	return answer
}

func (s *snapshot) addSummary(summary summary, nodes, pods *measurements) {
	nodes.add(kubeletUsage(bundle.Usage{Node: summary.node}, summary.Node.CPU, summary.Node.Memory))
	for _, p := range summary.Pods {
		if len(s.options.Namespaces) == 0 || slices.Contains(s.options.Namespaces, p.PodRef.Namespace) {
			pods.add(kubeletUsage(bundle.Usage{Node: summary.node, Namespace: p.PodRef.Namespace, Pod: p.PodRef.Name}, p.CPU, p.Memory))
		}
	}
}

func kubeletUsage(u bundle.Usage, cpu *statsv1alpha1.CPUStats, memory *statsv1alpha1.MemoryStats) bundle.Usage {
	u.From = fromKubelet
	if cpu != nil && cpu.UsageNanoCores != nil {
		u.Time, u.MilliCPU = cpu.Time.UTC(), new(int64(*cpu.UsageNanoCores/1e6))
	}
	if memory != nil && memory.WorkingSetBytes != nil {
		u.Time, u.MemoryBytes = memory.Time.UTC(), new(int64(*memory.WorkingSetBytes))
	}
	return u
}

// recordUsage writes one file of measurements. With some in hand, each node that neither source covered
// is a gap of its own; with none, there is one gap that gives both reasons.
func (s *snapshot) recordUsage(ctx context.Context, what string, m measurements, summaries []summary, write func([]bundle.Usage) error) {
	read := bundle.Read{What: what, Count: len(m.usage)}
	measured := map[string]bool{}
	for _, u := range m.usage {
		measured[u.Node] = true
	}
	failed := slices.DeleteFunc(slices.Clone(summaries), func(a summary) bool { return a.err == nil || measured[a.node] })
	if len(m.usage) == 0 && m.err != nil && len(failed) == len(summaries) {
		if len(failed) > 0 {
			m.err = fmt.Errorf("%s; kubelet: %w", m.err.Error(), failed[0].err)
		}
		s.record(ended(ctx, read, m.err))
		return
	}
	if err := write(m.usage); err != nil {
		s.record(ended(ctx, bundle.Read{What: what}, err))
		return
	}
	read.Outcome = bundle.OK
	if m.err != nil {
		read.Detail = m.err.Error()
		if len(failed) == len(summaries) {
			read.Outcome = bundle.CutOff
		}
	}
	s.record(read)
	for _, summary := range failed {
		s.record(ended(ctx, bundle.Read{What: what, Name: summary.node}, fmt.Errorf("kubelet: %w", summary.err)))
	}
}
