package workflow

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/collect"
	"github.com/inquest/inquest/internal/ingest"
)

func TestAbandonedSnapshotsAreClosedAndSayWhy(t *testing.T) {
	dir := t.TempDir()
	request := CollectRequest{Out: filepath.Join(dir, "out.tar.gz")}
	started, err := request.create(make([]collect.Part, 2), nil)
	if err != nil {
		t.Fatal(err)
	}
	started.abandon(errors.New("too many open files"))

	if left, _ := os.ReadDir(dir); len(left) != 1 || left[0].Name() != "out.tar.gz" {
		t.Fatalf("left %v, want only the archive", left)
	}
	evidence, err := Load([]string{request.Out}, ingest.Options{})
	if err != nil {
		t.Fatal(err)
	}
	verdict := analyze.Run(evidence)
	if verdict.Outcome != analyze.Inconclusive || len(verdict.Gaps) == 0 || !strings.Contains(verdict.Gaps[0].Detail, "too many open files") {
		t.Errorf("got %s with the gaps %+v", verdict.Outcome, verdict.Gaps)
	}
}
