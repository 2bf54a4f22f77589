//go:build e2e

package testcluster

import (
	"compress/gzip"
	"encoding/json"
	"os"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/discovery/cached/memory"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/restmapper"
)

// Replay makes the changes in a fixture's watch.jsonl.gz, in their order, and returns how long they
// took when they were recorded. A speed of 1 keeps that pace; 0 makes them as fast as the server allows.
func (c *Cluster) Replay(t testing.TB, file string, speed float64) time.Duration {
	t.Helper()
	compressed, err := os.Open(file)
	must(t, err)
	defer compressed.Close()
	lines, err := gzip.NewReader(compressed)
	must(t, err)
	client, err := dynamic.NewForConfig(c.Config)
	must(t, err)
	mapper := restmapper.NewDeferredDiscoveryRESTMapper(memory.NewMemCacheClient(c.Client.Discovery()))
	namespaces := map[string]bool{"": true}
	var first, last time.Time
	start := time.Now()
	for decoder := json.NewDecoder(lines); decoder.More(); {
		var change struct {
			At     time.Time
			Type   watch.EventType
			Object *unstructured.Unstructured
		}
		must(t, decoder.Decode(&change))
		if last = change.At; first.IsZero() {
			first = last
		}
		if speed > 0 {
			time.Sleep(time.Until(start.Add(time.Duration(float64(last.Sub(first)) / speed))))
		}
		if namespace := change.Object.GetNamespace(); !namespaces[namespace] {
			namespaces[namespace] = true
			must(t, c.createNamespace(t.Context(), namespace))
		}
		if err := apply(t, client, mapper, change.Type, change.Object); err != nil {
			t.Fatalf("replaying %s %s %s: %v", change.Type, change.Object.GetKind(), change.Object.GetName(), err)
		}
	}
	return last.Sub(first)
}

func apply(t testing.TB, client dynamic.Interface, mapper meta.RESTMapper, change watch.EventType, object *unstructured.Unstructured) error {
	kind := object.GroupVersionKind()
	mapping, err := mapper.RESTMapping(kind.GroupKind(), kind.Version)
	if err != nil {
		return err
	}
	resource := client.Resource(mapping.Resource).Namespace(object.GetNamespace())
	switch {
	case change == watch.Deleted:
		return resource.Delete(t.Context(), object.GetName(), metav1.DeleteOptions{GracePeriodSeconds: new(int64(0))})
	case kind.Kind == "Namespace":
		return nil
	case kind.Kind == "Service":
		// The recorded address is outside this server's range.
		unstructured.RemoveNestedField(object.Object, "spec", "clusterIP")
		unstructured.RemoveNestedField(object.Object, "spec", "clusterIPs")
	case kind.Kind == "Pod" && change == watch.Modified:
		return replayPod(t, resource, object)
	}
	return put(t.Context(), client, mapper, object)
}

// replayPod binds a pod to its node, which no update may do, and gives it its status.
func replayPod(t testing.TB, pods dynamic.ResourceInterface, pod *unstructured.Unstructured) error {
	stored, err := pods.Get(t.Context(), pod.GetName(), metav1.GetOptions{})
	if err != nil {
		return err
	}
	bound, _, _ := unstructured.NestedString(stored.Object, "spec", "nodeName")
	if node, _, _ := unstructured.NestedString(pod.Object, "spec", "nodeName"); node != bound {
		binding := &unstructured.Unstructured{Object: map[string]any{
			"apiVersion": "v1", "kind": "Binding", "metadata": map[string]any{"name": pod.GetName()}, "target": map[string]any{"name": node},
		}}
		if _, err := pods.Create(t.Context(), binding, metav1.CreateOptions{}, "binding"); err != nil {
			return err
		}
	}
	stored.Object["status"] = pod.Object["status"]
	stored.SetResourceVersion("")
	_, err = pods.UpdateStatus(t.Context(), stored, metav1.UpdateOptions{})
	return err
}
