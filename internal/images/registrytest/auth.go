package registrytest

import (
	"fmt"
	"net/http"
	"regexp"
)

var repositoryInPath = regexp.MustCompile(`^/v2/(.+)/(?:manifests|blobs)/`)

// RequireToken makes the front demand a token for the very repository, from an endpoint on another port,
// whose URL it returns. With an empty user, anyone gets one.
func (r *Registry) RequireToken(user, password string) (realm string) {
	realm = serve(r.t, http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		switch {
		case r.intercept(w, request):
		case user != "" && !hasLogin(request, user, password):
			w.WriteHeader(http.StatusUnauthorized)
		default:
			fmt.Fprintf(w, `{"token": %q}`, request.FormValue("scope"))
		}
	})).URL + "/token"
	r.demand(fmt.Sprintf(`Bearer realm=%q,service="registrytest"`, realm), func(request *http.Request) bool {
		repository := repositoryInPath.FindStringSubmatch(request.URL.Path)
		return repository != nil && request.Header.Get("Authorization") == "Bearer repository:"+repository[1]+":pull"
	})
	return realm
}

// RequireLogin makes the front demand basic authentication.
func (r *Registry) RequireLogin(user, password string) {
	r.demand(`Basic realm="registrytest"`, func(request *http.Request) bool { return hasLogin(request, user, password) })
}

func hasLogin(request *http.Request, user, password string) bool {
	gotUser, gotPassword, _ := request.BasicAuth()
	return gotUser == user && gotPassword == password
}

func (r *Registry) demand(challenge string, allowed func(*http.Request) bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.admits = func(w http.ResponseWriter, request *http.Request) bool {
		if allowed(request) {
			return true
		}
		Status(http.StatusUnauthorized, "WWW-Authenticate", challenge)(w, request)
		return false
	}
}

func (r *Registry) admit(w http.ResponseWriter, request *http.Request) bool {
	r.mu.Lock()
	admits := r.admits
	r.mu.Unlock()
	return admits == nil || admits(w, request)
}
