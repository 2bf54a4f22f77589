package infer

import (
	"maps"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// referenceKinds are the fields of a spec that name a namespaced kind, or else its twin with "Cluster" before it.
var referenceKinds = map[string]string{"issuerRef": "Issuer", "secretStoreRef": "SecretStore"}

// linkCustomRows adds the links between custom resources that a table's columns leave out.
func (t *text) linkCustomRows() {
	shown := map[bundle.Ref]*bundle.Resource{}
	for _, resource := range t.resources {
		shown[bundle.Ref{Kind: resource.Kind, Name: resource.Name}] = resource
	}
	for _, row := range t.resources {
		if !row.RowOnly {
			continue
		}
		completeReferences(row, shown)
		if owner := ownerByName(row, shown); owner != nil && len(row.OwnerReferences) == 0 {
			row.OwnerReferences = []metav1.OwnerReference{{APIVersion: owner.APIVersion, Kind: owner.Kind, Name: owner.Name}}
			row.Origin.Guess = "only its name ties " + row.Kind + " " + row.Name + " to " + owner.Kind + " " + owner.Name
		}
	}
}

// completeReferences takes an ISSUER column to mean a ClusterIssuer if the text shows one of that name, and no such Issuer.
func completeReferences(row *bundle.Resource, shown map[bundle.Ref]*bundle.Resource) {
	for field, kind := range referenceKinds {
		spec, _ := row.Fields["spec"].(map[string]any)
		reference, _ := spec[field].(map[string]any)
		name, _ := reference["name"].(string)
		if name == "" || shown[bundle.Ref{Kind: kind, Name: name}] != nil || shown[bundle.Ref{Kind: "Cluster" + kind, Name: name}] == nil {
			continue
		}
		row.Fields, spec, reference = maps.Clone(row.Fields), maps.Clone(spec), maps.Clone(reference)
		row.Fields["spec"], spec[field], reference["kind"] = spec, reference, "Cluster"+kind
	}
}

// ownerByName finds the resource whose name a row's name extends, as the CertificateRequest web-1 extends the Certificate web.
// If the text does not show the direct owner, it looks for the owner's owner.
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
