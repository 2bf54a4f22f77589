package client

import (
	"context"
	"sync"
	"time"
)

// customPacer limits how many custom kinds are listed at once. A list that takes longer than length keeps running, but
// gives its slot to the next, because one dead conversion webhook can hang more kinds than there are slots.
type customPacer struct {
	slots  chan struct{}
	length time.Duration
}

// take waits for a slot or the end of ctx, and returns a function that frees the slot early.
func (t customPacer) take(ctx context.Context) (end func()) {
	select {
	case t.slots <- struct{}{}:
	case <-ctx.Done():
		return func() {}
	}
	leave := sync.OnceFunc(func() { <-t.slots })
	timer := time.AfterFunc(t.length, leave)
	return func() {
		timer.Stop()
		leave()
	}
}

// StartCustomList waits until a discovered kind may be listed, and returns a function to call when its list has ended.
func (c *Client) StartCustomList(ctx context.Context) (end func()) { return c.customPacer.take(ctx) }
