package client

import (
	"context"
	"fmt"
	"io"
	"sync/atomic"
)

// pulse counts signs of life from the API server.
type pulse struct{ beats atomic.Int64 }

func (p *pulse) beat() { p.beats.Add(1) }

// WhileAlive returns a context that ends when the API server stops answering altogether, so that a dead
// server costs one timeout and not one for each read. It is no gate: reads start at once, and the server
// is probed only after they have all gone quiet, as they also do when they wait for a dead kubelet.
func (c *Client) WhileAlive(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	go func() {
		defer OnPanic(cancel)
		for {
			before := c.pulse.beats.Load()
			if !Sleep(ctx, c.limits.Quiet) {
				return
			}
			quiet := func() bool { return c.pulse.beats.Load() == before }
			if quiet() && len(c.slots) > 0 && c.probeHangs(ctx) && quiet() {
				cancel(fmt.Errorf("%w for %s", ErrDead, c.limits.Quiet+c.limits.Probe))
				return
			}
		}
	}()
	return ctx, func() { cancel(nil) }
}

// probeHangs ignores quick failures: the reads meet those themselves, and a restarting server gives them.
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
