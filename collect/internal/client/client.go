// Package client makes GET requests to an API server, with a bound on every wait and retry.
package client

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"k8s.io/client-go/rest"

	"github.com/inquest/inquest/internal/secret/redact"
)

const (
	// MaxResponseSize is many times the largest page that a real server sends.
	MaxResponseSize = 128 << 20
	// A request that fails with a transient error is retried twice. One that gets a 429 is retried more often, since
	// the server has asked for that.
	RetriesWhenBroken       = 2
	RetriesWhenBusy         = 5
	maxRetryAfter           = 5 * time.Second
	maxBackgroundRetryAfter = time.Second
)

// Client makes GET requests, and no other kind. It takes TLS and credentials from client-go but not its
// REST client, which would hide waiting and retrying that have to be bounded and reported here.
type Client struct {
	http        *http.Client
	base        *url.URL
	limits      Limits
	slots       chan struct{}
	customPacer customPacer
	activity    activity
	// sibling is the client that Apart returns.
	sibling sibling
}

// Request is one thing to get from the API server.
type Request struct {
	Path   string
	Query  url.Values
	Accept string
	// Relayed marks a request that a kubelet or an aggregated API answers. It has a shorter timeout, and is retried
	// only after a 429.
	Relayed bool
	// Background marks a request that must not delay others, such as the list of a discovered kind. It does not count
	// against Limits.InFlight, and has the shortest timeout.
	Background bool
	// Headers, if set, is called with the headers of a successful response.
	Headers func(http.Header)
}

// New returns a client, and gives its credentials to the redactor to mask. ctx bounds every run of a credential
// plugin, also the later ones.
func New(ctx context.Context, config *rest.Config, limits Limits, redactor *redact.Redactor) (*Client, error) {
	config.UserAgent = "inquest"
	redactor.Learn(credentialsOf(config)...)
	base, _, err := rest.DefaultServerUrlFor(config)
	if err != nil {
		return nil, fmt.Errorf("kubeconfig: %w", err)
	}
	transport, err := newTransport(ctx, config, limits, redactor)
	if err != nil {
		return nil, err
	}
	// The transport would attach the credentials to a redirect too, wherever it led.
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Client{
		http:        &http.Client{Transport: transport, CheckRedirect: stay},
		base:        base,
		limits:      limits,
		sibling:     sibling{config: config, redactor: redactor},
		slots:       make(chan struct{}, limits.InFlight),
		customPacer: customPacer{slots: make(chan struct{}, limits.InFlight), length: limits.CustomHeadStart},
	}, nil
}

func newTransport(ctx context.Context, config *rest.Config, limits Limits, redactor *redact.Redactor) (http.RoundTripper, error) {
	if usesPlugin(config) {
		transport := &pluginTransport{lifetime: ctx, config: config, timeout: limits.Plugin, redactor: redactor}
		return transport, transport.current().err
	}
	config.ExecProvider = nil
	transport, err := rest.TransportFor(config)
	if err != nil {
		return nil, fmt.Errorf("kubeconfig: %w", err)
	}
	return transport, nil
}

// renewCredentials runs the credential plugin if that is due. Call it before starting a request's clock,
// so that a slow plugin is not taken for a silent server. If it fails, the request will say so.
func (c *Client) renewCredentials() {
	if transport, ok := c.http.Transport.(*pluginTransport); ok {
		transport.current()
	}
}

// Get returns the body of a response.
func (c *Client) Get(ctx context.Context, req Request) ([]byte, error) {
	return c.GetInto(ctx, req, new(bytes.Buffer))
}

// GetInto reads a response into body, which it overwrites, so that the pages of a list can share one buffer.
func (c *Client) GetInto(ctx context.Context, req Request, body *bytes.Buffer) ([]byte, error) {
	body.Reset()
	err := c.Stream(ctx, req, func(r io.Reader) error {
		body.Reset()
		n, err := body.ReadFrom(io.LimitReader(r, MaxResponseSize+1))
		if n > MaxResponseSize {
			return ErrTooLarge
		}
		return err
	})
	return body.Bytes(), err
}

// GetJSON decodes the body of a response.
func (c *Client) GetJSON(ctx context.Context, req Request, into any) error {
	body, err := c.Get(ctx, req)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(body, into); err != nil {
		return fmt.Errorf("unreadable answer: %w", err)
	}
	return nil
}

// Stream hands the body of a successful response to consume, once for each try that gets that far.
func (c *Client) Stream(ctx context.Context, req Request, consume func(io.Reader) error) error {
	for retries := 0; ; retries++ {
		err := c.tryWithSlot(ctx, req, consume)
		if err == nil {
			return nil
		}
		pause, again := c.retryAfter(err, req, retries)
		if !again || !Sleep(ctx, pause) {
			return err
		}
	}
}

// retryAfter returns how long to wait before a failed request is made again, and whether to make it again at all.
func (c *Client) retryAfter(err error, req Request, retries int) (time.Duration, bool) {
	backoff := c.limits.Backoff << retries
	busy := StatusCode(err) == http.StatusTooManyRequests
	if busy && req.Background {
		// The server also answers 429 for as long as a dead conversion webhook keeps it from filling its cache, so give
		// up early.
		return min(cmp.Or(RetryAfter(err), backoff), maxBackgroundRetryAfter), retries < RetriesWhenBroken
	}
	if busy {
		return min(cmp.Or(RetryAfter(err), backoff), maxRetryAfter), retries < RetriesWhenBusy
	}
	if IsTimeout(err) {
		return backoff, !req.Relayed && !req.Background && retries == 0
	}
	return backoff, !req.Relayed && isTransient(err) && retries < RetriesWhenBroken
}

func (c *Client) tryWithSlot(ctx context.Context, req Request, consume func(io.Reader) error) error {
	if req.Background {
		return c.try(ctx, req, consume)
	}
	select {
	case c.slots <- struct{}{}:
		defer func() { <-c.slots }()
		return c.try(ctx, req, consume)
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// try makes a request once. It gives up if the request takes too long, or if the server sends nothing for a while.
func (c *Client) try(ctx context.Context, req Request, consume func(io.Reader) error) error {
	c.renewCredentials()
	silence := c.limits.Silence
	switch {
	case req.Relayed:
		silence = c.limits.RelayedSilence
	case req.Background:
		silence = c.limits.CustomSilence
	}
	ctx, stop := context.WithTimeoutCause(ctx, c.limits.Request, TimeoutError("not finished in "+c.limits.Request.String()))
	defer stop()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := time.AfterFunc(silence, func() { cancel(TimeoutError("nothing received for " + silence.String())) })
	defer stall.Stop()

	err := c.Exchange(ctx, req, func(body io.Reader) error {
		return consume(progressReader{body, func() { stall.Reset(silence); c.activity.record() }})
	})
	if err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	return nil
}

// Exchange sends one request, with no timeout or retry of its own, and passes a successful response's body to
// consume.
func (c *Client) Exchange(ctx context.Context, req Request, consume func(io.Reader) error) error {
	address := c.base.JoinPath(req.Path)
	address.RawQuery = req.Query.Encode()
	get, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return err
	}
	get.Header.Set("Accept", cmp.Or(req.Accept, AcceptJSON))
	response, err := c.http.Do(get)
	if err != nil {
		// Drop the URL from the error, so that reads which fail for the same reason have the same message.
		return cmp.Or(errors.Unwrap(err), err)
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK && response.StatusCode != http.StatusNoContent {
		refusal := newStatusError(response)
		if ctx.Err() == nil {
			c.activity.record()
		}
		return refusal
	}
	if req.Headers != nil {
		req.Headers(response.Header)
	}
	return consume(response.Body)
}

// progressReader reports each time that bytes arrive.
type progressReader struct {
	io.Reader
	progress func()
}

func (r progressReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if n > 0 {
		r.progress()
	}
	return n, err
}

// Sleep reports whether the whole pause passed before ctx ended.
func Sleep(ctx context.Context, pause time.Duration) bool {
	select {
	case <-time.After(pause):
		return ctx.Err() == nil
	case <-ctx.Done():
		return false
	}
}

// Close closes the connections that are idle.
func (c *Client) Close() {
	c.http.CloseIdleConnections()
	c.sibling.close()
}
