package collect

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
	acceptJSON = "application/json"
	// maxResponseSize is many times the largest page that a real server sends.
	maxResponseSize = 128 << 20
	// A broken request is tried again twice. A busy server has asked for the retry, so it gets more.
	retriesWhenBroken = 2
	retriesWhenBusy   = 5
	maxRetryAfter     = 5 * time.Second
	maxRetryAside     = time.Second
)

// client makes GET requests, and no other kind. It takes TLS and credentials from client-go but not its
// REST client, which would hide waiting and retrying that have to be bounded and reported here.
type client struct {
	http   *http.Client
	base   *url.URL
	limits limits
	slots  chan struct{}
	turns  turns
	pulse  pulse
}

// request is one thing to get from the API server.
type request struct {
	path   string
	query  url.Values
	accept string
	// relayed marks what a kubelet or an aggregated API answers. Its failure is no passing fault of the
	// API server, so it gets less patience and no second try.
	relayed bool
	// aside marks what must hold up no other request, and so takes no slot. It gets the least patience.
	aside bool
}

// newClient teaches the redactor the credentials. ctx bounds every run of a credential plugin, also the later ones.
func newClient(ctx context.Context, config *rest.Config, limits limits, redactor *redact.Redactor) (*client, error) {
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
	return &client{
		http:   &http.Client{Transport: transport, CheckRedirect: stay},
		base:   base,
		limits: limits,
		slots:  make(chan struct{}, limits.inFlight),
		turns:  turns{places: make(chan struct{}, limits.inFlight), length: limits.customTurn},
	}, nil
}

func newTransport(ctx context.Context, config *rest.Config, limits limits, redactor *redact.Redactor) (http.RoundTripper, error) {
	if usesPlugin(config) {
		transport := &pluginTransport{lifetime: ctx, config: config, patience: limits.plugin, redactor: redactor}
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
func (c *client) renewCredentials() {
	if transport, ok := c.http.Transport.(*pluginTransport); ok {
		transport.current()
	}
}

// get returns the body of a response.
func (c *client) get(ctx context.Context, req request) ([]byte, error) {
	return c.getInto(ctx, req, new(bytes.Buffer))
}

// getInto overwrites body, so that the pages of a list can share one buffer.
func (c *client) getInto(ctx context.Context, req request, body *bytes.Buffer) ([]byte, error) {
	body.Reset()
	err := c.stream(ctx, req, func(r io.Reader) error {
		body.Reset()
		n, err := body.ReadFrom(io.LimitReader(r, maxResponseSize+1))
		if n > maxResponseSize {
			return errTooLarge
		}
		return err
	})
	return body.Bytes(), err
}

func (c *client) getJSON(ctx context.Context, req request, into any) error {
	body, err := c.get(ctx, req)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(body, into); err != nil {
		return fmt.Errorf("unreadable answer: %w", err)
	}
	return nil
}

// stream hands the body of a successful response to consume, once for each try that gets that far.
func (c *client) stream(ctx context.Context, req request, consume func(io.Reader) error) error {
	for retries := 0; ; retries++ {
		err := c.tryInTurn(ctx, req, consume)
		if err == nil {
			return nil
		}
		pause, again := c.retryAfter(err, req, retries)
		if !again || !sleep(ctx, pause) {
			return err
		}
	}
}

func (c *client) retryAfter(err error, req request, retries int) (time.Duration, bool) {
	backoff := c.limits.backoff << retries
	busy := statusCode(err) == http.StatusTooManyRequests
	if busy && req.aside {
		// The server also says so for as long as a dead conversion webhook keeps it from filling its cache.
		return min(cmp.Or(askedPause(err), backoff), maxRetryAside), retries < retriesWhenBroken
	}
	if busy {
		return min(cmp.Or(askedPause(err), backoff), maxRetryAfter), retries < retriesWhenBusy
	}
	if isTimeout(err) {
		return backoff, !req.relayed && !req.aside && retries == 0
	}
	return backoff, !req.relayed && isTransient(err) && retries < retriesWhenBroken
}

func (c *client) tryInTurn(ctx context.Context, req request, consume func(io.Reader) error) error {
	if req.aside {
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

func (c *client) try(ctx context.Context, req request, consume func(io.Reader) error) error {
	c.renewCredentials()
	silence := c.limits.silence
	switch {
	case req.relayed:
		silence = c.limits.relayedSilence
	case req.aside:
		silence = c.limits.customSilence
	}
	ctx, stop := context.WithTimeoutCause(ctx, c.limits.request, timeoutError("not finished in "+c.limits.request.String()))
	defer stop()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := time.AfterFunc(silence, func() { cancel(timeoutError("nothing received for " + silence.String())) })
	defer stall.Stop()

	err := c.exchange(ctx, req, func(body io.Reader) error {
		return consume(progressReader{body, func() { stall.Reset(silence); c.pulse.beat() }})
	})
	if err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	return nil
}

func (c *client) exchange(ctx context.Context, req request, consume func(io.Reader) error) error {
	address := c.base.JoinPath(req.path)
	address.RawQuery = req.query.Encode()
	get, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return err
	}
	get.Header.Set("Accept", cmp.Or(req.accept, acceptJSON))
	response, err := c.http.Do(get)
	if err != nil {
		// Without the URL, the reads that failed for one reason all give the same words.
		return cmp.Or(errors.Unwrap(err), err)
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK && response.StatusCode != http.StatusNoContent {
		refusal := newStatusError(response)
		if ctx.Err() == nil {
			c.pulse.beat()
		}
		return refusal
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

// sleep reports whether the whole pause passed before ctx ended.
func sleep(ctx context.Context, pause time.Duration) bool {
	select {
	case <-time.After(pause):
		return ctx.Err() == nil
	case <-ctx.Done():
		return false
	}
}
