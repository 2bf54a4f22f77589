package registry

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/inquest/inquest/internal/images/registrytest"
)

var amd64, arm64 = Platform{"linux", "amd64", ""}, Platform{"linux", "arm64", ""}

// TestMain keeps the tests away from the developer's own credentials.
func TestMain(m *testing.M) {
	for _, name := range []string{"HOME", "DOCKER_CONFIG", "REGISTRY_AUTH_FILE", "XDG_RUNTIME_DIR", "XDG_CONFIG_HOME"} {
		_ = os.Setenv(name, "testdata/absent")
	}
	m.Run()
}

func expect(t *testing.T, ref string, options Options, status Status, detail string) Result {
	t.Helper()
	got := Resolve(t.Context(), []string{ref}, options)[0]
	if got.Status != status || !strings.Contains(got.Detail, detail) {
		t.Errorf("%s is %s (%s), want %s (%s)", ref, got.Status, got.Detail, status, detail)
	}
	return got
}

// conformance holds for any registry.
func conformance(t *testing.T, r *registrytest.Registry) {
	single := r.PushImage("app:single", "linux/amd64")
	multi := r.PushIndex("app:multi", "linux/amd64", "linux/arm64/v8", registrytest.Attestation)
	r.PushIndex("app:attested", "linux/amd64", registrytest.Attestation)
	r.PushImage("app:latest", "linux/amd64")
	holed := r.PushIndex("app:holed", "linux/amd64", "linux/arm64")
	r.Delete("app@" + holed.Manifests["linux/arm64"])

	for ref, digest := range map[string]string{
		"app:single": single.Digest, "app:multi": multi.Digest, "app@" + multi.Digest: multi.Digest, "app:gone@" + single.Digest: single.Digest,
	} {
		if got := expect(t, r.Ref(ref), Options{}, OK, ""); got.Digest != digest || got.Index != (digest == multi.Digest) {
			t.Errorf("%s: %+v, want %s", ref, got, digest)
		}
	}
	expect(t, r.Ref("app:v2"), Options{}, NotFound, "no such tag")
	expect(t, r.Ref("other"), Options{}, NotFound, "no such tag")
	expect(t, r.Ref("app:single@sha256:"+strings.Repeat("0", 64)), Options{}, NotFound, "no such digest")
	if gets := r.Requests("GET /v2/app"); len(gets) > 0 {
		t.Errorf("existence needs no pull, but got %v", gets)
	}

	both := Options{Require: []Platform{amd64, arm64}}
	got := expect(t, r.Ref("app:multi"), both, OK, "")
	want := []Child{{multi.Manifests["linux/amd64"], amd64}, {multi.Manifests["linux/arm64/v8"], arm64}}
	if diff := cmp.Diff(want, got.Children); diff != "" {
		t.Error(diff)
	}
	if got := expect(t, r.Ref("app:single"), both, PlatformMissing, "no image for linux/arm64; it has only linux/amd64"); got.Config != single.Configs["linux/amd64"] {
		t.Errorf("config %s", got.Config)
	}
	if got := expect(t, r.Ref("app:attested"), both, PlatformMissing, "linux/arm64"); len(got.Platforms) != 1 {
		t.Errorf("platforms %v", got.Platforms)
	}
	expect(t, r.Ref("app:holed"), both, PlatformMissing, holed.Manifests["linux/arm64"]+" is missing")
	expect(t, r.Ref("app:holed"), Options{Require: []Platform{amd64}}, OK, "")
}

func TestOpenRegistry(t *testing.T) { conformance(t, registrytest.Start(t)) }

func TestRegistryWithTokensFromAnotherPort(t *testing.T) {
	r := registrytest.Start(t)
	r.RequireToken("", "")
	conformance(t, r)
}

func TestFaults(t *testing.T) {
	answer, always := registrytest.Status, registrytest.Always
	page := func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>Sign in</html>") }
	for name, test := range map[string]struct {
		pattern string
		times   int
		handler http.HandlerFunc
		status  Status
		detail  string
	}{
		"404 from /v2/":          {"/v2/$", always, answer(404), Unreachable, "/v2/ answered 404"},
		"404 from the realm":     {"/token", always, answer(404), Unreachable, "/token answered 404"},
		"404 for the config":     {"/blobs/", always, answer(404), Unreachable, "404"},
		"403 from the realm":     {"/token", always, answer(403), Denied, "token endpoint"},
		"429 from the realm":     {"/token", always, answer(429), RateLimited, "token endpoint"},
		"403":                    {"/manifests/", always, answer(403), Denied, "private or does not exist"},
		"429":                    {"/manifests/", always, answer(429), RateLimited, "429"},
		"429 for an hour":        {"/manifests/", always, answer(429, "Retry-After", "3600"), RateLimited, "retry after 1h0m0s"},
		"429 at /v2/":            {"/v2/$", always, answer(429, "Retry-After", "3600"), RateLimited, "retry after 1h0m0s"},
		"429 for a second":       {"/manifests/", 1, answer(429, "Retry-After", "1"), OK, ""},
		"503":                    {"/manifests/", always, answer(503), Unreachable, "503"},
		"503 twice":              {"/manifests/", 2, answer(503), OK, ""},
		"a dropped connection":   {"/manifests/", 2, registrytest.Drop, OK, ""},
		"no HEAD":                {"HEAD", always, answer(405), OK, ""},
		"HEAD without a digest":  {"HEAD", always, answer(200), OK, ""},
		"a login page":           {"/manifests/", always, page, Unreachable, "not an image manifest"},
		"a page and not a token": {"/token", always, page, Unreachable, "token endpoint"},
		"a redirect loop":        {"/manifests/", always, answer(302, "Location", "/v2/app/manifests/1"), Unreachable, "redirects"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := registrytest.Start(t)
			r.RequireToken("", "")
			pushed := r.PushImage("app:1", "linux/amd64")
			r.Inject(test.pattern, test.times, test.handler)
			if got := expect(t, r.Ref("app:1"), Options{Inspect: true}, test.status, test.detail); got.Status == OK && got.Digest != pushed.Digest {
				t.Errorf("digest %s, want %s", got.Digest, pushed.Digest)
			}
		})
	}
}

func TestSilenceCostsFewTimeouts(t *testing.T) {
	for _, pattern := range []string{"/v2/$", "/token", "/manifests/"} {
		r := registrytest.Start(t)
		r.RequireToken("", "")
		r.Inject(pattern, registrytest.Always, registrytest.Hang)
		var refs []string
		for i := range 100 {
			refs = append(refs, r.Ref(fmt.Sprint("app:", i)))
		}
		for _, got := range Resolve(t.Context(), refs, Options{Timeout: 100 * time.Millisecond}) {
			if got.Status != Unreachable || !strings.Contains(got.Detail, "no answer within 100ms") {
				t.Fatalf("%s: %+v", pattern, got)
			}
		}
		if asked := len(r.Requests("/token")); asked > 2*maxTimeouts {
			t.Errorf("%s: asked %d times", pattern, asked)
		}
	}
}

func TestClosedPort(t *testing.T) {
	server := httptest.NewServer(nil)
	server.Close()
	expect(t, server.Listener.Addr().String()+"/app:1", Options{}, Unreachable, "connection refused")
}

func TestUntrustedCertificate(t *testing.T) {
	server := httptest.NewTLSServer(nil)
	defer server.Close()
	expect(t, server.Listener.Addr().String()+"/app:1", Options{}, Unreachable, "certificate")
}

func TestConcurrencyIsBoundedAndEachImageAskedOnce(t *testing.T) {
	r := registrytest.Start(t)
	var busy atomic.Int32
	r.Inject("/manifests/", registrytest.Always, func(w http.ResponseWriter, _ *http.Request) {
		if busy.Add(1) > 2 {
			t.Error("more than two requests at once")
		}
		time.Sleep(5 * time.Millisecond)
		busy.Add(-1)
		w.WriteHeader(http.StatusNotFound)
	})
	var refs []string
	for i := range 10 {
		refs = append(refs, r.Ref(fmt.Sprint("app", i)), r.Ref(fmt.Sprint("app", i, ":latest")))
	}
	for i, got := range Resolve(t.Context(), refs, Options{Concurrency: 2}) {
		if got.Ref != refs[i] || got.Status != NotFound {
			t.Errorf("%s: %+v", refs[i], got)
		}
	}
	if asked := r.Requests("/manifests/"); len(asked) != 10 {
		t.Errorf("asked %v", asked)
	}
}

func TestRetryAfter(t *testing.T) {
	now := time.Date(2026, time.July, 1, 12, 0, 0, 0, time.UTC)
	for _, test := range []struct {
		value, date string
		want        time.Duration
	}{
		{"120", "", 2 * time.Minute},
		{"Wed, 01 Jul 2026 12:00:30 GMT", "", 30 * time.Second},
		{"Wed, 01 Jul 2026 09:00:30 GMT", "Wed, 01 Jul 2026 09:00:00 GMT", 30 * time.Second},
		{"Wed, 01 Jul 2026 09:00:30 GMT", "", 0},
		{"-1", "", 0},
		{"", "", 0},
	} {
		if got := retryAfter(http.Header{"Retry-After": {test.value}, "Date": {test.date}}, now); got != test.want {
			t.Errorf("%q: %s, want %s", test.value, got, test.want)
		}
	}
}

// recorder stands in for the network.
type recorder []string

func (r *recorder) RoundTrip(request *http.Request) (*http.Response, error) {
	*r = append(*r, request.URL.String())
	return httptest.NewRecorder().Result(), nil
}

func TestPlainHTTPIsOnlyForLoopback(t *testing.T) {
	for url, allowed := range map[string]bool{
		"http://127.0.0.1:5000/": true, "http://localhost/": true, "http://[::1]:5000/": true, "http://k3d.localhost:5000/": true,
		"https://registry.test/": true, "http://registry.test/": false, "http://10.0.0.1:5000/": false, "http://localhost.test/": false,
	} {
		var sent recorder
		if response, err := (retryingTransport{&sent}).RoundTrip(httptest.NewRequest(http.MethodGet, url, nil)); err == nil {
			_ = response.Body.Close()
		}
		if (len(sent) > 0) != allowed {
			t.Errorf("%s: sent %v", url, sent)
		}
	}
}

func TestParse(t *testing.T) {
	digest := "sha256:" + strings.Repeat("a", 64)
	for ref, pulled := range map[string]string{
		"nginx": "docker.io/library/nginx:latest", "index.docker.io/org/app:1": "docker.io/org/app:1", "localhost/a:1": "localhost/a:1",
		"r.test:5000/app:1@" + digest: "r.test:5000/app@" + digest,
		"":                            "", "app:": "", "App:1": "", "app@sha256:abc": "", "https://r.test/app": "", "app:1+build": "",
	} {
		if got, err := Parse(ref); (err != nil) != (pulled == "") || err == nil && got.Pulled() != pulled {
			t.Errorf("%q: %+v, %v", ref, got, err)
		}
	}
}

func TestPlatformsThatRun(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"linux/arm64/v8", "linux/arm64"}: true, {"linux/x86_64", "linux/amd64"}: true, {"linux/arm/v7", "linux/arm/v6"}: true, {"linux/arm", "linux/arm/v7"}: true,
		{"linux/arm/v6", "linux/arm/v7"}: false, {"linux/arm64", "linux/arm/v7"}: false, {"linux/amd64", "windows/amd64"}: false,
		{"linux/amd64", "linux/amd64/v3"}: false, {"linux/amd64/v3", "linux/amd64"}: true,
	} {
		machine, _ := ParsePlatform(pair[0])
		image, _ := ParsePlatform(pair[1])
		if machine.Runs(image) != want {
			t.Errorf("%v: want %t", pair, want)
		}
	}
}
