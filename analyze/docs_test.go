package analyze_test

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/internal/model/analysis"
)

var update = flag.Bool("update", false, "rewrite docs/causes.md from the rules")

func causesPage() string {
	var page strings.Builder
	page.WriteString(`# Causes

    Deployment shop/db  crash-loop
      Container db exited with status 1 and has restarted 3 times.
      next           fix what the container logs before it exits

A verdict gives each root one cause, here crash-loop. This page lists them all. If several match, [the order of causes](concepts.md#first-failure-and-cause) decides.
A verdict often has a more exact next step than the one here. No retry can fix a cause marked *final*, so [wait --fail-fast](wait.md#flags) gives up on it at once.
`)
	causes := analyze.Internal(analysis.Key).Causes()
	slices.SortFunc(causes, func(a, b analysis.CauseInfo) int { return strings.Compare(a.Code, b.Code) })
	for _, family := range []string{"Image", "Workload", "Network", "Capacity", "Helm", "API", "Flux", "No deeper cause"} {
		fmt.Fprintf(&page, "\n## %s\n\n| Code | Meaning | Next step |\n|---|---|---|\n", strings.Replace(family, "Flux", "Flux and Argo CD", 1))
		for _, cause := range causes {
			if cause.Family == family {
				fmt.Fprintf(&page, "| `%s`%s | %s | %s |\n", cause.Code, map[bool]string{true: " (*final*)"}[cause.Final], cause.Meaning, cause.Next)
			}
		}
	}
	return page.String()
}

func TestCausesPageIsCurrent(t *testing.T) {
	const path = "../docs/causes.md"
	want := causesPage()
	if rows := strings.Count(want, "\n| `"); rows != len(analyze.Internal(analysis.Key).Causes()) {
		t.Fatalf("%d of %d causes are in a known family", rows, len(analyze.Internal(analysis.Key).Causes()))
	}
	if *update {
		if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	got, err := os.ReadFile(path)
	if diff := cmp.Diff(want, string(got)); err != nil || diff != "" {
		t.Errorf("run go test ./analyze -update: %v\n%s", err, diff)
	}
}
