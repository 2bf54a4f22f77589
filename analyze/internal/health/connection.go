package health

import (
	"slices"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/words"
	"github.com/inquest/inquest/bundle"
)

// ConnectionLost is the code of the doubt that the evidence ends before the run did.
const ConnectionLost = "connection-lost"

// lossOfContact returns the read which records that the recorder lost the API server, if there is one.
func lossOfContact(ix *cluster.Index) (bundle.Read, bool) {
	reads := ix.Evidence().Reads
	for _, what := range []string{bundle.ReadConnectionLost, bundle.ReadClusterGone} {
		if i := slices.IndexFunc(reads, func(read bundle.Read) bool { return read.What == what }); i >= 0 {
			return reads[i], true
		}
	}
	return bundle.Read{}, false
}

// Staleness returns a clause that says why the evidence may not be the cluster's final state, or "" if it is the final
// state.
func Staleness(ix *cluster.Index) string {
	switch loss, isLost := lossOfContact(ix); {
	case !isLost:
		return ""
	case isCleanUp(ix, loss):
		return "the cluster vanished, so this is its last recorded state"
	}
	return "the API server stopped answering, so the final state is not known"
}

// isCleanUp reports whether the cluster vanished in a run that passed. The test then most likely deleted it.
func isCleanUp(ix *cluster.Index, loss bundle.Read) bool {
	return loss.What == bundle.ReadClusterGone && ix.TestPassed()
}

func connectionDoubts(ix *cluster.Index) []Doubt {
	loss, isLost := lossOfContact(ix)
	if !isLost || isCleanUp(ix, loss) {
		return nil
	}
	const settle = "find out why the connection or its credentials failed, and collect while the cluster still answers"
	shows := "The API server stopped answering. " + words.Capitalized(ix.Quote(loss.Detail))
	return []Doubt{doubt(cluster.Key{}, ConnectionLost, Staleness(ix), shows, settle)}
}
