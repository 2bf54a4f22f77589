package collect

import (
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/bundle"
)

var (
	errDead      = errors.New("the API server did not answer")
	errNotServed = errors.New("not served")
	errPlugin    = errors.New("credential plugin")
	errTooLarge  = errors.New("the answer is too large")
)

// timeoutError is a request's own deadline, as opposed to the snapshot's.
type timeoutError string

func (e timeoutError) Error() string { return string(e) }

// statusError is an HTTP response other than success.
type statusError struct {
	code       int
	message    string
	retryAfter time.Duration
	// resume is the token with which a list whose own has expired can go on.
	resume string
}

func (e *statusError) Error() string { return fmt.Sprintf("HTTP %d: %s", e.code, e.message) }

func newStatusError(response *http.Response) *statusError {
	body, _ := io.ReadAll(io.LimitReader(response.Body, 16<<10))
	var status metav1.Status
	if json.Unmarshal(body, &status) != nil {
		status = metav1.Status{}
		if strings.HasPrefix(response.Header.Get("Content-Type"), acceptProtobuf) {
			_, _, _ = wireDecoder.Decode(body, nil, &status)
		} else {
			status.Message = strings.TrimSpace(string(body))
		}
	}
	seconds, _ := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 16)
	return &statusError{
		code:       response.StatusCode,
		message:    cmp.Or(status.Message, http.StatusText(response.StatusCode)),
		retryAfter: time.Duration(seconds) * time.Second,
		resume:     status.Continue,
	}
}

// statusCode returns the HTTP status behind err, or 0 if there was no response.
func statusCode(err error) int {
	if status, ok := errors.AsType[*statusError](err); ok {
		return status.code
	}
	return 0
}

func isTimeout(err error) bool {
	_, ok := errors.AsType[timeoutError](err)
	return ok
}

// isTransient reports whether the same request could succeed a moment later.
func isTransient(err error) bool {
	if code := statusCode(err); code != 0 {
		return code >= http.StatusInternalServerError
	}
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	return !untrusted && !errors.Is(err, errTooLarge) && !errors.Is(err, errPlugin)
}

// outcomeOf classifies the end of a read that had returned count things by then.
func outcomeOf(ctx context.Context, err error, count int) bundle.Outcome {
	outOfTime := ctx.Err() != nil && errors.Is(err, context.Cause(ctx)) && !errors.Is(err, errDead)
	switch {
	case err == nil:
		return bundle.OK
	case count > 0 || outOfTime:
		return bundle.CutOff
	case errors.Is(err, errNotServed):
		return bundle.NotServed
	case statusCode(err) == http.StatusForbidden:
		return bundle.Forbidden
	default:
		return bundle.Failed
	}
}
