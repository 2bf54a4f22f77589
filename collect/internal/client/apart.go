package client

import (
	"context"
	"sync"

	"k8s.io/client-go/rest"

	"github.com/inquest/inquest/internal/secret/redact"
)

// sibling makes a second client for the same server, when it is first needed.
type sibling struct {
	config   *rest.Config
	redactor *redact.Redactor

	mu     sync.Mutex
	client *Client
}

// Apart returns a client that shares no connection with this one. It speaks HTTP/1.1, so that a response which is
// read slowly waits at the server. Over HTTP/2, up to 4 MiB of each would wait in this process.
func (c *Client) Apart(ctx context.Context) (*Client, error) {
	s := &c.sibling
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.client != nil {
		return s.client, nil
	}
	config := rest.CopyConfig(s.config)
	config.NextProtos = []string{"http/1.1"}
	made, err := New(ctx, config, c.limits, s.redactor)
	if err != nil {
		return nil, err
	}
	s.client = made
	return made, nil
}

func (s *sibling) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.client != nil {
		s.client.Close()
	}
}
