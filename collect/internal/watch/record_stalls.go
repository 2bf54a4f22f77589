package watch

import (
	"time"

	"github.com/inquest/inquest/collect/internal/client"
)

const (
	pingInterval = time.Second
	// minStall is how long an answer must take to be worth recording. It normally takes milliseconds.
	minStall = 2 * time.Second
)

// noticeStalls records the times in which the API server hangs. An API server that dies breaks the watches,
// but one that is frozen, cut off or without its etcd leaves them open and silent.
func (r *recorder) noticeStalls(s *session) {
	for client.Sleep(s.ctx, pingInterval) {
		if s.trouble() != nil {
			continue // the follower is asking already
		}
		sent, _ := s.link().client.Ping(s.ctx) // an error that comes at once also breaks the watches
		if time.Since(sent) >= minStall {
			r.enqueue(func(at time.Time) { r.journal.Stall(at, sent) })
		}
	}
}
