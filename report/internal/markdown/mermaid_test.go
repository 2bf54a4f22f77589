package markdown_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/inquest/inquest/report/internal/cascade"
	"github.com/inquest/inquest/report/internal/markdown"
	"github.com/inquest/inquest/report/internal/reporttest"
)

func TestForestAndDiagramAccountForEveryNode(t *testing.T) {
	for seed := range uint64(200) {
		g := cascade.Whole(reporttest.RandomVerdict(seed))
		inForest, inDiagram := 0, 0
		for _, top := range g.Forest() {
			inForest += top.Size
		}
		for line := range strings.Lines(markdown.MermaidBlock(g)) {
			if _, label, isBox := strings.Cut(line, `["`); isBox {
				count := 1
				if strings.Contains(label, " more") {
					if _, err := fmt.Sscan(label, &count); err != nil {
						t.Fatal(err)
					}
				}
				inDiagram += count
			}
		}
		if inForest != len(g.Nodes) || inDiagram != len(g.Nodes) {
			t.Fatalf("seed %d: of %d nodes the forest has %d and the diagram %d", seed, len(g.Nodes), inForest, inDiagram)
		}
	}
}
