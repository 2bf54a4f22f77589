package fetch

import (
	"context"
	"net/http"
	"path"
	"sync/atomic"

	"github.com/inquest/inquest/collect/internal/catalog"
	"github.com/inquest/inquest/collect/internal/client"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/stored"
)

// CRDs gets the definitions of custom kinds, so that inquest serve can print their columns. No verdict rests on them,
// so a failure is never reported. The zero value is ready, and is safe for concurrent use.
type CRDs struct{ forbidden atomic.Bool }

// Define returns a kind's CRD without its schema. If that cannot be read, it returns what discovery says, or nil.
func (c *CRDs) Define(ctx context.Context, r *Reader, resource catalog.Resource) *stored.Definition {
	if c.forbidden.Load() {
		return r.Discovery.Definition(resource)
	}
	var crd struct{ Spec stored.Definition }
	address := path.Join(catalog.ResourceOf(kinds.CRD).Path("v1", ""), resource.QualifiedName())
	err := r.Client.GetJSON(ctx, client.Request{Path: address, Background: true}, &crd)
	if client.StatusCode(err) == http.StatusForbidden {
		c.forbidden.Store(true)
	}
	if err != nil || crd.Spec.Names.Kind == "" {
		return r.Discovery.Definition(resource)
	}
	return &crd.Spec
}
