//go:build e2e

package testcluster

import (
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

// KubeletNode is the node whose logs a Kubelet serves.
const KubeletNode = "node-1"

// Kubelet stands in for a kubelet behind the API server, and serves the logs that a test writes.
// Each pod has one container, and is known by its name alone.
type Kubelet struct {
	mu sync.Mutex
	// instances holds the lines of each instance of a pod's container, oldest first.
	instances map[string][][]logLine
	streams   int
}

type logLine struct {
	at   time.Time
	text string
}

// StartKubelet registers KubeletNode.
func (c *Cluster) StartKubelet(t testing.TB) *Kubelet {
	t.Helper()
	k := &Kubelet{instances: map[string][][]logLine{}}
	routes := http.NewServeMux()
	routes.HandleFunc("/containerLogs/{namespace}/{pod}/{container}", k.serveLog)
	server := httptest.NewUnstartedServer(routes)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(func() { server.CloseClientConnections(); server.Close() })
	c.Load(t, fmt.Sprintf(`{apiVersion: v1, kind: Node, metadata: {name: %s},
status: {addresses: [{type: InternalIP, address: 127.0.0.1}], daemonEndpoints: {kubeletEndpoint: {Port: %d}}}}`,
		KubeletNode, server.Listener.Addr().(*net.TCPAddr).Port))
	return k
}

// RunningPod returns the manifest of a Ready pod on KubeletNode, whose container has just started.
func RunningPod(namespace, name, account string, restarts int) string {
	return fmt.Sprintf(`---
{apiVersion: v1, kind: Pod, metadata: {namespace: %s, name: %s},
 spec: {nodeName: %s, serviceAccountName: %s, containers: [{name: main, image: "app:1"}]},
 status: {phase: Running, conditions: [{type: Ready, status: "True"}],
   containerStatuses: [{name: main, image: "app:1", ready: true, restartCount: %d, state: {running: {startedAt: %q}}}]}}
`, namespace, name, KubeletNode, account, restarts, time.Now().UTC().Format(time.RFC3339))
}

// Log appends lines to the log of a pod.
func (k *Kubelet) Log(pod string, lines ...string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	current := k.current(pod)
	for _, text := range lines {
		k.instances[pod][current] = append(k.instances[pod][current], logLine{time.Now(), text})
	}
}

// Restart ends the log of a pod, and begins a new one.
func (k *Kubelet) Restart(pod string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.current(pod)
	k.instances[pod] = append(k.instances[pod], nil)
}

// Streams counts the logs that are being followed.
func (k *Kubelet) Streams() int {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.streams
}

func (k *Kubelet) current(pod string) int {
	if k.instances[pod] == nil {
		k.instances[pod] = [][]logLine{nil}
	}
	return len(k.instances[pod]) - 1
}

func (k *Kubelet) serveLog(w http.ResponseWriter, r *http.Request) {
	pod, follow := r.PathValue("pod"), r.FormValue("follow") == "true"
	since, _ := time.Parse(time.RFC3339, r.FormValue("sinceTime"))
	k.mu.Lock()
	instance := k.current(pod)
	if r.FormValue("previous") == "true" {
		instance = max(instance-1, 0)
	}
	next, _ := slices.BinarySearchFunc(k.instances[pod][instance], since, func(l logLine, t time.Time) int { return l.at.Compare(t) })
	if tail, err := strconv.Atoi(r.FormValue("tailLines")); err == nil {
		next = max(next, len(k.instances[pod][instance])-tail)
	}
	k.mu.Unlock()
	if follow {
		k.countStream(1)
		defer k.countStream(-1)
	}
	for r.Context().Err() == nil {
		k.mu.Lock()
		lines, hasEnded := k.instances[pod][instance][next:], instance < k.current(pod)
		k.mu.Unlock()
		var text strings.Builder
		for _, l := range lines {
			text.WriteString(l.at.UTC().Format("2006-01-02T15:04:05.000000000Z ") + l.text + "\n")
		}
		_, _ = io.WriteString(w, text.String())
		_ = http.NewResponseController(w).Flush()
		if next += len(lines); !follow || hasEnded {
			return
		}
		time.Sleep(20 * time.Millisecond)
	}
}

func (k *Kubelet) countStream(change int) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.streams += change
}
