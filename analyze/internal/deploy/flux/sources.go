package flux

import (
	"cmp"
	"slices"

	fluxmeta "github.com/fluxcd/pkg/apis/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/deploy"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/message"
)

// This file finds the Flux source that a release failed to fetch from.

// longestSourceChain limits how many sourceRefs are followed. It allows for a chart, its repository and one more.
const longestSourceChain = 3

// sourceChain follows a chart to its repository.
func (rd *reader) sourceChain(key cluster.Key) (chain []cluster.Key) {
	for key.Name != "" && len(chain) < longestSourceChain {
		chain = append(chain, key)
		source := rd.ix.Living(key).Resource()
		if source == nil {
			break
		}
		next := source.Spec.SourceRef
		next.Namespace = cmp.Or(next.Namespace, source.Namespace)
		key = rd.ix.Resolve(next)
	}
	return chain
}

// sourceOf returns the deepest source that reports a failure, or else the one that an error or the spec names.
func (rd *reader) sourceOf(r *record, err string) deploy.Source {
	chain := r.Sources
	if named, ok := message.Source(err); ok {
		chain = rd.sourceChain(rd.ix.Resolve(bundle.Ref(named)))
	}
	if len(chain) == 0 {
		return deploy.Source{}
	}
	for _, key := range slices.Backward(chain) {
		if why := sourceFailure(rd.ix.Living(key)); why != nil {
			return deploy.Source{Key: key, Captured: true, Error: why}
		}
	}
	nearest := rd.ix.Living(chain[0])
	isReady := nearest != nil && nearest.Condition(fluxmeta.ReadyCondition).Status == metav1.ConditionTrue
	return deploy.Source{Key: chain[0], Captured: nearest != nil, Ready: isReady}
}

// sourceFailure returns the condition with which a source, which may be nil, reports a failure. It returns nil if there
// is none.
func sourceFailure(source *cluster.Object) *deploy.Statement {
	if source == nil || source.ReadyByWait {
		return nil
	}
	why := source.Condition("FetchFailed")
	if why.Status != metav1.ConditionTrue {
		why = source.Condition(fluxmeta.ReadyCondition)
		if why.Status != metav1.ConditionFalse {
			return nil
		}
	}
	return &deploy.Statement{Origin: source.Origin, At: why.LastTransitionTime.Time, Text: why.Message}
}
