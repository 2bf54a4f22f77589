//go:build e2e

package testcluster

import (
	"compress/gzip"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/discovery/cached/memory"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/restmapper"
)

// recordedChange is a line of a fixture's watch.jsonl.gz.
type recordedChange struct {
	At     time.Time
	Type   watch.EventType
	Object *unstructured.Unstructured
}

// Replay makes the changes in a fixture's watch.jsonl.gz, those of each object in their order, and returns
// how long they took when they were recorded. A speed of 1 keeps that pace; 0 is as fast as the server allows.
func (c *Cluster) Replay(t testing.TB, file string, speed float64) time.Duration {
	t.Helper()
	changes := readChanges(t, file)
	client, err := dynamic.NewForConfig(c.Config)
	must(t, err)
	mapper := restmapper.NewDeferredDiscoveryRESTMapper(memory.NewMemCacheClient(c.Client.Discovery()))
	group, ctx := errgroup.WithContext(t.Context())
	group.SetLimit(16)
	namespaces, objects := map[string]bool{"": true}, map[string]*replayed{}
	first, start := changes[0].At, time.Now()
	for _, change := range changes {
		if speed > 0 {
			time.Sleep(time.Until(start.Add(time.Duration(float64(change.At.Sub(first)) / speed))))
		}
		namespace, kind := change.Object.GetNamespace(), change.Object.GetKind()
		if !namespaces[namespace] {
			namespaces[namespace] = true
			must(t, c.createNamespace(t.Context(), namespace))
		}
		// The server makes these itself.
		if kind == "Namespace" || namespace == metav1.NamespaceDefault && change.Object.GetName() == "kubernetes" {
			continue
		}
		key := kind + " " + namespace + "/" + change.Object.GetName()
		if objects[key] == nil {
			objects[key] = newReplayed(t, client, mapper, change.Object)
		}
		object := objects[key]
		object.turn <- struct{}{}
		group.Go(func() error {
			defer func() { <-object.turn }()
			if err := object.apply(ctx, change); err != nil {
				return fmt.Errorf("replaying %s %s: %w", change.Type, key, err)
			}
			return nil
		})
	}
	must(t, group.Wait())
	return changes[len(changes)-1].At.Sub(first)
}

func readChanges(t testing.TB, file string) (changes []recordedChange) {
	compressed, err := os.Open(file)
	must(t, err)
	defer compressed.Close()
	lines, err := gzip.NewReader(compressed)
	must(t, err)
	for decoder := json.NewDecoder(lines); decoder.More(); {
		var change recordedChange
		must(t, decoder.Decode(&change))
		changes = append(changes, change)
	}
	return changes
}

// replayed is one object on its way through a replay.
type replayed struct {
	resource dynamic.ResourceInterface
	turn     chan struct{}
	// version is the server's; generation and node are as last replayed.
	version, node string
	generation    int64
}

func newReplayed(t testing.TB, client dynamic.Interface, mapper meta.RESTMapper, object *unstructured.Unstructured) *replayed {
	kind := object.GroupVersionKind()
	mapping, err := mapper.RESTMapping(kind.GroupKind(), kind.Version)
	must(t, err)
	return &replayed{resource: client.Resource(mapping.Resource).Namespace(object.GetNamespace()), turn: make(chan struct{}, 1)}
}

func (r *replayed) apply(ctx context.Context, change recordedChange) (err error) {
	object := change.Object
	if change.Type == watch.Deleted {
		r.version = ""
		return r.resource.Delete(ctx, object.GetName(), metav1.DeleteOptions{GracePeriodSeconds: new(int64(0))})
	}
	object.SetUID("")
	object.SetResourceVersion(r.version)
	// A Service's recorded address is outside this server's range.
	unstructured.RemoveNestedField(object.Object, "spec", "clusterIP")
	unstructured.RemoveNestedField(object.Object, "spec", "clusterIPs")
	// With a node's recorded address, the server would pass requests for logs on to whoever has it now.
	unstructured.RemoveNestedField(object.Object, "status", "addresses")
	node, _, _ := unstructured.NestedString(object.Object, "spec", "nodeName")
	_, hasStatus := object.Object["status"]
	stored := object
	switch {
	case r.version == "":
		stored, err = r.resource.Create(ctx, object, metav1.CreateOptions{})
	case node != r.node:
		stored, err = r.bind(ctx, object.GetName(), node)
	case !hasStatus || object.GetGeneration() != r.generation:
		stored, err = r.resource.Update(ctx, object, metav1.UpdateOptions{})
	}
	if err == nil && hasStatus {
		object.SetResourceVersion(stored.GetResourceVersion())
		stored, err = r.resource.UpdateStatus(ctx, object, metav1.UpdateOptions{})
	}
	if err == nil {
		r.version, r.node, r.generation = stored.GetResourceVersion(), node, object.GetGeneration()
	}
	return err
}

// bind gives a pod its node, which no update may do.
func (r *replayed) bind(ctx context.Context, pod, node string) (*unstructured.Unstructured, error) {
	binding := &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "v1", "kind": "Binding", "metadata": map[string]any{"name": pod}, "target": map[string]any{"name": node},
	}}
	if _, err := r.resource.Create(ctx, binding, metav1.CreateOptions{}, "binding"); err != nil {
		return nil, err
	}
	return r.resource.Get(ctx, pod, metav1.GetOptions{})
}
