//go:build e2e

package testcluster

import (
	"encoding/json"
	"net/http"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
)

// Fault answers a request in the API server's place. It may ask the server first.
type Fault func(w http.ResponseWriter, r *http.Request, server http.Handler)

// Pass changes nothing, and so only counts.
func Pass(w http.ResponseWriter, r *http.Request, server http.Handler) { server.ServeHTTP(w, r) }

// Hang never answers.
func Hang(_ http.ResponseWriter, r *http.Request, _ http.Handler) {
	<-r.Context().Done()
	panic(http.ErrAbortHandler)
}

// Fail answers with a Status, as the API server does. A 429 asks for a retry after one second.
func Fail(code int) Fault {
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		if code == http.StatusTooManyRequests {
			w.Header().Set("Retry-After", "1")
		}
		reply(w, code, failure(code))
	}
}

// OfferToResume says that a continue token has expired, and offers one with which the list can go on.
func OfferToResume(w http.ResponseWriter, r *http.Request, _ http.Handler) {
	status := failure(http.StatusGone)
	status.Continue = r.URL.Query().Get("continue")
	reply(w, http.StatusGone, status)
}

// ExpireWatch accepts a watch and ends it with a 410 event, which is how the API server reports an expired watch.
func ExpireWatch(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
	reply(w, http.StatusOK, metav1.WatchEvent{Type: string(watch.Error), Object: runtime.RawExtension{Object: failure(http.StatusGone)}})
}

// ShortPages makes the API server page a list, however short.
func ShortPages(size int) Fault {
	return func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		r = r.Clone(r.Context())
		query := r.URL.Query()
		query.Set("limit", strconv.Itoa(size))
		r.URL.RawQuery = query.Encode()
		server.ServeHTTP(w, r)
	}
}

// StallBody sends the start of the API server's answer, and then nothing.
func StallBody(w http.ResponseWriter, r *http.Request, server http.Handler) {
	server.ServeHTTP(&brokenBody{ResponseWriter: w, left: intactBytes, then: func() { <-r.Context().Done() }}, r)
}

// CutBody sends the start of the API server's answer, and then breaks off.
func CutBody(w http.ResponseWriter, r *http.Request, server http.Handler) {
	server.ServeHTTP(&brokenBody{ResponseWriter: w, left: intactBytes, then: func() {}}, r)
}

// intactBytes is less than any list or watch event.
const intactBytes = 40

type brokenBody struct {
	http.ResponseWriter
	left int
	then func()
}

func (b *brokenBody) Write(p []byte) (int, error) {
	n, err := b.ResponseWriter.Write(p[:min(len(p), b.left)])
	if b.left -= n; b.left > 0 || err != nil {
		return n, err
	}
	b.Flush()
	b.then()
	panic(http.ErrAbortHandler)
}

func (b *brokenBody) Flush() { _ = http.NewResponseController(b.ResponseWriter).Flush() }

var reasons = map[int]metav1.StatusReason{
	http.StatusForbidden:           metav1.StatusReasonForbidden,
	http.StatusGone:                metav1.StatusReasonExpired,
	http.StatusTooManyRequests:     metav1.StatusReasonTooManyRequests,
	http.StatusInternalServerError: metav1.StatusReasonInternalError,
}

func failure(code int) *metav1.Status {
	return &metav1.Status{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Status"},
		Status:   metav1.StatusFailure, Code: int32(code), Reason: reasons[code], Message: "injected " + http.StatusText(code),
	}
}

func reply[T any](w http.ResponseWriter, code int, body T) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(code)
	// The client may have gone, which is no concern of a fault.
	_ = json.NewEncoder(w).Encode(body)
}
