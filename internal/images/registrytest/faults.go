package registrytest

import (
	"net/http"
	"regexp"
)

// Always makes a fault last until Heal.
const Always = -1

type fault struct {
	pattern *regexp.Regexp
	left    int
	handler http.HandlerFunc
}

// Inject gives the next requests whose "METHOD /path" matches the pattern to the handler.
// The token endpoint's path is /token.
func (r *Registry) Inject(pattern string, times int, handler http.HandlerFunc) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.faults = append(r.faults, &fault{regexp.MustCompile(pattern), times, handler})
}

// Heal removes every fault.
func (r *Registry) Heal() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.faults = nil
}

func (r *Registry) intercept(w http.ResponseWriter, request *http.Request) bool {
	handler := r.record(request.Method + " " + request.URL.Path)
	if handler != nil {
		handler(w, request)
	}
	return handler != nil
}

func (r *Registry) record(line string) http.HandlerFunc {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.requests = append(r.requests, line)
	for _, fault := range r.faults {
		if fault.left != 0 && fault.pattern.MatchString(line) {
			fault.left--
			return fault.handler
		}
	}
	return nil
}

// Status answers with the code and with headers given as name, value, name, value.
func Status(code int, headers ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for i := 0; i < len(headers); i += 2 {
			w.Header().Set(headers[i], headers[i+1])
		}
		w.WriteHeader(code)
	}
}

// Hang never answers.
func Hang(_ http.ResponseWriter, request *http.Request) { <-request.Context().Done() }

// Drop closes the connection without an answer.
func Drop(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }
