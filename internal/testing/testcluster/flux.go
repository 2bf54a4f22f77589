//go:build e2e

package testcluster

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// InstallFlux defines Flux's kinds as they were served when HelmReleases had the given version:
// v2, v2beta2 or v2beta1.
func (c *Cluster) InstallFlux(t testing.TB, helmVersion string) {
	t.Helper()
	sourceVersion := "v1"
	if helmVersion != "v2" {
		sourceVersion = "v1beta2"
	}
	const sources = "source.toolkit.fluxcd.io"
	c.Define(t,
		schema.GroupVersionKind{Group: "helm.toolkit.fluxcd.io", Version: helmVersion, Kind: "HelmRelease"},
		schema.GroupVersionKind{Group: "kustomize.toolkit.fluxcd.io", Version: "v1", Kind: "Kustomization"},
		schema.GroupVersionKind{Group: sources, Version: "v1", Kind: "GitRepository"},
		schema.GroupVersionKind{Group: sources, Version: sourceVersion, Kind: "HelmChart"},
		schema.GroupVersionKind{Group: sources, Version: sourceVersion, Kind: "HelmRepository"},
		schema.GroupVersionKind{Group: sources, Version: sourceVersion, Kind: "OCIRepository"},
		schema.GroupVersionKind{Group: sources, Version: sourceVersion, Kind: "Bucket"},
	)
}

const definition = `---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: %[4]s.%[1]s}
spec:
  group: %[1]s
  scope: Namespaced
  names: {kind: %[3]s, plural: %[4]s}
  versions:
  - name: %[2]s
    served: true
    storage: true
    subresources: {status: {}}
    schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
`

// Define adds namespaced custom kinds with no schema and a status subresource, and waits until they are served.
func (c *Cluster) Define(t testing.TB, kinds ...schema.GroupVersionKind) {
	t.Helper()
	var definitions strings.Builder
	for _, kind := range kinds {
		fmt.Fprintf(&definitions, definition, kind.Group, kind.Version, kind.Kind, plural(kind.Kind))
	}
	c.Load(t, definitions.String())
	Eventually(t, "the custom kinds are served", func() error {
		_, lists, err := c.Client.Discovery().ServerGroupsAndResources()
		missing := slices.Clone(kinds)
		for _, list := range lists {
			for _, resource := range list.APIResources {
				served := schema.FromAPIVersionAndKind(list.GroupVersion, resource.Kind)
				missing = slices.DeleteFunc(missing, func(kind schema.GroupVersionKind) bool { return kind == served })
			}
		}
		if len(missing) > 0 {
			return fmt.Errorf("discovery lacks %v (%w)", missing, err)
		}
		return nil
	})
}

func plural(kind string) string {
	if stem, ok := strings.CutSuffix(kind, "y"); ok {
		return strings.ToLower(stem) + "ies"
	}
	return strings.ToLower(kind) + "s"
}
