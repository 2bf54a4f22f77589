package cause_test

import (
	"testing"

	rt "github.com/inquest/inquest/analyze/internal/ruletest"
	"github.com/inquest/inquest/bundle"
)

func TestErrorsInText(t *testing.T) {
	withError := func(err bundle.ClientError) rt.Cluster {
		err.About = bundle.Ref{Kind: "Widget", Namespace: "ns", Name: "orders"}
		return rt.Cluster{rt.Edit(func(e *bundle.Evidence) { e.ClientErrors = []bundle.ClientError{err} })}
	}
	const forbidden = `secrets "db" is forbidden: User "ci" cannot get resource "secrets" in API group "" in the namespace "ns"`
	const unheardOf = "the sprocket is misaligned"
	rt.Check(t, []rt.Rule{
		{Code: "roots:rbac-denied", Match: withError(bundle.ClientError{Text: forbidden}), NoMatch: withError(bundle.ClientError{Text: unheardOf})},
		{Code: "roots:unknown", Match: withError(bundle.ClientError{Text: unheardOf}), NoMatch: withError(bundle.ClientError{Text: forbidden, Logged: true})},
		{
			Code:  "roots:resource-not-ready",
			Match: withError(bundle.ClientError{Text: unheardOf, OfStatus: true}), NoMatch: withError(bundle.ClientError{Text: unheardOf}),
		},
	})
}
