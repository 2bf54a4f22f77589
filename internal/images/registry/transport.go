package registry

import (
	"errors"
	"io"
	"net/http"
	"slices"
	"strconv"
	"syscall"
	"time"
)

const (
	attempts     = 3
	maxRedirects = 10
	firstPause   = 100 * time.Millisecond
)

var (
	errPlainHTTP    = errors.New("plain HTTP is used only on loopback")
	errRedirects    = errors.New("too many redirects")
	passingStatuses = []int{
		http.StatusRequestTimeout, http.StatusTooManyRequests, http.StatusInternalServerError,
		http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout,
	}
)

// postponed is a refusal with a Retry-After that was not waited out.
type postponed struct {
	status int
	pause  time.Duration
}

func (p *postponed) Error() string { return http.StatusText(p.status) }

// patient retries what tends to pass. Every request goes through it, redirects and token requests too.
type patient struct{ inner http.RoundTripper }

func (p patient) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Scheme != "https" && !isLoopback(request.URL.Host) {
		return nil, errPlainHTTP
	}
	if _, hops := origin(request); hops > maxRedirects {
		return nil, errRedirects
	}
	ctx := request.Context()
	for attempt, backoff := 1, firstPause; ; attempt, backoff = attempt+1, 3*backoff {
		response, err := p.inner.RoundTrip(request)
		if !mayPass(response, err) {
			return response, err
		}
		var asked time.Duration
		if response != nil {
			asked = retryAfter(response.Header, time.Now())
		}
		pause := max(asked, backoff)
		deadline, bounded := ctx.Deadline()
		last := attempt == attempts || request.Body != nil || bounded && time.Until(deadline) < pause+firstPause
		if last && asked == 0 {
			return response, err
		}
		if response != nil {
			_ = response.Body.Close()
		}
		if last {
			return nil, &postponed{response.StatusCode, asked}
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(pause):
		}
	}
}

// origin follows redirects back to the first request.
func origin(request *http.Request) (first *http.Request, hops int) {
	for first = request; first.Response != nil; hops++ {
		first = first.Response.Request
	}
	return first, hops
}

func mayPass(response *http.Response, err error) bool {
	if err != nil {
		return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, syscall.ECONNRESET)
	}
	return slices.Contains(passingStatuses, response.StatusCode)
}

// retryAfter reads seconds or a date. A date is measured on the server's clock, if it tells the time.
func retryAfter(header http.Header, now time.Time) time.Duration {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	until, err := http.ParseTime(value)
	if err != nil {
		return 0
	}
	if serverNow, err := http.ParseTime(header.Get("Date")); err == nil {
		now = serverNow
	}
	return max(until.Sub(now), 0)
}

// fixedScheme keeps to the scheme on which the registry answered; the library would guess it from the address.
type fixedScheme struct {
	host  string
	plain bool
	inner http.RoundTripper
}

func (f fixedScheme) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Host == f.host && !f.plain {
		request = request.Clone(request.Context())
		request.URL.Scheme = "https"
	}
	return f.inner.RoundTrip(request)
}
