package collect

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/inquest/inquest/bundle"
)

func TestNamesakesOfAnyKindAreCollectedAndMirrored(t *testing.T) {
	api := newFakeAPI(t, "")
	api.on("/apis", reply(`{"groups": []}`))
	options := api.options(t)
	for group, status := range map[string]string{
		"a.example.test": `{"state": {"token": "planted"}, "health": {"status": "Degraded", "detail": "planted"}, "sync": {"status": "Synced"}}`,
		"b.example.test": `{"state": "Broken", "operationState": {"phase": "Failed", "detail": "planted"}}`,
	} {
		options.Kinds = append(options.Kinds, "clusters."+group)
		api.on("/apis/"+group+"/v1/clusters", func(w http.ResponseWriter, r *http.Request) {
			if r.FormValue("watch") != "" {
				stallAfter("")(w, r)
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
	if got := clusters(capture(t.Context(), t, options, patient()).Evidence); !slices.Equal(got, want) {
		t.Errorf("the snapshot has %q", got)
	}

	mirror, err := NewMirror(t.Context(), options)
	must(t, err)
	for deadline := time.After(time.Minute); !slices.Equal(clusters(mirror.Evidence()), want); {
		select {
		case <-mirror.Changed():
		case <-deadline:
			t.Fatalf("the mirror has %q", clusters(mirror.Evidence()))
		}
	}
}
