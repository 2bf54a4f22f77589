package infer

import (
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// referenceKinds maps a reference field of a spec to the namespaced kind that it names. The field may also name the
// cluster-scoped variant, such as ClusterIssuer.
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
		if failsAndMayRunPods(row) {
			t.adoptUnreadyPods(row)
		}
	}
}

// failsAndMayRunPods reports whether a row shows a failing custom resource that may own pods. A resource that produces
// a Secret, such as a Certificate, owns none: a pod with a similar name is only waiting for it.
func failsAndMayRunPods(row *bundle.Resource) bool {
	_, isTroubled := kube.Trouble(kube.Object{Meta: &row.ObjectMeta, Fields: row.Fields})
	makesSecret := strings.Contains(row.Kind, "Secret") || strings.Contains(row.Kind, "Certificate") || strings.Contains(row.Kind, "Issuer")
	return isTroubled && !makesSecret && kinds.Of(row.APIVersion, row.Kind) == nil
}

// adoptUnreadyPods makes a failing resource the owner of the unready pods whose names start with its own, such as the
// pod db-0 of the resource db. They are then reported as one root, with the pod's cause.
func (t *text) adoptUnreadyPods(row *bundle.Resource) {
	for _, pod := range t.podCandidates().unready {
		isItsWorkload := func(w *bundle.Workload) bool { return strings.HasPrefix(pod.Name, w.Name+"-") }
		hasOwner := !pod.Origin.Partial || len(pod.OwnerReferences) > 0 || slices.ContainsFunc(t.workloads, isItsWorkload)
		if hasOwner || pod.Namespace != row.Namespace || !strings.HasPrefix(pod.Name, row.Name+"-") {
			continue
		}
		pod.OwnerReferences = []metav1.OwnerReference{{APIVersion: row.APIVersion, Kind: row.Kind, Name: row.Name, Controller: new(true)}}
		pod.Origin.Guess = "only its name ties Pod " + pod.Name + " to " + row.Kind + " " + row.Name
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
