package client

import (
	"context"
	"fmt"
	"io"
	"sync/atomic"
)

// activity counts the times that the API server sent anything.
type activity struct{ count atomic.Int64 }

func (p *activity) record() { p.count.Add(1) }

// WhileAlive returns a context that ends when the API server stops answering altogether, so that a dead server costs
// one timeout and not one for each read. Reads start at once. The server is probed only after all of them have gone
// silent, which also happens when they wait for a dead kubelet.
func (c *Client) WhileAlive(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	go func() {
		defer OnPanic(cancel)
		for {
			before := c.activity.count.Load()
			if !Sleep(ctx, c.limits.Quiet) {
				return
			}
			quiet := func() bool { return c.activity.count.Load() == before }
			requestsHang := quiet() && len(c.slots) > 0
			// An answer may have arrived during the probe.
			if requestsHang && c.probeHangs(ctx) && quiet() {
				cancel(fmt.Errorf("%w for %s", ErrDead, c.limits.Quiet+c.limits.Probe))
				return
			}
		}
	}()
	return ctx, func() { cancel(nil) }
}

// probeHangs reports whether a request for the version times out. A quick error does not count: a restarting server
// gives those, and the reads report them.
func (c *Client) probeHangs(ctx context.Context) bool {
	c.renewCredentials()
	ctx, cancel := context.WithTimeout(ctx, c.limits.Probe)
	defer cancel()
	err := c.Exchange(ctx, Request{Path: VersionPath}, func(body io.Reader) error {
		_, err := io.Copy(io.Discard, body)
		return err
	})
	return err != nil && ctx.Err() != nil
}
