package health

import (
	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/words"
)

// ConnectionLost is the code of the doubt that the evidence ends before the run did.
const ConnectionLost = "connection-lost"

// Staleness returns a clause that says why the evidence may not be the cluster's final state, or "" if it is the final
// state.
func Staleness(ix *cluster.Index) string {
	if ix.WasCleanedUp() {
		return "the cluster vanished, so this is its last recorded state"
	}
	if _, isLost := ix.LostContact(); isLost {
		return "the API server stopped answering, so the final state is not known"
	}
	return ""
}

func connectionDoubts(ix *cluster.Index) []Doubt {
	loss, isLost := ix.LostContact()
	if !isLost {
		return nil
	}
	const settle = "find out why the connection or its credentials failed, and collect while the cluster still answers"
	shows := "The API server stopped answering. " + words.Capitalized(ix.Quote(loss.Detail))
	return []Doubt{doubt(cluster.Key{}, ConnectionLost, Staleness(ix), shows, settle)}
}
