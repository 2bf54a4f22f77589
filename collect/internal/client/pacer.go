package client

import (
	"context"
	"sync"
	"time"
)

// turns paces the lists of discovered kinds. A list that outlasts its turn goes on, but lets the next one start:
// one dead conversion webhook can hang more kinds than there are places.
type turns struct {
	places chan struct{}
	length time.Duration
}

// take waits for a slot or the end of ctx, and returns a function that frees the slot early.
func (t turns) take(ctx context.Context) (end func()) {
	select {
	case t.places <- struct{}{}:
	case <-ctx.Done():
		return func() {}
	}
	leave := sync.OnceFunc(func() { <-t.places })
	timer := time.AfterFunc(t.length, leave)
	return func() {
		timer.Stop()
		leave()
	}
}

// TakeTurn waits until a discovered kind may be listed, and returns a function to call when its list has ended.
func (c *Client) TakeTurn(ctx context.Context) (end func()) { return c.turns.take(ctx) }
