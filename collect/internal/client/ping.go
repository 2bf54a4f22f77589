package client

import (
	"context"
	"time"
)

// Ping makes one small request that needs etcd, and returns when it was sent. The time that a credential plugin takes comes before that.
func (c *Client) Ping(ctx context.Context) (sent time.Time, err error) {
	c.renewCredentials()
	sent = time.Now()
	_, err = c.ClusterUID(ctx)
	return sent, err
}
