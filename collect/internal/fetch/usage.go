package fetch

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
	"github.com/inquest/inquest/collect/internal/catalog"
	"github.com/inquest/inquest/collect/internal/client"
	"github.com/inquest/inquest/internal/model/readname"
)

// The values of Usage.From.
const (
	fromMetrics = metricsv1beta1.GroupName
	fromKubelet = "kubelet"
)

// Measurements is the usage of nodes or of pods. Err is set if metrics.k8s.io could not be read.
type Measurements struct {
	Usage []bundle.Usage
	Err   error
	// measured holds the nodes or pods that Usage already has.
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

// Summary is the answer of one node's kubelet.
type Summary struct {
	Node  string
	Stats statsv1alpha1.Summary
	Err   error
}

// MeasureUsage asks metrics.k8s.io, and then the kubelets of the nodes that it left out: metrics-server depends on
// the pod network, so it is often missing when an install has failed. known says which pod is on which node.
func (r *Reader) MeasureUsage(ctx context.Context, nodeNames []string, known []*Pod) (nodes, pods Measurements, summaries []Summary) {
	tasks := r.NewTasks()
	tasks.Start(readname.NodeUsage, func() { nodes = r.readMetrics(ctx, "nodes", decodeNodeMetrics) })
	tasks.Start(readname.PodUsage, func() {
		pods = r.readMetrics(ctx, "pods", func(body []byte) ([]bundle.Usage, error) { return decodePodMetrics(body, known) })
	})
	tasks.Wait()

	var unmeasured []string
	for _, node := range nodeNames {
		if pods.Err != nil || !nodes.measured[subject{node: node}] {
			unmeasured = append(unmeasured, node)
		}
	}
	asked := troubledFirst(unmeasured, known)[:min(len(unmeasured), r.Limits.Kubelets)]
	summaries = r.readSummaries(ctx, asked)
	if left := len(unmeasured) - len(asked); left > 0 {
		summaries = append(summaries, Summary{Node: fmt.Sprintf("%d further nodes", left), Err: fmt.Errorf("only %d are asked", len(asked))})
	}
	for _, summary := range summaries {
		if summary.Err == nil {
			r.addSummary(summary, &nodes, &pods)
		}
	}
	return nodes, pods, summaries
}

// troubledFirst sorts nodes, in place: those with an unready pod come first.
func troubledFirst(nodes []string, pods []*Pod) []string {
	rank := map[string]int{}
	for _, p := range pods {
		if !p.Ready() && p.Status.Phase != corev1.PodSucceeded {
			rank[p.Spec.NodeName] = -1
		}
	}
	slices.SortStableFunc(nodes, func(a, b string) int { return rank[a] - rank[b] })
	return nodes
}

func (m *Measurements) add(usage bundle.Usage) {
	if m.measured == nil {
		m.measured = map[subject]bool{}
	}
	if subject := subjectOf(usage); !m.measured[subject] {
		m.Usage, m.measured[subject] = append(m.Usage, usage), true
	}
}

// readMetrics reads the usage of nodes or pods from metrics.k8s.io.
func (r *Reader) readMetrics(ctx context.Context, plural string, decode func([]byte) ([]bundle.Usage, error)) (m Measurements) {
	scopes := r.List(ctx, Listing{
		Resource: catalog.Resource{Group: fromMetrics, Plural: plural, Versions: []string{"v1beta1"}, Custom: true, ClusterScoped: plural == "nodes"},
		relayed:  true,
		Page: func(_ string, body []byte) (string, error) {
			usage, err := decode(body)
			for _, u := range usage {
				m.add(u)
			}
			return "", err
		},
	})
	for _, scope := range scopes {
		m.Err = cmp.Or(m.Err, scope.Err)
	}
	if errors.Is(m.Err, client.ErrNotServed) {
		m.Err = fmt.Errorf("%s is %w", fromMetrics, client.ErrNotServed)
	} else if m.Err != nil {
		m.Err = fmt.Errorf("%s: %w", fromMetrics, m.Err)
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

func decodePodMetrics(body []byte, known []*Pod) (usage []bundle.Usage, err error) {
	nodeOf := map[string]string{}
	for _, p := range known {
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

// readSummaries reads the usage of each node from its kubelet. Once one request is forbidden, it makes no more.
func (r *Reader) readSummaries(ctx context.Context, nodes []string) []Summary {
	summaries := make([]Summary, len(nodes))
	// Few roles allow nodes/proxy. After one 403, the other nodes are not asked.
	var refusal atomic.Pointer[error]
	tasks := r.NewTasks()
	// Half of the requests are left for the logs, which matter more.
	tasks.Limit(max(1, r.Limits.InFlight/2))
	for i, node := range nodes {
		tasks.Start(readname.NodeUsage, func() {
			if err := refusal.Load(); err != nil {
				summaries[i] = Summary{Node: node, Err: *err}
				return
			}
			summaries[i] = r.readSummary(ctx, node)
			if client.StatusCode(summaries[i].Err) == http.StatusForbidden {
				refusal.Store(&summaries[i].Err)
			}
		})
	}
	tasks.Wait()
	return summaries
}

func (r *Reader) readSummary(ctx context.Context, node string) Summary {
	answer := Summary{Node: node}
	answer.Err = r.kubelets.ask(node, func() error {
		return r.Client.GetJSON(ctx, client.Request{
			Path:    path.Join("/api/v1/nodes", node, "proxy/stats/summary"),
			Query:   url.Values{"only_cpu_and_memory": {"true"}},
			Relayed: true,
		}, &answer.Stats)
	})
	return answer
}

func (r *Reader) addSummary(summary Summary, nodes, pods *Measurements) {
	nodes.add(kubeletUsage(bundle.Usage{Node: summary.Node}, summary.Stats.Node.CPU, summary.Stats.Node.Memory))
	for _, p := range summary.Stats.Pods {
		if len(r.Options.Namespaces) == 0 || slices.Contains(r.Options.Namespaces, p.PodRef.Namespace) {
			pods.add(kubeletUsage(bundle.Usage{Node: summary.Node, Namespace: p.PodRef.Namespace, Pod: p.PodRef.Name}, p.CPU, p.Memory))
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
