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
			continue // the follower is already checking the connection
		}
		sent, _ := s.link().client.Ping(s.ctx) // a quick error also breaks the watches, which report it
		if time.Since(sent) >= minStall {
			r.enqueue(func(at time.Time) { r.journal.Stall(at, sent) })
		}
	}
}
