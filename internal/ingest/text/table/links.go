package table

import (
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// Link gives rows the owners that their names show, and the kind of what they name where the text shows only one.
// rows are those of the resources that only a table shows.
func Link(resources []*bundle.Resource, rows map[*bundle.Resource]bool) {
	shown := map[bundle.Ref]*bundle.Resource{}
	for _, resource := range resources {
		shown[bundle.Ref{Kind: resource.Kind, Name: resource.Name}] = resource
	}
	for row := range rows {
		for field, kind := range map[string]string{"issuerRef": "Issuer", "secretStoreRef": "SecretStore"} {
			name, _, _ := unstructured.NestedString(row.Fields, "spec", field, "name")
			if shown[bundle.Ref{Kind: kind, Name: name}] == nil && shown[bundle.Ref{Kind: "Cluster" + kind, Name: name}] != nil {
				_ = unstructured.SetNestedField(row.Fields, "Cluster"+kind, "spec", field, "kind") // the name is in that map
			}
		}
		if owner := ownerByName(row, shown); owner != nil {
			own(owner, row)
		}
	}
}

// ownerByName passes over the owners that the text does not show.
func ownerByName(row *bundle.Resource, shown map[bundle.Ref]*bundle.Resource) *bundle.Resource {
	for kind := kinds.PrintedAs(row.Kind).Owner; kind != ""; kind = kinds.PrintedAs(kind).Owner {
		for name := row.Name; name != ""; name = name[:max(0, strings.LastIndex(name, "-"))] {
			if owner := shown[bundle.Ref{Kind: kind, Name: name}]; owner != nil && owner.Namespace == row.Namespace {
				return owner
			}
		}
	}
	return nil
}

func own(owner, child *bundle.Resource) {
	child.OwnerReferences = []metav1.OwnerReference{{APIVersion: owner.APIVersion, Kind: owner.Kind, Name: owner.Name}}
}
