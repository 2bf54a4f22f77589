package health

import (
	"slices"
	"time"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/words"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/model/readname"
)

// ConnectionLost is the code of the doubt that the evidence ends before the run did.
const ConnectionLost = "connection-lost"

// lossOfContact returns the read which records that the recorder lost the API server, if there is one.
func lossOfContact(ix *cluster.Index) (bundle.Read, bool) {
	reads := ix.Evidence().Reads
	for _, what := range []string{readname.ConnectionLost, readname.ClusterGone} {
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

// isCleanUp reports whether the cluster vanished in a run that passed, or after the test had printed its last error.
// The test then most likely deleted it.
func isCleanUp(ix *cluster.Index, loss bundle.Read) bool {
	return loss.What == readname.ClusterGone && (ix.TestPassed() || hadFailedBefore(ix))
}

var (
	// closingLine matches what make prints when a script has failed and cleaned up.
	closingLine = lazy.Regexp(`\bg?make(?:\[\d+\])?: `)
	// lostServer matches the error of a client whose server is going away.
	lostServer = lazy.Regexp(`(?i)connect|\bEOF\b|handshake|GOAWAY|etcd|unable to handle|shutting down|Client\.Timeout|i/o timeout`)
)

// maxCleanUpDelay is how soon after the test's last error the cluster must vanish for that to count as cleanup. The
// test may have carried on after an older error.
const maxCleanUpDelay = 30 * time.Second

// hadFailedBefore reports whether the test printed its last error just before the cluster was lost, and not because of
// that. The loss is then likely to be the test's own cleanup.
func hadFailedBefore(ix *cluster.Index) bool {
	output := ix.Evidence().Output
	if output == nil {
		return false
	}
	for _, e := range slices.Backward(ix.ErrorsInLog(output)) {
		if closingLine.MatchString(e.Citation().Text) {
			continue
		}
		// The error must not have been caused by the outage. The test's client can notice a dead API server a moment
		// before the recorder does.
		delay := ix.Now().Sub(e.Time)
		wasDown := func(outage bundle.APIOutage) bool { return outage.End.IsZero() && outage.Start.Before(e.Time) }
		metNoOutage := !lostServer.MatchString(e.Citation().Text) && !slices.ContainsFunc(ix.Evidence().APIOutages, wasDown)
		return delay >= 0 && delay <= maxCleanUpDelay && metNoOutage
	}
	return false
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
