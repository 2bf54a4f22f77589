package paste

import (
	"cmp"
	"slices"

	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/ingest/text/output"
	tables "github.com/inquest/inquest/internal/ingest/text/table"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// store is the Store of packages table and describe. It adds what they read to the findings, at the reader's current line.
type store struct{ r *reader }

func (c command) output() output.Command {
	return output.Command{Target: c.target, Resource: c.resource, Columns: c.columns, Filtered: c.filtered}
}

// filed returns the record that a row or a description has made of an object. It adds one to the list if there is none.
func filed[R any, T interface {
	*R
	metav1.Object
}](list *[]T, ref bundle.Ref, originOf func(T) bundle.Origin) T {
	for _, known := range slices.Backward(*list) {
		if known.GetName() == ref.Name && known.GetNamespace() == ref.Namespace && originOf(known).Partial {
			return known
		}
	}
	record := T(new(R))
	record.SetNamespace(ref.Namespace)
	record.SetName(ref.Name)
	*list = append(*list, record)
	return record
}

// sighted returns the origin for a record that the current line shows.
func (s store) sighted() bundle.Origin {
	s.r.found.sightings++
	return s.r.origin()
}

func (s store) Pod(ref bundle.Ref) *bundle.Pod { return s.r.found.pod(ref, s.r.origin()) }

func (s store) Workload(ref bundle.Ref) *bundle.Workload {
	return s.r.found.workload(ref, s.r.origin())
}

func (s store) Node(name string) *bundle.Node {
	node := filed(&s.r.found.Nodes, bundle.Ref{Name: name}, func(o *bundle.Node) bundle.Origin { return o.Origin })
	node.Origin = s.sighted()
	return node
}

func (s store) Service(ref bundle.Ref) *bundle.Service {
	service := filed(&s.r.found.Services, ref, func(o *bundle.Service) bundle.Origin { return o.Origin })
	service.Origin = s.sighted()
	return service
}

func (s store) Claim(ref bundle.Ref) *bundle.Claim {
	claim := filed(&s.r.found.Claims, ref, func(o *bundle.Claim) bundle.Origin { return o.Origin })
	claim.Origin = s.sighted()
	return claim
}

func (s store) Quota(ref bundle.Ref) *bundle.Quota {
	quota := filed(&s.r.found.Quotas, ref, func(o *bundle.Quota) bundle.Origin { return o.Origin })
	quota.Origin = s.sighted()
	return quota
}

func (s store) Endpoints(ref bundle.Ref) *bundle.EndpointSlice {
	slice := filed(&s.r.found.EndpointSlices, ref, func(o *bundle.EndpointSlice) bundle.Origin { return o.Origin })
	slice.Origin, slice.Labels = s.sighted(), map[string]string{discoveryv1.LabelServiceName: ref.Name}
	return slice
}

func (s store) Resource(kind kinds.Printed, ref bundle.Ref) *bundle.Resource {
	resource := s.r.found.resource(output.APIVersion(kind), ref, s.r.origin())
	delete(s.r.found.customRows, resource)
	return resource
}

func (s store) RowResource(kind kinds.Printed, ref bundle.Ref) (*bundle.Resource, bool) {
	resource := s.r.found.resource(output.APIVersion(kind), ref, s.r.origin())
	if resource.Fields == nil {
		s.r.found.customRows[resource] = true
	}
	return resource, s.r.found.customRows[resource]
}

func (s store) SetReady(row tables.FluxRow) {
	origin := s.r.origin()
	origin.Line = row.Line.Number
	s.r.found.setReady(row.Ref, row.Ready, row.Message, row.Suspended, origin)
}

func (s store) AddRevision(revision *bundle.Revision) {
	if revision.Origin = s.r.origin(); revision.Name == "" {
		revision.Name, revision.Namespace = cmp.Or(s.r.historyName(), revision.Chart), s.r.found.helmTarget.Namespace
		revision.StorageNamespace = revision.Namespace
	}
	s.r.found.addRevision(revision)
}

func (s store) Leave(header string, line tables.Line) {
	s.r.leaveRow(&table{header: header}, Line{Text: line.Text, number: line.Number})
}

func (s store) SetAge(into *metav1.Time, age string)      { s.r.setAge(into, age) }
func (s store) SetRoughAge(into *metav1.Time, age string) { s.r.setRoughAge(into, age) }
func (s store) AddRead(read bundle.Read)                  { s.r.found.Reads = append(s.r.found.Reads, read) }
func (s store) AddGap(detail string)                      { s.r.addGap(bundle.Failed, detail) }
func (s store) AddSecrets(values []string)                { s.r.found.Secrets = append(s.r.found.Secrets, values...) }
func (s store) Decode(document []byte, kind string)       { s.r.decode(document, kind, s.r.origin(), false) }
