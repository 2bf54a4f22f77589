package cluster

import (
	"github.com/inquest/inquest/internal/kube/kinds"
)

// RoutedTo returns the Services that an Ingress sends requests to. They need not exist. It is empty for any other kind.
func (ix *Index) RoutedTo(ingress Key) (services []Key) {
	o := ix.Living(ingress)
	if o == nil || !o.Is(kinds.Ingress) || o.Resource() == nil {
		return nil
	}
	for _, backend := range []string{"spec.defaultBackend", "spec.rules.http.paths.backend"} {
		for _, name := range o.Fields().Texts(backend + ".service.name") {
			services = append(services, KeyOf(kinds.Service, o.Namespace, name))
		}
	}
	return services
}
