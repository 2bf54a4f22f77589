//go:build e2e

package testcluster

import (
	"encoding/pem"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

// Proxy stands between one test and the API server, on loopback, and breaks what that test tells it to.
// It passes on the client's own credentials.
type Proxy struct {
	// Kubeconfig is the path of an administrator's kubeconfig that leads through the proxy.
	Kubeconfig string

	server   *httptest.Server
	listener *listener
	upstream http.Handler

	mu         sync.Mutex
	injections []*Injection
	requests   []Request
}

// Request is one that the proxy received.
type Request struct {
	Method string
	URL    *url.URL
	// Status is the API server's answer, or 0 if it was not asked or has not answered.
	Status int
}

// Injection is a fault in force.
type Injection struct {
	match  Match
	fault  Fault
	fired  atomic.Int64
	lifted atomic.Bool
}

// Fired returns how many requests have met the fault.
func (i *Injection) Fired() int { return int(i.fired.Load()) }

// Lift spares later requests.
func (i *Injection) Lift() { i.lifted.Store(true) }

// NewProxy starts a proxy that ends with the test. Like the API server, it speaks TLS and HTTP/2.
func (c *Cluster) NewProxy(t testing.TB) *Proxy {
	t.Helper()
	p := &Proxy{}
	p.upstream = p.forwardTo(t, c.Config)
	p.server = httptest.NewUnstartedServer(http.HandlerFunc(p.serve))
	p.listener = &listener{Listener: p.server.Listener}
	p.server.Listener, p.server.EnableHTTP2, p.server.Config.ErrorLog = p.listener, true, silent
	p.server.StartTLS()
	t.Cleanup(func() {
		// Close would wait for the requests that are made to hang.
		_ = p.listener.Close()
		p.DropConnections()
		p.server.Close()
	})
	p.Kubeconfig = p.KubeconfigFor(t, &clientcmdapi.AuthInfo{Token: c.Config.BearerToken}, "")
	return p
}

// silent takes the complaints about connections that were broken on purpose.
var silent = log.New(io.Discard, "", 0)

func (p *Proxy) forwardTo(t testing.TB, config *rest.Config) http.Handler {
	target, err := url.Parse(config.Host)
	must(t, err)
	transport, err := rest.TransportFor(rest.AnonymousClientConfig(config))
	must(t, err)
	return &httputil.ReverseProxy{
		Rewrite:       func(r *httputil.ProxyRequest) { r.SetURL(target) },
		Transport:     transport,
		FlushInterval: -1,
		ErrorLog:      silent,
		ModifyResponse: func(response *http.Response) error {
			p.note(response.Request, response.StatusCode)
			return nil
		},
		// A server that is down gives no answer at all, so neither does the proxy.
		ErrorHandler: func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) },
	}
}

// KubeconfigFor writes a kubeconfig that leads through the proxy, with the namespace as its context's.
func (p *Proxy) KubeconfigFor(t testing.TB, user *clientcmdapi.AuthInfo, namespace string) string {
	t.Helper()
	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: p.server.Certificate().Raw})
	file := filepath.Join(t.TempDir(), "kubeconfig")
	must(t, clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{"test": {Server: p.server.URL, CertificateAuthorityData: authority}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{"test": user},
		Contexts:       map[string]*clientcmdapi.Context{"test": {Cluster: "test", AuthInfo: "test", Namespace: namespace}},
		CurrentContext: "test",
	}, file))
	return file
}

// Inject applies a fault to the requests that match from now on. Of several, the latest applies.
func (p *Proxy) Inject(match Match, fault Fault) *Injection {
	injection := &Injection{match: match, fault: fault}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.injections = append(p.injections, injection)
	return injection
}

// Requests lists each request when it arrived, and again when the API server began to answer it.
func (p *Proxy) Requests() []Request {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.requests)
}

func (p *Proxy) note(r *http.Request, status int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.requests = append(p.requests, Request{Method: r.Method, URL: new(*r.URL), Status: status})
}

func (p *Proxy) serve(w http.ResponseWriter, r *http.Request) {
	p.note(r, 0)
	if injection := p.injectionFor(r.URL); injection != nil {
		injection.fired.Add(1)
		injection.fault(w, r, p.upstream)
		return
	}
	p.upstream.ServeHTTP(w, r)
}

func (p *Proxy) injectionFor(address *url.URL) *Injection {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, injection := range slices.Backward(p.injections) {
		if !injection.lifted.Load() && injection.match(address) {
			return injection
		}
	}
	return nil
}

func (p *Proxy) port() int { return p.listener.Addr().(*net.TCPAddr).Port }
