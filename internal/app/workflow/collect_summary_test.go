package workflow

import (
	"strings"
	"testing"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/model/readname"
	"github.com/inquest/inquest/internal/store"
)

func TestAClusterThatCameAndWentIsNotCalledUnconfigured(t *testing.T) {
	const none = "no cluster is configured"
	c := Collected{Snapshot: store.Snapshot{Reads: []bundle.Read{{What: "cluster", Outcome: bundle.Failed, Detail: none}}}, Stored: &analyze.Verdict{}}
	if said := c.Shortfall(); !strings.Contains(said, none) {
		t.Errorf("with no recording it says %q", said)
	}
	c.Stored.Gaps = []analyze.Gap{{What: readname.ClusterGone}}
	if said := c.Shortfall(); strings.Contains(said, none) || !strings.Contains(said, "rests on the recording") {
		t.Errorf("with a recording it says %q", said)
	}
}
