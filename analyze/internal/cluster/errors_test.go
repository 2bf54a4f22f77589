package cluster

import (
	"strings"
	"testing"

	"github.com/inquest/inquest/bundle"
)

func TestTheErrorsOfALogAreScrubbed(t *testing.T) {
	log := &bundle.Log{Namespace: "system", Pod: "operator", Text: `2025-01-01T10:00:00Z {"level":"error","msg":"Reconciler error","error":"password=hunter2hunter2 was refused"}
2025-01-01T10:01:00Z {"level":"info","msg":"synced widgets/orders"}
2025-01-01T10:02:00Z ERROR cannot resize orders-db
`}
	errors := New(&bundle.Evidence{Logs: []*bundle.Log{log}}).Finish(nil).ErrorsInLog(log)
	if len(errors) != 2 || errors[0].Line != 1 || errors[1].Line != 3 {
		t.Fatalf("the errors are %+v", errors)
	}
	if quote := errors[0].Citation().Text; !strings.HasPrefix(quote, "log: Reconciler error: password=") || strings.Contains(quote, "hunter2") {
		t.Errorf("the citation is %q", quote)
	}
}
