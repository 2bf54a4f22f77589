package catalog

import (
	apidiscoveryv2 "k8s.io/api/apidiscovery/v2"

	"github.com/inquest/inquest/internal/kube/stored"
)

// Definition returns the names and the scope of a custom kind, which any account may look up. It returns nil if the
// cluster does not list the kind.
func (d Discovery) Definition(r Resource) *stored.Definition {
	catalog, _ := d.groupCatalog() // without it, the kind is not found
	for _, group := range catalog {
		if group.Name == r.Group {
			return definitionIn(group, r.Plural)
		}
	}
	return nil
}

func definitionIn(group apidiscoveryv2.APIGroupDiscovery, plural string) *stored.Definition {
	for _, version := range group.Versions {
		for _, served := range version.Resources {
			if served.Resource != plural || served.ResponseKind == nil {
				continue
			}
			names := stored.Names{
				Kind: served.ResponseKind.Kind, Plural: plural, Singular: served.SingularResource,
				ShortNames: served.ShortNames, Categories: served.Categories,
			}
			preferred := []stored.Version{{Name: version.Version, Storage: true}}
			return &stored.Definition{Group: group.Name, Names: names, Scope: string(served.Scope), Versions: preferred, FromDiscovery: true}
		}
	}
	return nil
}
