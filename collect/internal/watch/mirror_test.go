package watch

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/collect/internal/fakeapi"
	"github.com/inquest/inquest/collect/internal/snapshot"
	"github.com/inquest/inquest/internal/store"
	"github.com/inquest/inquest/internal/store/journal"
)

func TestNamesakesOfAnyKindAreCollectedAndMirrored(t *testing.T) {
	api := fakeapi.Start(t, "")
	api.On("/apis", fakeapi.Reply(`{"groups": []}`))
	options := api.Options(t)
	for group, status := range map[string]string{
		"a.example.test": `{"state": {"token": "planted"}, "health": {"status": "Degraded", "detail": "planted"}, "sync": {"status": "Synced"}}`,
		"b.example.test": `{"state": "Broken", "operationState": {"phase": "Failed", "detail": "planted"}}`,
	} {
		options.Kinds = append(options.Kinds, "clusters."+group)
		api.On("/apis/"+group+"/v1/clusters", func(w http.ResponseWriter, r *http.Request) {
			if r.FormValue("watch") != "" {
				fakeapi.StallAfter("")(w, r)
				return
			}
			fmt.Fprintf(w, `{"apiVersion": "%s/v1", "kind": "ClusterList", "items": [{"metadata": {"name": "main"}, "status": %s}]}`, group, status)
		})
	}
	want := []string{
		"a.example.test map[health:map[status:Degraded] sync:map[status:Synced]]",
		"b.example.test map[operationState:map[phase:Failed] state:Broken]",
	}
	clusters := func(e *bundle.Evidence) (lines []string) {
		for object := range e.All() {
			lines = append(lines, fmt.Sprint(object.Group, " ", object.Value.(*bundle.Resource).Fields["status"]))
		}
		return lines
	}
	dir := t.TempDir()
	w, err := store.Create(dir, "test", store.Snapshot{Time: time.Now()})
	must(t, err)
	must(t, snapshot.Take(t.Context(), w, options, fakeapi.Patient()))
	_, err = w.Close()
	must(t, err)
	b, err := store.Open(dir)
	must(t, err)
	snapshotted, err := journal.Load(b, "")
	must(t, err)
	if got := clusters(snapshotted); !slices.Equal(got, want) {
		t.Errorf("the snapshot has %q", got)
	}

	mirror, err := NewMirror(t.Context(), options, Awaited{})
	must(t, err)
	for deadline := time.After(time.Minute); !slices.Equal(clusters(mirror.Look().Evidence), want); {
		select {
		case <-time.After(10 * time.Millisecond):
		case <-deadline:
			t.Fatalf("the mirror has %q", clusters(mirror.Look().Evidence))
		}
	}
}
