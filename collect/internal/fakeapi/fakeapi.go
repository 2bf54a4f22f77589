// Package fakeapi is an API server for tests that inject faults. It is not in the binary.
package fakeapi

import (
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/yaml"

	"github.com/inquest/inquest/collect/internal/client"
	"github.com/inquest/inquest/collect/internal/fetch"
)

// Token is the only bearer token that the server accepts.
const Token = "planted-in-kubeconfig"

// Server serves paged lists of a set of objects. A test adds faults and kubelets with On.
type Server struct {
	*httptest.Server
	Objects  []*unstructured.Unstructured
	handlers *http.ServeMux

	mu       sync.Mutex
	requests []string
}

// Start serves the objects of a YAML stream until the test ends.
func Start(t testing.TB, documents string) *Server {
	t.Helper()
	api := &Server{handlers: http.NewServeMux()}
	for document := range strings.SplitSeq(documents, "---\n") {
		object := &unstructured.Unstructured{}
		if must(t, yaml.Unmarshal([]byte(document), &object.Object)); object.Object != nil {
			api.Objects = append(api.Objects, object)
		}
	}
	api.Server = httptest.NewUnstartedServer(http.HandlerFunc(api.route))
	api.Config.ErrorLog = log.New(io.Discard, "", 0)
	api.EnableHTTP2 = true
	api.StartTLS()
	t.Cleanup(func() { api.CloseClientConnections(); api.Close() })
	return api
}

// On overrides the answer for a pattern of http.ServeMux.
func (a *Server) On(pattern string, handler http.HandlerFunc) {
	a.handlers.HandleFunc(pattern, handler)
}

// LogPattern matches every request for a log.
const LogPattern = "/api/v1/namespaces/{namespace}/pods/{pod}/log"

// OnLog answers every log request with what the function returns for its LogKey.
func (a *Server) OnLog(body func(key string) string) {
	a.On(LogPattern, func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, body(LogKey(r.PathValue("pod"), r.FormValue("container"), r.FormValue("previous") == "true")))
	})
}

// Options returns options that point at the server.
func (a *Server) Options(t testing.TB) fetch.Options {
	return fetch.Options{Kubeconfig: WriteKubeconfig(t, a.URL, "{token: "+Token+"}")}
}

// WriteKubeconfig returns a file whose context has the namespace "shop". user is the YAML of its credentials.
func WriteKubeconfig(t testing.TB, server, user string) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "kubeconfig")
	must(t, os.WriteFile(file, fmt.Appendf(nil, `
current-context: test
clusters: [{name: test, cluster: {server: %q, insecure-skip-tls-verify: true}}]
users: [{name: test, user: %s}]
contexts: [{name: test, context: {cluster: test, user: test, namespace: shop}}]
`, server, user), 0o600))
	return file
}

// Requested returns the paths asked for that contain part, in order.
func (a *Server) Requested(part string) []string {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(a.requests), func(path string) bool { return !strings.Contains(path, part) })
}

func (a *Server) route(w http.ResponseWriter, r *http.Request) {
	a.mu.Lock()
	a.requests = append(a.requests, r.URL.Path)
	a.mu.Unlock()
	if r.Method != http.MethodGet || r.Header.Get("Authorization") != "Bearer "+Token {
		Refuse(http.StatusUnauthorized, "Unauthorized")(w, r)
	} else if _, pattern := a.handlers.Handler(r); pattern != "" {
		a.handlers.ServeHTTP(w, r)
	} else {
		a.Serve(w, r)
	}
}

// Serve answers as a healthy server would.
func (a *Server) Serve(w http.ResponseWriter, r *http.Request) {
	switch path := r.URL.Path; {
	case path == "/version":
		fmt.Fprint(w, `{"gitVersion": "v1.34.3"}`)
	case path == "/api/v1/namespaces/kube-system":
		fmt.Fprint(w, `{"metadata": {"uid": "cluster-uid"}}`)
	case path == "/apis":
		fmt.Fprint(w, `{"groups": [{"name": "helm.toolkit.fluxcd.io", "versions": [{"version": "v2"}]},
			{"name": "metrics.k8s.io", "versions": [{"version": "v1beta1"}]}]}`)
	case strings.Contains(path, "metrics.k8s.io") || strings.Contains(path, "/proxy/") || strings.HasSuffix(path, "/log"):
		http.NotFound(w, r)
	default:
		a.serveList(w, r)
	}
}

func (a *Server) serveList(w http.ResponseWriter, r *http.Request) {
	plural := filepath.Base(r.URL.Path)
	items := []map[string]any{}
	for _, object := range a.Objects {
		inScope := !strings.Contains(r.URL.Path, "/namespaces/") || strings.Contains(r.URL.Path, "/"+object.GetNamespace()+"/")
		selector, _ := labels.Parse(r.FormValue("labelSelector"))
		selected := selector.Matches(labels.Set(object.GetLabels()))
		if strings.ToLower(object.GetKind())+"s" == plural && inScope && selected {
			items = append(items, object.Object)
		}
	}
	start, _ := strconv.Atoi(r.FormValue("continue"))
	var list metav1.ListMeta
	if limit, _ := strconv.Atoi(r.FormValue("limit")); limit > 0 && start+limit < len(items) {
		items, list.Continue = items[:start+limit], strconv.Itoa(start+limit)
	}
	kind := map[string]string{"secrets": "Secret", "configmaps": "ConfigMap"}[plural] + "List"
	_ = json.NewEncoder(w).Encode(map[string]any{"apiVersion": "v1", "kind": kind, "metadata": list, "items": items[start:]})
}

// Refuse answers with an HTTP error.
func Refuse(code int, message string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(code)
		_ = json.NewEncoder(w).Encode(metav1.Status{Message: message})
	}
}

// Reply answers with a fixed body.
func Reply(body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, body) }
}

// Hang never answers.
func Hang(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

// StallAfter sends the start of a body and no more.
func StallAfter(start string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, start)
		_ = http.NewResponseController(w).Flush()
		Hang(w, r)
	}
}

// Patient returns limits whose timeouts are an hour, so that a slow machine fails no test. A test shortens the one that
// it is about.
func Patient() client.Limits {
	l := client.DefaultLimits
	l.Plugin, l.Silence, l.RelayedSilence, l.Request, l.Quiet, l.Probe = time.Hour, time.Hour, time.Hour, time.Hour, time.Hour, time.Hour
	l.CustomSilence, l.CustomHeadStart, l.CustomTime = time.Hour, time.Hour, time.Hour
	l.Backoff = time.Millisecond
	return l
}

// Define puts kinds, each given as KIND.GROUP, into the server's catalog.
func (a *Server) Define(qualified ...string) {
	var groups []string
	for _, name := range qualified {
		kind, group, _ := strings.Cut(name, ".")
		groups = append(groups, fmt.Sprintf(`{"metadata": {"name": %q}, "versions": [{"version": "v1", "resources":
			[{"resource": "%ss", "responseKind": {"kind": %q}, "scope": "Namespaced", "verbs": ["list", "watch"]}]}]}`, group, strings.ToLower(kind), kind))
	}
	a.On("/apis", func(w http.ResponseWriter, r *http.Request) {
		if !strings.Contains(r.Header.Get("Accept"), "APIGroupDiscoveryList") {
			a.Serve(w, r)
			return
		}
		fmt.Fprintf(w, `{"items": [%s]}`, strings.Join(groups, ","))
	})
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// LogKey names a log, as "web-0/app" or "web-0/app.previous".
func LogKey(pod, container string, previous bool) string {
	if previous {
		return pod + "/" + container + ".previous"
	}
	return pod + "/" + container
}
