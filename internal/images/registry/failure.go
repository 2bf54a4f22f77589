package registry

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/google/go-containerregistry/pkg/v1/remote/transport"

	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/secret/redact"
)

// step is who was being asked when something went wrong.
type step struct {
	role, url string
	timeout   time.Duration
}

// failed turns an error into a result. It never quotes the body of a response, which may echo a credential.
func (s step) failed(err error) Result {
	result := Result{Status: Unreachable, Endpoint: s.url}
	var code int
	// On loopback both schemes are tried, and then the certificate says more than the answer to plain HTTP.
	if untrusted, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		err, s.url = untrusted, strings.Replace(s.url, "http://", "https://", 1)
		result.Endpoint = s.url
	} else if refusal, ok := errors.AsType[*transport.Error](err); ok {
		code = refusal.StatusCode
	} else if later, ok := errors.AsType[*retryLaterError](err); ok {
		code, result.RetryAfter = later.status, later.pause
	}
	switch code {
	case http.StatusUnauthorized, http.StatusForbidden:
		result.Status = Denied
	case http.StatusTooManyRequests:
		result.Status = RateLimited
	}

	what := strings.TrimSpace(fmt.Sprintf("answered %d %s", code, http.StatusText(code)))
	switch {
	case result.RetryAfter > 0:
		what += fmt.Sprintf(" and asks to retry after %s", result.RetryAfter.Round(time.Second))
	case code != 0:
	case errors.Is(err, context.DeadlineExceeded):
		what = fmt.Sprintf("gave no answer within %s", s.timeout)
	case errors.Is(err, context.Canceled):
		what = "had not answered when the check was stopped"
	case errors.Is(err, io.EOF):
		what = "closed the connection without an answer"
	default:
		what = "failed: " + redact.New().Text(cause(err))
	}
	result.Detail = fmt.Sprintf("%s %s %s", s.role, s.url, what)
	return result
}

var urls = lazy.Regexp(`https?://[^\s"]+`)

// cause drops what differs from run to run, such as the local port, and what the caller already says.
func cause(err error) string {
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		return "lookup " + lookup.Name + ": " + lookup.Err
	}
	if operation, ok := errors.AsType[*net.OpError](err); ok {
		return operation.Op + ": " + strings.TrimPrefix(operation.Err.Error(), "connect: ")
	}
	if request, ok := errors.AsType[*url.Error](err); ok {
		err = request.Err
	}
	firstLine, _, _ := strings.Cut(err.Error(), "\n")
	return urls.ReplaceAllStringFunc(strings.TrimSuffix(firstLine, ":"), publicURL)
}

// publicURL drops the parts of a URL that can carry a credential.
func publicURL(text string) string {
	parsed, err := url.Parse(text)
	if err != nil {
		return redact.Mask
	}
	return (&url.URL{Scheme: parsed.Scheme, Host: parsed.Host, Path: parsed.Path}).String()
}

// isAbsent is true only of a 404 in answer to a request for a manifest.
func isAbsent(err error) bool {
	refusal, ok := errors.AsType[*transport.Error](err)
	if !ok || refusal.StatusCode != http.StatusNotFound || refusal.Request == nil {
		return false
	}
	first, _ := origin(refusal.Request)
	return strings.Contains(first.URL.Path, "/manifests/")
}
