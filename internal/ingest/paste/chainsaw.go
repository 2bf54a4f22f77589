package paste

import (
	"strings"

	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/kube/message"
)

var chainsawRow = lazy.Regexp(`\| \d\d:\d\d:\d\d \|`)

// readChainsawError reads a failed operation in Chainsaw's output, with the error and the diff below it. It returns the
// number of lines read.
func (r *reader) readChainsawError(text string) int {
	const longestError = 200
	if !strings.Contains(text, "| ERROR ") {
		return 0
	}
	var below []string
	for _, line := range r.lines[r.at+1 : min(len(r.lines), r.at+longestError)] {
		if chainsawRow.MatchString(line.Text) || isFence(line.Text) || message.FailsJob(line.Text) {
			break
		}
		below = append(below, strings.TrimSpace(line.Text))
	}
	failure, ok := message.ReadChainsawError(text, below)
	if !ok {
		return 0
	}
	r.addFramedError(failure, 1+len(below))
	return 1 + len(below)
}
