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
	errPlainHTTP      = errors.New("plain HTTP is used only on loopback")
	errRedirects      = errors.New("too many redirects")
	transientStatuses = []int{
		http.StatusRequestTimeout, http.StatusTooManyRequests, http.StatusInternalServerError,
		http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout,
	}
)

// retryLaterError means that the registry asked for a pause with Retry-After, and no attempt or no time was left to wait for it.
type retryLaterError struct {
	status int
	pause  time.Duration
}

func (p *retryLaterError) Error() string { return http.StatusText(p.status) }

// retryingTransport retries transient failures, such as a 503 or a reset connection. It also refuses plain HTTP outside
// loopback. Every request goes through it, including redirects and requests for tokens.
type retryingTransport struct{ inner http.RoundTripper }

func (p retryingTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Scheme != "https" && !isLoopback(request.URL.Host) {
		return nil, errPlainHTTP
	}
	if _, hops := origin(request); hops > maxRedirects {
		return nil, errRedirects
	}
	ctx := request.Context()
	for attempt, backoff := 1, firstPause; ; attempt, backoff = attempt+1, 3*backoff {
		response, err := p.inner.RoundTrip(request)
		if !isTransient(response, err) {
			return response, err
		}
		var asked time.Duration
		if response != nil {
			asked = retryAfter(response.Header, time.Now())
		}
		pause := max(asked, backoff)
		deadline, bounded := ctx.Deadline()
		isOutOfTime := bounded && time.Until(deadline) < pause+firstPause
		last := attempt == attempts || request.Body != nil || isOutOfTime
		if last && asked == 0 {
			return response, err
		}
		if response != nil {
			_ = response.Body.Close()
		}
		if last {
			return nil, &retryLaterError{response.StatusCode, asked}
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

func isTransient(response *http.Response, err error) bool {
	if err != nil {
		return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, syscall.ECONNRESET)
	}
	return slices.Contains(transientStatuses, response.StatusCode)
}

// retryAfter reads the Retry-After header, which holds seconds or a date. A date is compared with the server's own Date
// header if there is one, since the two clocks may differ.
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

// fixedScheme keeps using HTTPS for a registry that has answered over HTTPS. The library would guess the scheme from the address.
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
