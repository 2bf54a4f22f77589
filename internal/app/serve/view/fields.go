package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/inquest/inquest/internal/kube/kinds"
)

// selectable lists the fields that an API server lets a field selector name, beside the name and the namespace.
var selectable = map[string][]string{
	"pods": strings.Fields(`spec.nodeName spec.restartPolicy spec.schedulerName spec.serviceAccountName spec.hostNetwork
		status.phase status.podIP status.nominatedNodeName`),
	"events": strings.Fields(`involvedObject.kind involvedObject.namespace involvedObject.name involvedObject.uid involvedObject.apiVersion
		involvedObject.resourceVersion involvedObject.fieldPath reason reportingComponent source type`),
	"events.events.k8s.io": strings.Fields(`regarding.kind regarding.namespace regarding.name regarding.uid regarding.apiVersion
		regarding.resourceVersion regarding.fieldPath reason reportingController type`),
	"nodes":                  {"spec.unschedulable"},
	"namespaces":             {"status.phase"},
	"secrets":                {"type"},
	"services":               {"spec.clusterIP", "spec.type"},
	"replicationcontrollers": {"status.replicas"},
	"replicasets.apps":       {"status.replicas"},
	"jobs.batch":             {"status.successful"},
	"certificatesigningrequests.certificates.k8s.io": {"spec.signerName"},
}

func (r *Resource) canSelectBy(field string) bool {
	return slices.Contains(slices.Concat([]string{"metadata.name", "metadata.namespace"}, selectable[r.QualifiedName()], r.selectable), field)
}

// omittedDefaults are the values of the selectable fields that JSON leaves out.
var omittedDefaults = map[string]string{"spec.hostNetwork": "false", "spec.unschedulable": "false", "status.replicas": "0", "status.successful": "0"}

// selectableFields is the fields.Fields of an object.
type selectableFields struct {
	object Object
	row    *kinds.Kind
}

func (f selectableFields) Has(field string) bool { return f.Get(field) != "" }

func (f selectableFields) Get(field string) string {
	path := field
	switch {
	case f.row == kinds.Event && field == "source":
		return cmp.Or(f.object.Text("source.component"), f.object.Text("reportingComponent"))
	case f.row == kinds.Job && field == "status.successful":
		path = "status.succeeded"
	}
	if !f.object.Has(path) {
		return omittedDefaults[field]
	}
	return fmt.Sprint(f.object.Value(path))
}
