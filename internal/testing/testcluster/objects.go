//go:build e2e

package testcluster

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/discovery/cached/memory"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/restmapper"
)

// Load creates the objects in YAML or JSON documents, or in the Lists among them, and the namespaces
// that they name. Each gets the status that it has in the text. One that exists already is replaced.
func (c *Cluster) Load(t testing.TB, documents string) {
	t.Helper()
	objects, err := parse(documents)
	must(t, err)
	client, err := dynamic.NewForConfig(c.Config)
	must(t, err)
	mapper := restmapper.NewDeferredDiscoveryRESTMapper(memory.NewMemCacheClient(c.Client.Discovery()))
	namespaces := map[string]bool{"": true}
	var group errgroup.Group
	group.SetLimit(8)
	for _, object := range objects {
		if namespace := object.GetNamespace(); !namespaces[namespace] {
			namespaces[namespace] = true
			must(t, c.createNamespace(t.Context(), namespace))
		}
		group.Go(func() error {
			if err := put(t.Context(), client, mapper, object); err != nil {
				return fmt.Errorf("%s %s/%s: %w", object.GetKind(), object.GetNamespace(), object.GetName(), err)
			}
			return nil
		})
	}
	must(t, group.Wait())
}

func parse(documents string) (objects []*unstructured.Unstructured, err error) {
	decoder := yaml.NewYAMLOrJSONDecoder(strings.NewReader(documents), 4096)
	for {
		var raw runtime.RawExtension
		if err := decoder.Decode(&raw); errors.Is(err, io.EOF) {
			return objects, nil
		} else if err != nil {
			return nil, err
		}
		if len(raw.Raw) == 0 {
			continue
		}
		document, err := runtime.Decode(unstructured.UnstructuredJSONScheme, raw.Raw)
		if err != nil {
			return nil, err
		}
		switch document := document.(type) {
		case *unstructured.Unstructured:
			objects = append(objects, document)
		case *unstructured.UnstructuredList:
			for i := range document.Items {
				objects = append(objects, &document.Items[i])
			}
		}
	}
}

func (c *Cluster) createNamespace(ctx context.Context, name string) error {
	_, err := c.Client.CoreV1().Namespaces().Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}, metav1.CreateOptions{})
	if apierrors.IsAlreadyExists(err) {
		return nil
	}
	return err
}

func put(ctx context.Context, client dynamic.Interface, mapper meta.RESTMapper, object *unstructured.Unstructured) error {
	kind := object.GroupVersionKind()
	mapping, err := mapper.RESTMapping(kind.GroupKind(), kind.Version)
	if err != nil {
		return err
	}
	resource := client.Resource(mapping.Resource).Namespace(object.GetNamespace())
	// A recorded object carries these from the cluster that it was in.
	object.SetResourceVersion("")
	object.SetUID("")
	object.SetManagedFields(nil)
	stored, err := resource.Create(ctx, object, metav1.CreateOptions{})
	if apierrors.IsAlreadyExists(err) {
		if stored, err = resource.Get(ctx, object.GetName(), metav1.GetOptions{}); err == nil {
			object.SetResourceVersion(stored.GetResourceVersion())
			stored, err = resource.Update(ctx, object, metav1.UpdateOptions{})
		}
	}
	status, hasStatus := object.Object["status"]
	if err != nil || !hasStatus {
		return err
	}
	stored.Object["status"] = status
	_, err = resource.UpdateStatus(ctx, stored, metav1.UpdateOptions{})
	return err
}
