package paste

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/kube/kinds"
)

var (
	serviceRow   = lazy.Regexp(`^((?:\S+\s+){1,2}?)(ClusterIP|NodePort|LoadBalancer|ExternalName)\s+(\S+)\s+(\S+)\s+\S+\s+(` + agePattern + `)(?:\s+(\S+))?$`)
	endpointsRow = lazy.Regexp(`^((?:\S+\s+){1,2}?)(<none>|\S*\d[.:]\S*(?: \+ \d+ more\.\.\.)?)?\s+` + agePattern + `$`)
)

func (r *reader) readServiceRow(text string) bool {
	m := submatchIfAny(serviceRow, text, "ClusterIP", "NodePort", "LoadBalancer", "ExternalName")
	if m == nil {
		return false
	}
	ref, ok := r.rowRef(kinds.Service.Name, strings.Fields(m[1]))
	if !ok {
		return false
	}
	r.table.services = append(r.table.services, ref)
	service := &bundle.Service{Origin: r.origin()}
	service.Namespace, service.Name, service.Spec.Type, service.Spec.ClusterIP = ref.Namespace, ref.Name, corev1.ServiceType(m[2]), m[3]
	if address := m[4]; !strings.HasPrefix(address, "<") {
		service.Status.LoadBalancer.Ingress = []corev1.LoadBalancerIngress{{Hostname: address}}
	}
	service.Spec.Selector, _ = labels.ConvertSelectorToLabelsMap(m[6]) // <none> is no selector
	r.setAge(&service.CreationTimestamp, m[5])
	r.found.add(bundle.Evidence{Services: []*bundle.Service{service}})
	return true
}

// readEndpointsRow gives the row as a slice, with one endpoint if it shows any.
func (r *reader) readEndpointsRow(text string) bool {
	if !slices.Equal(r.table.columns[max(0, len(r.table.columns)-3):], []string{"NAME", "ENDPOINTS", "AGE"}) {
		return false
	}
	m := endpointsRow.FindStringSubmatch(text)
	if m == nil {
		return false
	}
	ref, ok := r.rowRef(kinds.Endpoints.Name, strings.Fields(m[1]))
	if !ok {
		return false
	}
	slice := &bundle.EndpointSlice{Origin: r.origin()}
	slice.Namespace, slice.Name, slice.Labels = ref.Namespace, ref.Name, map[string]string{discoveryv1.LabelServiceName: ref.Name}
	if addresses := m[2]; addresses != "" && addresses != "<none>" {
		slice.Endpoints = []discoveryv1.Endpoint{{Addresses: strings.Split(addresses, ",")}}
	}
	r.found.add(bundle.Evidence{EndpointSlices: []*bundle.EndpointSlice{slice}})
	return true
}
