package journal

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/model/readname"
)

// This file decides how to report a run for which there is only a recording, because contact with the cluster was lost.
// Either the test removed the cluster, or the connection failed and the end of the run is unknown.

// maxTimeSinceVanishing is how long before the snapshot a cluster may have vanished and still count as removed at the
// end of the test. If the run went on for longer, too much of it was not recorded.
const maxTimeSinceVanishing = 10 * time.Minute

// Removed is the detail that a snapshot records for a cluster that the recorder saw disappear. The collector does not
// try to read such a cluster.
const Removed = "the cluster was removed during the run"

// A bundle stores only the text of an error, so these patterns match text.
var (
	// refusal matches an answer such as "HTTP 401: Unauthorized", and a failure to log in. The cluster may well be running.
	refusal = regexp.MustCompile(`^HTTP \d+|^credential plugin |remote error: tls`)
	// absence matches what `kind delete cluster` and similar commands leave behind: nothing at the address, or no address.
	absence = regexp.MustCompile(`connection refused|actively refused|connection reset|no such host|no route to host|EOF$|` +
		`^kubeconfig: |^no cluster is configured|^the context is back at|^` + Removed)
)

// unusedSnapshot says why the snapshot that completes a recording is not judged. It gives no reason if there is no
// snapshot, or if the snapshot was merely taken after a teardown.
type unusedSnapshot struct {
	time time.Time
	// ofAnotherCluster is set if the kubeconfig led elsewhere by then.
	ofAnotherCluster bool
	// failures are the reads of a snapshot that read nothing.
	failures []bundle.Read
}

func (u unusedSnapshot) why() string {
	if u.ofAnotherCluster {
		return "the snapshot is of another cluster"
	}
	if len(u.failures) == 0 {
		return ""
	}
	return cmp.Or(u.failures[0].Detail, "the snapshot read nothing")
}

// foundClusterGone reports whether the snapshot found that the recorded cluster does not exist any more.
func (u unusedSnapshot) foundClusterGone() bool {
	if u.ofAnotherCluster {
		return true
	}
	saysGone := func(read bundle.Read) bool { return absence.MatchString(read.Detail) }
	saysAlive := func(read bundle.Read) bool { return refusal.MatchString(read.Detail) }
	return slices.ContainsFunc(u.failures, saysGone) && !slices.ContainsFunc(u.failures, saysAlive)
}

// wasInterrupted reports whether a signal or the timeout ended the snapshot before any read had an answer.
func (u unusedSnapshot) wasInterrupted() bool {
	return len(u.failures) > 0 && !slices.ContainsFunc(u.failures, func(read bundle.Read) bool { return read.Outcome != bundle.CutOff })
}

// lastContact returns the position after which the recording has no more information about the cluster.
func (r *recorded) lastContact() *entry { return cmp.Or(r.lost, r.after(time.Time{})) }

// loss returns a gap saying that the recording may not show how the run ended. It returns nil if the recording does
// show that.
func (r *recorded) loss(snapshot unusedSnapshot) *bundle.Read {
	why := snapshot.why()
	if r.lost != nil {
		why = r.lost.Detail
	}
	if why == "" || r.cluster == nil {
		return nil
	}
	if r.lost == nil && snapshot.wasInterrupted() {
		return &bundle.Read{What: readname.Snapshot, Outcome: bundle.CutOff, Detail: "it read nothing: " + why}
	}
	at := r.lastContact().Time
	gap := &bundle.Read{What: readname.ConnectionLost, Outcome: bundle.CutOff, Detail: fmt.Sprintf("this is the recorded state at %s: %s", clock(at), why)}
	// A run of several clusters goes on in the others, which were watched.
	hidesNothing := snapshot.time.Sub(at) <= maxTimeSinceVanishing || r.isOneOfSeveral()
	wasRefused := refusal.MatchString(why) && snapshot.why() != Removed
	if snapshot.foundClusterGone() && hidesNothing && !wasRefused {
		gap.What = readname.ClusterGone
	}
	return gap
}
