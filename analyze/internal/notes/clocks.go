package notes

import (
	"fmt"
	"maps"
	"slices"

	"github.com/inquest/inquest/analyze/internal/cause"
	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/words"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// ofClocks reports nodes whose clocks are off. This explains why the verdict's times differ from those in the
// evidence.
func ofClocks(ix *cluster.Index) (notes []cause.Note) {
	offsets := ix.ClockOffsets()
	for _, name := range slices.Sorted(maps.Keys(offsets)) {
		node, direction, proof := cluster.KeyOf(kinds.Node, "", name), "ahead of", "its events were stored before they happened"
		if offsets[name] < 0 {
			direction, proof = "behind", "its pods started before they were created"
		}
		text := fmt.Sprintf("Its clock is %s %s the API server's. Times are corrected, except those of logs.", words.Span(offsets[name].Abs()), direction)
		notes = append(notes, note(node, "clock-skew", text, ix.Infer(node, proof)))
	}
	return notes
}
