//go:build unix

package registry

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/inquest/inquest/internal/images/registrytest"
)

const password = "opensesame"

// useDocker writes a configuration, and the script as docker-credential-test.
func useDocker(t *testing.T, config, script string) {
	dir := t.TempDir()
	t.Setenv("DOCKER_CONFIG", dir)
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
	for name, content := range map[string]string{"config.json": config, "docker-credential-test": "#!/bin/sh\n" + script} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o700); err != nil {
			t.Fatal(err)
		}
	}
}

func auths(host, login string) string {
	return fmt.Sprintf(`{"auths": {%q: {"auth": %q}}}`, host, base64.StdEncoding.EncodeToString([]byte(login)))
}

func TestCredentials(t *testing.T) {
	token, basic := registrytest.Start(t), registrytest.Start(t)
	token.RequireToken("ci", password)
	basic.RequireLogin("ci", password)
	const store, prints = `{"credsStore": "test"}`, `echo '{"Username": "ci", "Secret": "` + password + `"}'`
	for _, r := range []*registrytest.Registry{token, basic} {
		r.PushImage("app:1", "linux/amd64")
		for _, test := range []struct {
			config, script string
			status         Status
			detail         string
		}{
			{auths(r.Host, "ci:"+password), "", OK, ""},
			{store, prints, OK, ""},
			{fmt.Sprintf(`{"credsStore": "absent", "credHelpers": {%q: "test"}}`, r.Host), prints, OK, ""},
			{auths(r.Host, "other:"+password), "", Denied, "were refused"},
			{auths("other.test", "ci:"+password), "", Denied, "no credentials"},
			{store, "echo credentials not found in native keychain; exit 1", Denied, "no credentials"},
			{store, prints + "; exit 1", Denied, "docker-credential-test failed: exit status 1"},
			{store, "echo " + password, Denied, "did not print credentials"},
			{`{"credsStore": "absent"}`, "", Denied, "executable file not found"},
			{`{"auths": ` + password, "", Denied, "configuration cannot be read"},
		} {
			useDocker(t, test.config, test.script)
			if got := expect(t, r.Ref("app:1"), Options{}, test.status, test.detail); strings.Contains(fmt.Sprint(got), password) {
				t.Errorf("the password is in %+v", got)
			}
		}
	}
}

func TestAHelperThatHangsDoesNotHoldUpPublicImages(t *testing.T) {
	r := registrytest.Start(t)
	r.PushImage("app:1", "linux/amd64")
	useDocker(t, `{"credsStore": "test"}`, "exec sleep 600")
	got := Resolve(t.Context(), []string{r.Ref("app:1"), r.Ref("app:2")}, Options{Timeout: time.Second})
	if got[0].Status != OK || !strings.Contains(got[1].Detail, "asked anonymously because docker-credential-test did not answer in time") {
		t.Errorf("%+v", got)
	}
}

func TestWhatAServerEchoesIsNotRepeated(t *testing.T) {
	for _, code := range []int{http.StatusOK, http.StatusForbidden} {
		r := registrytest.Start(t)
		realm := r.RequireToken("", "")
		realm = strings.Replace(realm, "://", "://ci:"+password+"@", 1) + "?key=" + password
		r.Inject("/v2/$", registrytest.Always, registrytest.Status(401, "WWW-Authenticate", fmt.Sprintf("Bearer realm=%q", realm)))
		r.Inject("/token", registrytest.Always, func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(code)
			fmt.Fprintf(w, `{"errors": [{"code": "DENIED", "message": %q}]}`, password)
		})
		got := Resolve(t.Context(), []string{r.Ref("app:1")}, Options{})[0]
		if !got.Status.Unchecked() || !strings.HasSuffix(got.Endpoint, "/token") || strings.Contains(fmt.Sprint(got), password) {
			t.Errorf("%+v", got)
		}
	}
}

func TestPrintableMasksALoginInAReference(t *testing.T) {
	for _, ref := range []string{"ci:" + password + "@r.test/app:1", "https://ci:a/b@" + password + "@r.test/app@sha256:0", "ci:" + password + "@r.test"} {
		if got := Printable(ref); strings.Contains(got, password) || !strings.Contains(got, "@r.test") {
			t.Errorf("%s", got)
		}
	}
}

func TestCredentialsFromTheEnvironment(t *testing.T) {
	r := registrytest.Start(t)
	r.RequireLogin("ci", password)
	r.PushImage("app:1", "linux/amd64")
	t.Setenv("DOCKER_AUTH_CONFIG", auths(r.Host, "ci:"+password))
	expect(t, r.Ref("app:1"), Options{}, OK, "")
}

func TestAChallengeThatComesOnlyWithTheManifest(t *testing.T) {
	r := registrytest.Start(t)
	r.RequireToken("ci", password)
	r.PushImage("app:1", "linux/amd64")
	open := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if request.URL.Path != "/v2/" {
			httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: r.Host}).ServeHTTP(w, request)
		}
	}))
	defer open.Close()
	host := strings.TrimPrefix(open.URL, "http://")
	useDocker(t, auths(host, "ci:"+password), "")
	expect(t, host+"/app:1", Options{}, OK, "")
}
