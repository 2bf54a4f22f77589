package cluster

import (
	"slices"
	"time"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/model/readname"
)

// This file tells a cluster that the test deleted from one whose API server was lost.

// WasCleanedUp reports whether the cluster vanished in a run that passed, or after the test had printed its last error.
// The test then most likely deleted it.
func (ix *Index) WasCleanedUp() bool {
	hasVanished := ix.Tried(readname.ClusterGone) && !ix.Tried(readname.ConnectionLost)
	return hasVanished && (ix.TestPassed() || ix.hadFailedBefore())
}

// LostContact returns the read which records that the recorder lost the API server, unless the test cleaned it up.
func (ix *Index) LostContact() (bundle.Read, bool) {
	losses := slices.Concat(ix.reads[readname.ConnectionLost], ix.reads[readname.ClusterGone])
	if len(losses) == 0 || ix.WasCleanedUp() {
		return bundle.Read{}, false
	}
	return losses[0], true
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
func (ix *Index) hadFailedBefore() bool {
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
