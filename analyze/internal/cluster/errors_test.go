package cluster

import (
	"strings"
	"testing"
	"time"

	"github.com/inquest/inquest/analyze/internal/when"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/kinds"
)

func TestErrorsAreFoundByObjectPodAndTime(t *testing.T) {
	const log = `2025-01-01T10:00:00Z {"level":"error","msg":"Reconciler error","controllerKind":"Widget","namespace":"shop","name":"orders","error":"password=hunter2hunter2 was refused"}
2025-01-01T10:01:00Z {"level":"info","msg":"synced widgets/orders"}
2025-01-01T10:02:00Z ERROR cannot resize orders-db
2025-01-01T10:03:00Z ERROR too many orders
2025-01-01T10:04:00Z ERROR widgets.example.test "orders" not found
`
	widget := func(name string) Key {
		return Key{"example.test", bundle.Ref{Kind: "Widget", Namespace: "shop", Name: name}}
	}
	ix := New(&bundle.Evidence{Logs: []*bundle.Log{{Namespace: "system", Pod: "operator", Text: log}}}).Finish([]Key{widget("orders"), widget("orders-db")})

	about := ix.ErrorsAbout(widget("orders"))
	if len(about) != 2 || about[0].Line != 1 || about[1].Line != 5 {
		t.Fatalf("the errors about the Widget are %+v", about)
	}
	if quote := about[0].Citation().Text; !strings.HasPrefix(quote, "log: Reconciler error: password=") || strings.Contains(quote, "hunter2") {
		t.Errorf("the citation is %q", quote)
	}
	if byWord := ix.ErrorsAbout(widget("orders-db")); len(byWord) != 1 || !byWord[0].Mentions()[0].Guessed {
		t.Errorf("the errors that have its name as a word are %+v", byWord)
	}
	if logged := ix.ErrorsFrom(KeyOf(kinds.Pod, "system", "operator")); len(logged) != 4 {
		t.Errorf("the pod logged %d errors, want 4", len(logged))
	}
	start := time.Date(2025, 1, 1, 10, 1, 0, 0, time.UTC)
	if during := ix.ErrorsDuring(when.Interval{Start: start, End: start.Add(2 * time.Minute)}); len(during) != 2 {
		t.Errorf("%d errors fell in those minutes, want 2", len(during))
	}
}
