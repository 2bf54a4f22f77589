package client

import (
	"context"
	"time"
)

// Ping makes one small request that needs etcd, and returns when it was sent. Any credential plugin runs before that,
// so its time is not counted.
func (c *Client) Ping(ctx context.Context) (sent time.Time, err error) {
	c.renewCredentials()
	sent = time.Now()
	_, err = c.ClusterUID(ctx)
	return sent, err
}
