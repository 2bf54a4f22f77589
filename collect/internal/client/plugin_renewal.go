package client

import (
	"cmp"
	"context"
	"net/http"
	"sync"
	"time"

	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/client-go/rest"

	"github.com/inquest/inquest/internal/secret/redact"
)

// PluginInterval is the least time between two runs of a credential plugin for one configuration.
const PluginInterval = 5 * time.Second

// minLoginLife is the least time for which a plugin's credentials are used. Without it, credentials that arrive already
// expired, as with a wrong clock, would have the plugin run for every request.
const minLoginLife = time.Second

// pluginTransport sends requests with the credentials that a plugin prints. Like kubectl, it runs the plugin again
// when they have expired or the server answers 401.
//
// client-go's own exec transport does that too, but gives the plugin no deadline and our stderr. A plugin that
// hangs would then outlive us and keep a CI runner waiting for that pipe to close.
type pluginTransport struct {
	// When lifetime ends, a running plugin is killed. A request's own context does not kill it, since all requests wait
	// for the same plugin.
	lifetime context.Context
	config   *rest.Config
	timeout  time.Duration
	redactor *redact.Redactor

	mu     sync.Mutex
	latest *login
}

// login is the result of one run of the plugin.
type login struct {
	transport http.RoundTripper
	err       error
	// expires is zero if the plugin named no time.
	obtained, expires time.Time
	// followsRefusal is set if the plugin was run because of a 401.
	followsRefusal bool
}

// isDue reports whether the plugin should be run again before the next request.
func (l *login) isDue() bool {
	if l.err != nil {
		return time.Since(l.obtained) > PluginInterval
	}
	return !l.expires.IsZero() && time.Now().After(l.expires) && time.Since(l.obtained) > minLoginLife
}

// current returns the login to use, and runs the plugin first if that is due.
func (t *pluginTransport) current() *login {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.latest == nil || t.latest.isDue() {
		t.logIn()
	}
	return t.latest
}

// replace returns the login to try after a 401. It returns the refused one if the plugin has only just been run for an
// earlier 401.
func (t *pluginTransport) replace(refused *login) *login {
	t.mu.Lock()
	defer t.mu.Unlock()
	wasJustTried := refused.followsRefusal && time.Since(refused.obtained) < PluginInterval
	if t.latest == refused && !wasJustTried {
		t.logIn()
		t.latest.followsRefusal = true
	}
	return t.latest
}

func (t *pluginTransport) logIn() {
	config, next := rest.CopyConfig(t.config), &login{}
	next.expires, next.err = runCredentialPlugin(t.lifetime, config, t.timeout)
	if next.err == nil {
		t.redactor.Learn(credentialsOf(config)...)
		next.transport, next.err = rest.TransportFor(config)
	}
	next.obtained, t.latest = time.Now(), next
}

// RoundTrip may send a request twice, which is safe because the client only makes GET requests.
func (t *pluginTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	first := t.current()
	response, err := first.send(request)
	if err != nil || response.StatusCode != http.StatusUnauthorized {
		return response, err
	}
	second := t.replace(first)
	if second == first {
		return response, nil
	}
	_ = response.Body.Close()
	return second.send(request)
}

func (l *login) send(request *http.Request) (*http.Response, error) {
	if err := cmp.Or(l.err, request.Context().Err()); err != nil {
		return nil, err
	}
	return l.transport.RoundTrip(request)
}

// CloseIdleConnections is called by the method of http.Client with that name.
func (t *pluginTransport) CloseIdleConnections() {
	t.mu.Lock()
	defer t.mu.Unlock()
	utilnet.CloseIdleConnectionsFor(t.latest.transport)
}
