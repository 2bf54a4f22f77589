package journal

import (
	"slices"
	"testing"
	"time"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/model/readname"
	"github.com/inquest/inquest/internal/store"
)

func TestOnlyAClusterThatIsGoneCountsAsVanished(t *testing.T) {
	const (
		refused      = "dial tcp 127.0.0.1:6443: connect: connection refused"
		unauthorized = "HTTP 401: Unauthorized"
	)
	for name, c := range map[string]struct {
		// recorder and snapshot are the errors that each met, and delay is the time between them.
		recorder, snapshot string
		delay              time.Duration
		want               string
	}{
		"the cluster is deleted":              {refused, refused, 0, readname.ClusterGone},
		"and its context with it":             {"EOF", "no cluster is configured: set KUBECONFIG", 0, readname.ClusterGone},
		"long before the run ends":            {refused, refused, time.Hour, readname.ConnectionLost},
		"the token expires":                   {unauthorized, unauthorized, 0, readname.ConnectionLost},
		"while the watches stay open":         {"", unauthorized, 0, readname.ConnectionLost},
		"and the cluster is deleted later":    {unauthorized, refused, 0, readname.ConnectionLost},
		"the server cannot reach its storage": {refused, "HTTP 500: " + refused, 0, readname.ConnectionLost},
		"the server hangs":                    {"", "the API server did not answer for 8s", 0, readname.ConnectionLost},
		"the plugin fails":                    {"", "credential plugin login: exit status 1", 0, readname.ConnectionLost},
	} {
		t.Run(name, func(t *testing.T) {
			k := newTake(t, t.TempDir(), store.Journal{})
			k.play("|")
			k.play("Ra")
			if c.recorder != "" {
				k.Reachable(k.tick(), c.recorder)
			}
			k.end()
			w, err := store.OpenRecordings(k.location, "", "")[0].Create("test", store.Snapshot{Time: k.tick().Add(c.delay)})
			k.ok(err)
			w.Record(bundle.Read{What: "helmreleases", Outcome: bundle.Failed, Detail: c.snapshot})
			_, err = w.Close()
			k.ok(err)

			e := k.evidence()
			gaps := slices.DeleteFunc(e.Reads, func(read bundle.Read) bool { return read.Outcome == bundle.OK })
			if len(gaps) != 1 || gaps[0].What != c.want || len(e.HelmReleases) != 1 {
				t.Errorf("%d releases and the gaps %+v, want one and %s", len(e.HelmReleases), gaps, c.want)
			}
		})
	}
}

func TestAPanicOfTheRecorderIsAGapUnderASnapshot(t *testing.T) {
	k := newTake(t, t.TempDir(), store.Journal{})
	k.Reads(k.tick(), "panic", []bundle.Read{{What: readname.Journal, Outcome: bundle.Failed, Detail: "internal error: boom"}})
	k.end()
	k.snapshot("one", "pods")
	if e := k.evidence(); !gapIn(e, readname.Journal, "boom") {
		t.Errorf("reads: %+v", e.Reads)
	}
}
