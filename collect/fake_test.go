package collect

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
)

const fakeToken = "planted-in-kubeconfig"

// fakeAPI serves paged lists of a set of objects. A test puts its faults and kubelets in front with on.
type fakeAPI struct {
	*httptest.Server
	objects  []*unstructured.Unstructured
	handlers *http.ServeMux

	mu       sync.Mutex
	requests []string
}

func newFakeAPI(t testing.TB, documents string) *fakeAPI {
	t.Helper()
	api := &fakeAPI{handlers: http.NewServeMux()}
	for document := range strings.SplitSeq(documents, "---\n") {
		object := &unstructured.Unstructured{}
		if must(t, yaml.Unmarshal([]byte(document), &object.Object)); object.Object != nil {
			api.objects = append(api.objects, object)
		}
	}
	api.Server = httptest.NewUnstartedServer(http.HandlerFunc(api.route))
	api.Config.ErrorLog = log.New(io.Discard, "", 0)
	api.EnableHTTP2 = true
	api.StartTLS()
	t.Cleanup(func() { api.CloseClientConnections(); api.Close() })
	return api
}

func (a *fakeAPI) on(pattern string, handler http.HandlerFunc) {
	a.handlers.HandleFunc(pattern, handler)
}

const logPattern = "/api/v1/namespaces/{namespace}/pods/{pod}/log"

// onLog answers every log request with what the function returns for its logKey.
func (a *fakeAPI) onLog(body func(key string) string) {
	a.on(logPattern, func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, body(logKey(r.PathValue("pod"), r.FormValue("container"), r.FormValue("previous") == "true")))
	})
}

func (a *fakeAPI) options(t testing.TB) Options {
	return Options{Kubeconfig: writeKubeconfig(t, a.URL, "{token: "+fakeToken+"}")}
}

func writeKubeconfig(t testing.TB, server, user string) string {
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

// requested returns the paths asked for that contain part, in order.
func (a *fakeAPI) requested(part string) []string {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(a.requests), func(path string) bool { return !strings.Contains(path, part) })
}

func (a *fakeAPI) route(w http.ResponseWriter, r *http.Request) {
	a.mu.Lock()
	a.requests = append(a.requests, r.URL.Path)
	a.mu.Unlock()
	if r.Method != http.MethodGet || r.Header.Get("Authorization") != "Bearer "+fakeToken {
		refuse(http.StatusUnauthorized, "Unauthorized")(w, r)
	} else if _, pattern := a.handlers.Handler(r); pattern != "" {
		a.handlers.ServeHTTP(w, r)
	} else {
		a.serve(w, r)
	}
}

// serve answers as a healthy server would.
func (a *fakeAPI) serve(w http.ResponseWriter, r *http.Request) {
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

func (a *fakeAPI) serveList(w http.ResponseWriter, r *http.Request) {
	plural := filepath.Base(r.URL.Path)
	items := []map[string]any{}
	for _, object := range a.objects {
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

func refuse(code int, message string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(code)
		_ = json.NewEncoder(w).Encode(metav1.Status{Message: message})
	}
}

func reply(body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, body) }
}

func hang(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

// stallAfter sends the start of a body and no more.
func stallAfter(start string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, start)
		_ = http.NewResponseController(w).Flush()
		hang(w, r)
	}
}

// patient limits never run out, so that a slow machine fails no test. A test shortens the one it is about.
func patient() limits {
	l := defaultLimits
	l.plugin, l.silence, l.relayedSilence, l.request, l.quiet, l.probe = time.Hour, time.Hour, time.Hour, time.Hour, time.Hour, time.Hour
	l.customSilence, l.customTurn, l.customTime = time.Hour, time.Hour, time.Hour
	l.backoff = time.Millisecond
	return l
}

// short is a limit that a test waits out, yet far more than a healthy request takes.
const short = time.Second

func events(n int) string {
	var documents strings.Builder
	for i := range n {
		fmt.Fprintf(&documents, "---\n{apiVersion: v1, kind: Event, metadata: {namespace: shop, name: e%d}, involvedObject: {namespace: shop}}\n", i)
	}
	return documents.String()
}
