package bundle

import (
	"slices"
	"testing"
	"time"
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
		"the cluster is deleted":              {refused, refused, 0, ReadClusterGone},
		"and its context with it":             {"EOF", "no cluster is configured: set KUBECONFIG", 0, ReadClusterGone},
		"long before the run ends":            {refused, refused, time.Hour, ReadConnectionLost},
		"the token expires":                   {unauthorized, unauthorized, 0, ReadConnectionLost},
		"while the watches stay open":         {"", unauthorized, 0, ReadConnectionLost},
		"and the cluster is deleted later":    {unauthorized, refused, 0, ReadConnectionLost},
		"the server cannot reach its storage": {refused, "HTTP 500: " + refused, 0, ReadConnectionLost},
		"the server hangs":                    {"", "the API server did not answer for 8s", 0, ReadConnectionLost},
		"the plugin fails":                    {"", "credential plugin login: exit status 1", 0, ReadConnectionLost},
	} {
		t.Run(name, func(t *testing.T) {
			k := newTake(t, t.TempDir(), Journal{})
			k.play("|")
			k.play("Ra")
			if c.recorder != "" {
				k.Reachable(k.tick(), c.recorder)
			}
			k.end()
			w, err := FindRecording(k.location, "", "").Create("test", Snapshot{Time: k.tick().Add(c.delay)})
			k.ok(err)
			w.Record(Read{What: "helmreleases", Outcome: Failed, Detail: c.snapshot})
			_, err = w.Close()
			k.ok(err)

			e := k.evidence()
			gaps := slices.DeleteFunc(e.Reads, func(read Read) bool { return read.Outcome == OK })
			if len(gaps) != 1 || gaps[0].What != c.want || len(e.HelmReleases) != 1 {
				t.Errorf("%d releases and the gaps %+v, want one and %s", len(e.HelmReleases), gaps, c.want)
			}
		})
	}
}

func TestAPanicOfTheRecorderIsAGapUnderASnapshot(t *testing.T) {
	k := newTake(t, t.TempDir(), Journal{})
	k.Reads(k.tick(), "panic", []Read{{What: ReadJournal, Outcome: Failed, Detail: "internal error: boom"}})
	k.end()
	k.snapshot("one", "pods")
	if e := k.evidence(); !gapIn(e, ReadJournal, "boom") {
		t.Errorf("reads: %+v", e.Reads)
	}
}
