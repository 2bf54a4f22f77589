//go:build unix

package supervise

import (
	"slices"
	"strings"
	"testing"
)

func transcribed(output string) string {
	kept, stream := &transcript{dropped: map[*tap]int{}}, &tap{}
	for piece := range slices.Chunk([]byte(output), 32<<10) {
		kept.add(stream, piece)
	}
	return kept.text()
}

func TestTheEndOfAnEndlessLineIsKept(t *testing.T) {
	for _, filler := range []string{"x", "word "} {
		text := transcribed(strings.Repeat(filler, keptOutput+keptOutput/2) + "the error")
		if !strings.HasPrefix(text, "[inquest: the first ") || !strings.HasSuffix(text, filler+"the error\n") || len(text) < keptOutput/2 {
			t.Errorf("%d bytes are kept, which end in %q", len(text), text[max(0, len(text)-40):])
		}
	}
}

func TestAMaskCommandOutlivesTheOutputThatIsDropped(t *testing.T) {
	astrideTwoChunks := strings.Repeat("x", 32<<10-8) + "\n::add-mask::open-sesame\n"
	text := transcribed(astrideTwoChunks + strings.Repeat("a line of output\n", keptOutput/10))
	if strings.Count(text, "Z ::add-mask::open-sesame\n") != 1 {
		t.Errorf("the output starts with %q", text[:200])
	}
}
