package ingest

import (
	"testing"

	"github.com/inquest/inquest/bundle"
)

func TestAFailedStatusCountsInAnyOrder(t *testing.T) {
	passed, failed := &bundle.Evidence{TestStatus: new(0)}, &bundle.Evidence{TestStatus: new(2)}
	for _, parts := range [][]*bundle.Evidence{{passed, failed}, {failed, passed}} {
		if got := *mergeRun(parts).TestStatus; got != 2 {
			t.Errorf("with %d first, the status is %d", *parts[0].TestStatus, got)
		}
	}
}
