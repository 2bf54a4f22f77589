package main

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/inquest/inquest/internal/kube/message"
)

// progressEvery is how often the progress line is redrawn, and the delay before it first appears.
const progressEvery = 250 * time.Millisecond

// progress is one line on a terminal that says what is going on and for how long. Logs and pipes get nothing.
type progress struct {
	w     io.Writer
	width int
	began time.Time

	mu    sync.Mutex
	doing string
	timer *time.Timer
	shown bool
}

func startProgress(w io.Writer, doing string) *progress {
	width := terminalWidth(w)
	if os.Getenv("TERM") == "dumb" {
		width = 0
	}
	return newProgress(w, width, doing)
}

func newProgress(w io.Writer, width int, doing string) *progress {
	p := &progress{w: w, width: width, began: time.Now(), doing: doing}
	if width > 0 {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.timer = time.AfterFunc(progressEvery, p.draw)
	}
	return p
}

func (p *progress) update(doing string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.doing = doing
}

func (p *progress) draw() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.timer == nil {
		return
	}
	// A line that wraps could not be drawn over.
	line := []rune(fmt.Sprintf("%s (%s)", message.Inert(p.doing), time.Since(p.began).Truncate(time.Second)))
	fmt.Fprint(p.w, "\r", string(line[:min(len(line), p.width-1)]), "\x1b[K")
	p.shown = true
	p.timer.Reset(progressEvery)
}

// stop clears the line. Call it before printing anything else.
func (p *progress) stop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.timer != nil {
		p.timer.Stop()
	}
	if p.shown {
		fmt.Fprint(p.w, "\r\x1b[K")
	}
	p.timer, p.shown = nil, false
}
