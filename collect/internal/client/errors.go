package client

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
	ErrDead      = errors.New("the API server did not answer")
	ErrNotServed = errors.New("not served")
	errPlugin    = errors.New("credential plugin")
	ErrTooLarge  = errors.New("the answer is too large")
)

// TimeoutError is a request's own deadline, as opposed to the snapshot's.
type TimeoutError string

func (e TimeoutError) Error() string { return string(e) }

// StatusError is an HTTP response other than success.
type StatusError struct {
	Code       int
	Message    string
	retryAfter time.Duration
	// Resume is the continue token that the server offers in place of an expired one.
	Resume string
}

func (e *StatusError) Error() string { return fmt.Sprintf("HTTP %d: %s", e.Code, e.Message) }

// newStatusError reads an error response, whose body may be a Status in JSON or protobuf, or plain text.
func newStatusError(response *http.Response) *StatusError {
	const longestError = 16 << 10
	body, _ := io.ReadAll(io.LimitReader(response.Body, longestError))
	var status metav1.Status
	if json.Unmarshal(body, &status) != nil {
		status = metav1.Status{}
		if strings.HasPrefix(response.Header.Get("Content-Type"), acceptProtobuf) {
			_, _, _ = WireDecoder.Decode(body, nil, &status)
		} else {
			status.Message = strings.TrimSpace(string(body))
		}
	}
	seconds, _ := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 16)
	return &StatusError{
		Code:       response.StatusCode,
		Message:    cmp.Or(status.Message, http.StatusText(response.StatusCode)),
		retryAfter: time.Duration(seconds) * time.Second,
		Resume:     status.Continue,
	}
}

// StatusCode returns the HTTP status behind err, or 0 if there was no response.
func StatusCode(err error) int {
	if status, ok := errors.AsType[*StatusError](err); ok {
		return status.Code
	}
	return 0
}

// IsTimeout reports whether err is a TimeoutError.
func IsTimeout(err error) bool {
	_, ok := errors.AsType[TimeoutError](err)
	return ok
}

// isTransient reports whether the same request could succeed a moment later.
func isTransient(err error) bool {
	if code := StatusCode(err); code != 0 {
		return code >= http.StatusInternalServerError
	}
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	return !untrusted && !errors.Is(err, ErrTooLarge) && !errors.Is(err, errPlugin)
}

// outcomeOf classifies how a read ended. count is the number of items that it had returned by then.
func outcomeOf(ctx context.Context, err error, count int) bundle.Outcome {
	outOfTime := ctx.Err() != nil && errors.Is(err, context.Cause(ctx)) && !errors.Is(err, ErrDead)
	switch {
	case err == nil:
		return bundle.OK
	case count > 0 || outOfTime:
		return bundle.CutOff
	case errors.Is(err, ErrNotServed):
		return bundle.NotServed
	case StatusCode(err) == http.StatusForbidden:
		return bundle.Forbidden
	default:
		return bundle.Failed
	}
}

// RetryAfter returns the pause that the server asked for in a Retry-After header, up to maxRetryAfter.
func RetryAfter(err error) time.Duration {
	if status, ok := errors.AsType[*StatusError](err); ok {
		return min(status.retryAfter, maxRetryAfter)
	}
	return 0
}

// Ended returns the read with the outcome and the detail that err stands for.
func Ended(ctx context.Context, read bundle.Read, err error) bundle.Read {
	read.Outcome = outcomeOf(ctx, err, read.Count)
	if err != nil {
		read.Detail = err.Error()
	}
	return read
}
