package client

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"k8s.io/client-go/rest"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/secret/redact"
)

const testToken = "Zq110xK7mPw2Lr8sVb3n"

// patientLimits retry at once, and wait so long for an answer that a busy machine causes no timeout.
func patientLimits() Limits {
	limits := DefaultLimits
	limits.Backoff = 0
	limits.Silence, limits.RelayedSilence, limits.CustomSilence = time.Hour, time.Hour, time.Hour
	limits.Request, limits.Probe = time.Hour, time.Hour
	return limits
}

func clientOf(t *testing.T, limits Limits, answer http.HandlerFunc) *Client {
	t.Helper()
	server := httptest.NewServer(answer)
	t.Cleanup(server.Close)
	c, err := New(t.Context(), &rest.Config{Host: server.URL, BearerToken: testToken}, limits, redact.New())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Close)
	return c
}

func TestHowOftenARefusedRequestIsTried(t *testing.T) {
	for name, test := range map[string]struct {
		request Request
		code    int
		tries   int32
	}{
		"a refusal is final":                      {Request{}, http.StatusForbidden, 1},
		"a broken server is tried again":          {Request{}, http.StatusInternalServerError, 3},
		"a broken kubelet is not":                 {Request{Relayed: true}, http.StatusInternalServerError, 1},
		"a busy server is tried more often":       {Request{}, http.StatusTooManyRequests, 6},
		"also when it only relays":                {Request{Relayed: true}, http.StatusTooManyRequests, 6},
		"but not for a request in the background": {Request{Background: true}, http.StatusTooManyRequests, 3},
	} {
		t.Run(name, func(t *testing.T) {
			var tries atomic.Int32
			c := clientOf(t, patientLimits(), func(w http.ResponseWriter, _ *http.Request) {
				tries.Add(1)
				w.WriteHeader(test.code)
			})
			if _, err := c.Get(t.Context(), test.request); StatusCode(err) != test.code || tries.Load() != test.tries {
				t.Errorf("got %v after %d tries, want HTTP %d after %d", err, tries.Load(), test.code, test.tries)
			}
		})
	}
}

func TestARetryDiscardsHalfAnAnswer(t *testing.T) {
	var tries atomic.Int32
	c := clientOf(t, patientLimits(), func(w http.ResponseWriter, _ *http.Request) {
		if tries.Add(1) == 1 {
			w.Header().Set("Content-Length", "1000")
			_, _ = io.WriteString(w, `{"items":[`)
			return
		}
		_, _ = io.WriteString(w, `{"items":[]}`)
	})
	if body, err := c.Get(t.Context(), Request{}); err != nil || string(body) != `{"items":[]}` {
		t.Errorf("got %s (%v), want only the second answer", body, err)
	}
}

func TestALongRetryAfterIsShortened(t *testing.T) {
	c := clientOf(t, patientLimits(), func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "3600")
		w.WriteHeader(http.StatusTooManyRequests)
	})
	err := c.Exchange(t.Context(), Request{}, nil)
	if pause, _ := c.retryAfter(err, Request{}, 0); pause != 5*time.Second {
		t.Errorf("the pause is %s, want 5s", pause)
	}
	if pause, _ := c.retryAfter(err, Request{Background: true}, 0); pause != time.Second {
		t.Errorf("the pause in the background is %s, want 1s", pause)
	}
}

func TestCredentialsDoNotFollowARedirect(t *testing.T) {
	elsewhere := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		t.Errorf("another server was asked, with %q", r.Header.Get("Authorization"))
	}))
	defer elsewhere.Close()
	c := clientOf(t, patientLimits(), http.RedirectHandler(elsewhere.URL, http.StatusFound).ServeHTTP)
	if _, err := c.Get(t.Context(), Request{}); StatusCode(err) != http.StatusFound {
		t.Errorf("got %v, want HTTP 302", err)
	}
}

func TestTheRedactorLearnsTheToken(t *testing.T) {
	redactor := redact.New()
	if _, err := New(t.Context(), &rest.Config{Host: "api.example.test", BearerToken: testToken}, DefaultLimits, redactor); err != nil {
		t.Fatal(err)
	}
	if text := redactor.Text("saw " + testToken); text != "saw "+redact.Mask {
		t.Errorf("got %q", text)
	}
}

func TestASilentServerIsATimeout(t *testing.T) {
	limits := patientLimits()
	limits.RelayedSilence = time.Millisecond
	c := clientOf(t, limits, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	if _, err := c.Get(t.Context(), Request{Relayed: true}); !IsTimeout(err) || err.Error() != "nothing received for 1ms" {
		t.Errorf("got %v, want a timeout", err)
	}
}

func TestARefusalHasTheServersWords(t *testing.T) {
	for body, want := range map[string]string{
		`{"kind":"Status","message":"pods is forbidden"}`: "HTTP 403: pods is forbidden",
		"blocked by the proxy\n":                          "HTTP 403: blocked by the proxy",
		"":                                                "HTTP 403: Forbidden",
	} {
		refusal := newStatusError(&http.Response{StatusCode: http.StatusForbidden, Body: io.NopCloser(strings.NewReader(body))})
		if refusal.Error() != want {
			t.Errorf("%q gave %q, want %q", body, refusal, want)
		}
	}
}

func TestHowAReadEnded(t *testing.T) {
	outOfTime := errors.New("the snapshot ran out of time")
	forbidden := &StatusError{Code: http.StatusForbidden}
	for name, test := range map[string]struct {
		// cause is why the snapshot ended, if it has.
		cause, err error
		count      int
		want       bundle.Outcome
	}{
		"an empty list":               {want: bundle.OK},
		"a narrow role":               {err: forbidden, want: bundle.Forbidden},
		"an expired token":            {err: &StatusError{Code: http.StatusUnauthorized}, want: bundle.Failed},
		"a missing kind":              {err: fmt.Errorf("widgets is %w", ErrNotServed), want: bundle.NotServed},
		"a refusal of the next page":  {err: forbidden, count: 500, want: bundle.CutOff},
		"the snapshot's deadline":     {cause: outOfTime, err: outOfTime, want: bundle.CutOff},
		"a refusal near the deadline": {cause: outOfTime, err: forbidden, want: bundle.Forbidden},
		"a dead server":               {cause: ErrDead, err: ErrDead, want: bundle.Failed},
	} {
		ctx, cancel := context.WithCancelCause(t.Context())
		if test.cause != nil {
			cancel(test.cause)
		}
		if read := Ended(ctx, bundle.Read{Count: test.count}, test.err); read.Outcome != test.want {
			t.Errorf("%s is %s, want %s", name, read.Outcome, test.want)
		}
		cancel(nil)
	}
}
