//go:build unix

package supervise

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/secret/redact"
)

const (
	// keptOutput is how much of the end of the command's output is kept.
	keptOutput = 4 << 20
	// chunkCost is roughly the memory that a chunk takes besides its data.
	chunkCost = 64
	// longestSecret is how many more bytes are dropped from a line whose start was discarded. They could hold half a
	// secret, which the redactor would not recognise.
	longestSecret = 16 << 10
	maxMasks      = 1000
)

// transcript holds the end of what the command printed, in memory only.
type transcript struct {
	mu     sync.Mutex
	chunks []chunk
	size   int
	// dropped counts, for each stream, the bytes that were discarded to make room. If there are any, the stream's first
	// kept line is incomplete.
	dropped map[*tap]int
	// masks are the commands such as ::add-mask:: that were in the discarded bytes. A kept line may still quote their
	// values.
	masks []string
	// unfinished holds, for each stream, the end of the incomplete last line of the discarded bytes.
	unfinished map[*tap][]byte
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
		t.keepMasks(oldest)
	}
}

// keepMasks saves the mask commands of a chunk that is being dropped.
func (t *transcript) keepMasks(c chunk) {
	if t.unfinished == nil {
		t.unfinished = map[*tap][]byte{}
	}
	data := append(t.unfinished[c.from], c.data...)
	whole := bytes.LastIndexByte(data, '\n') + 1
	for _, command := range masksIn(data[:whole]) {
		if len(t.masks) < maxMasks && !slices.Contains(t.masks, command) {
			t.masks = append(t.masks, command)
		}
	}
	t.unfinished[c.from] = append(data[:0], data[max(whole, len(data)-longestSecret):]...)
}

// masksIn returns each mask command with the rest of its line.
func masksIn(lines []byte) (commands []string) {
	for _, command := range redact.MaskCommands {
		for _, after := range bytes.Split(lines, []byte(command))[1:] {
			value, _, _ := bytes.Cut(after[:min(len(after), longestSecret)], []byte("\n"))
			commands = append(commands, command+string(value))
		}
	}
	return commands
}

type transcriptLine struct {
	at   time.Time
	text []byte
	// from is the line's stream if the start of the line was discarded, and otherwise nil.
	from *tap
}

// lines joins the chunks of both streams into whole lines, in the order in which the lines began.
func (t *transcript) lines() (lines []*transcriptLine, dropped int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	open, isCut := map[*tap]*transcriptLine{}, map[*tap]bool{}
	for from, count := range t.dropped {
		isCut[from], dropped = len(t.unfinished[from]) > 0, dropped+count
	}
	for _, c := range t.chunks {
		for piece := range bytes.Lines(c.data) {
			if open[c.from] == nil {
				open[c.from] = &transcriptLine{at: c.at}
				if isCut[c.from] {
					open[c.from].from, isCut[c.from] = c.from, false
				}
				lines = append(lines, open[c.from])
			}
			open[c.from].text = append(open[c.from].text, piece...)
			if bytes.HasSuffix(piece, []byte("\n")) {
				delete(open, c.from)
			}
		}
	}
	return t.withoutCutStarts(lines), dropped
}

// withoutCutStarts drops longestSecret more bytes from each line whose start was discarded. It also puts the discarded
// mask commands before all other lines, so that their values are still masked.
func (t *transcript) withoutCutStarts(lines []*transcriptLine) (kept []*transcriptLine) {
	masks := slices.Clone(t.masks)
	for _, line := range lines {
		if line.from != nil {
			lost := min(len(line.text), longestSecret)
			masks = append(masks, masksIn(slices.Concat(t.unfinished[line.from], line.text[:lost]))...)
			line.text = line.text[lost:]
			// The word at the cut may be the end of a secret.
			if end := bytes.IndexAny(line.text[:min(len(line.text), longestSecret)], " \t,"); end >= 0 {
				line.text = line.text[end:]
			}
		}
		if len(line.text) > 0 {
			kept = append(kept, line)
		}
	}
	var commands []*transcriptLine
	for _, command := range masks {
		commands = append(commands, &transcriptLine{at: t.chunks[0].at, text: []byte(command)})
	}
	return append(commands, kept...)
}

var terminalCodes = lazy.Regexp(`\x1b\[[0-9;?]*[ -/]*[@-~]`)

// text returns the transcript, with each line prefixed by the time of its first byte, as in kubectl logs --timestamps.
func (t *transcript) text() string {
	const layout = "2006-01-02T15:04:05.000Z "
	var text strings.Builder
	lines, dropped := t.lines()
	if dropped > 0 {
		fmt.Fprintf(&text, "[inquest: the first %d bytes are left out]\n", dropped)
	}
	for _, line := range lines {
		// A colour code in the middle of a secret would hide the secret from the redactor.
		if slices.Contains(line.text, '\x1b') {
			line.text = terminalCodes.ReplaceAll(line.text, nil)
		}
		text.WriteString(line.at.UTC().Format(layout) + strings.ToValidUTF8(strings.TrimRight(string(line.text), "\r\n"), "\ufffd") + "\n")
	}
	return text.String()
}
