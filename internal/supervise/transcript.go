//go:build unix

package supervise

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/inquest/inquest/internal/lazy"
)

const (
	// keptOutput is how much of the end of the command's output is kept.
	keptOutput = 4 << 20
	// chunkCost is about what a chunk takes beside its bytes.
	chunkCost = 64
)

// transcript holds the end of what the command printed, in memory only.
type transcript struct {
	mu     sync.Mutex
	chunks []chunk
	size   int
	// dropped counts the bytes of each stream that made room. Its first line is then only a part.
	dropped map[*tap]int
}

type chunk struct {
	at   time.Time
	from *tap
	data []byte
}

func (t *transcript) add(from *tap, data []byte) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.chunks, t.size = append(t.chunks, chunk{time.Now(), from, bytes.Clone(data)}), t.size+len(data)+chunkCost
	for t.size > keptOutput {
		oldest := t.chunks[0]
		t.chunks[0], t.chunks = chunk{}, t.chunks[1:]
		t.size -= len(oldest.data) + chunkCost
		t.dropped[oldest.from] += len(oldest.data)
	}
}

type transcriptLine struct {
	at   time.Time
	text []byte
}

func (t *transcript) lines() (lines []*transcriptLine, dropped int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	open := map[*tap]*transcriptLine{}
	for from, count := range t.dropped {
		open[from], dropped = &transcriptLine{}, dropped+count // it takes the rest of the cut line, and is not listed
	}
	for _, c := range t.chunks {
		for piece := range bytes.Lines(c.data) {
			if open[c.from] == nil {
				open[c.from] = &transcriptLine{at: c.at}
				lines = append(lines, open[c.from])
			}
			open[c.from].text = append(open[c.from].text, piece...)
			if bytes.HasSuffix(piece, []byte("\n")) {
				delete(open, c.from)
			}
		}
	}
	return lines, dropped
}

var terminalCodes = lazy.Regexp(`\x1b\[[0-9;?]*[ -/]*[@-~]`)

// text gives each line the time of its first byte, as the kubelet does. A line that lost its start is left out: half a secret is not recognised.
func (t *transcript) text() string {
	const layout = "2006-01-02T15:04:05.000Z "
	var text strings.Builder
	lines, dropped := t.lines()
	if dropped > 0 {
		fmt.Fprintf(&text, "[inquest: the first %d bytes are left out]\n", dropped)
	}
	for _, line := range lines {
		// A colour in the middle of a secret would hide it.
		if slices.Contains(line.text, '\x1b') {
			line.text = terminalCodes.ReplaceAll(line.text, nil)
		}
		text.WriteString(line.at.UTC().Format(layout) + strings.ToValidUTF8(strings.TrimRight(string(line.text), "\r\n"), "\ufffd") + "\n")
	}
	return text.String()
}
