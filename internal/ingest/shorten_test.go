package ingest

import (
	"strings"
	"testing"
)

func TestTheMiddleOfALongLogKeepsItsTables(t *testing.T) {
	const table = "NAME   READY   STATUS   RESTARTS   AGE\ncart-0   0/1   Pending   0   9m\n"
	noise := strings.Repeat("compiling\n", maxTextLines)
	if kept, cut := shorten([]byte(noise + table + noise)); !cut || !strings.Contains(string(kept), table) || len(kept) > len(noise)*11/10 {
		t.Errorf("kept %d bytes, cut: %v", len(kept), cut)
	}
}
