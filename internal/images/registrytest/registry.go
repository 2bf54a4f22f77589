// Package registrytest runs a real registry on loopback for tests, behind a front that
// can demand a token, inject faults and tell what was asked.
package registrytest

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-containerregistry/pkg/registry"
)

// Registry is stopped when the test ends. Pushes go round the front, so they meet no fault and are not recorded.
type Registry struct {
	// Host is the front's address, for use in references.
	Host string

	t     testing.TB
	back  string
	front *httptest.Server

	mu       sync.Mutex
	faults   []*fault
	requests []string
	admits   func(http.ResponseWriter, *http.Request) bool
}

// Start runs go-containerregistry's registry.
func Start(t testing.TB) *Registry {
	return Front(t, registry.New(registry.Logger(log.New(io.Discard, "", 0))))
}

// Front puts the front before another registry.
func Front(t testing.TB, handler http.Handler) *Registry {
	r := &Registry{t: t}
	r.back = serve(t, handler).Listener.Addr().String()
	r.front = serve(t, http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if !r.intercept(w, request) && r.admit(w, request) {
			handler.ServeHTTP(w, request)
		}
	}))
	r.Host = r.front.Listener.Addr().String()
	return r
}

func serve(t testing.TB, handler http.Handler) *httptest.Server {
	server := httptest.NewServer(handler)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return server
}

// Ref puts the host before "repository:tag".
func (r *Registry) Ref(name string) string { return r.Host + "/" + name }

// Requests returns those that contain the text, each as "METHOD /path".
func (r *Registry) Requests(containing string) []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(r.requests), func(line string) bool { return !strings.Contains(line, containing) })
}
