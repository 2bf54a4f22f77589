// Package registry asks OCI registries what image references resolve to. It keeps
// "is not there" apart from "could not ask".
package registry

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"golang.org/x/sync/errgroup"
)

// Status is the answer for one reference.
type Status string

const (
	OK              Status = "ok"
	NotFound        Status = "not-found"
	Invalid         Status = "invalid"
	PlatformMissing Status = "platform-missing"
	Denied          Status = "denied"
	RateLimited     Status = "rate-limited"
	Unreachable     Status = "unreachable"
)

// Unchecked reports whether the status leaves open if the image exists.
func (s Status) Unchecked() bool { return s == Denied || s == RateLimited || s == Unreachable }

// Defaults for Options.
const (
	DefaultTimeout     = 30 * time.Second
	DefaultConcurrency = 8
)

// Options say how to ask. With the zero value, one HEAD request finds the digest.
type Options struct {
	// Inspect also reads the manifest, for Children, Config and Platforms. Docker Hub counts that as a pull.
	Inspect bool
	// Require makes an image that cannot be pulled on each of these PlatformMissing. It implies Inspect.
	Require []Platform
	// Timeout bounds the work on one reference, retries included.
	Timeout     time.Duration
	Concurrency int
	// Done is called after each reference, from several goroutines.
	Done func()
}

// Result is what a registry said about one reference.
type Result struct {
	Ref    string // as given
	Status Status
	// Detail says why the status is not OK. It holds no credential, but may quote a server.
	Detail string
	// Endpoint is the URL of the registry or token endpoint that left the reference unchecked.
	Endpoint string
	// RetryAfter is the pause that the server asked for, if it was too long to wait out.
	RetryAfter time.Duration

	Digest string
	Index  bool
	// Children are the images in an index, without attestations.
	Children []Child
	// Config is the digest of a single manifest's configuration.
	Config    string
	Platforms []Platform
}

// Child is one platform's image in an index.
type Child struct {
	Digest   string
	Platform Platform
}

// Resolve returns a result for each reference, in the same order. Spellings of one image are asked for once.
func Resolve(ctx context.Context, refs []string, options Options) []Result {
	options.Timeout = cmp.Or(options.Timeout, DefaultTimeout)
	base := http.DefaultTransport.(*http.Transport).Clone()
	base.MaxIdleConnsPerHost = cmp.Or(options.Concurrency, DefaultConcurrency)
	defer base.CloseIdleConnections()

	var group errgroup.Group
	group.SetLimit(base.MaxIdleConnsPerHost)
	hosts, asked := map[string]*host{}, map[string]*Result{}
	answers := make([]*Result, len(refs))
	for i, ref := range refs {
		parsed, err := Parse(ref)
		if err != nil {
			answers[i] = &Result{Status: Invalid, Detail: err.Error()}
			continue
		}
		if answers[i] = asked[parsed.Pulled()]; answers[i] != nil {
			continue
		}
		if hosts[parsed.Registry] == nil {
			hosts[parsed.Registry] = newHost(ctx, parsed.Registry, retryingTransport{base}, options.Timeout)
		}
		answer, host := new(Result), hosts[parsed.Registry]
		answers[i], asked[parsed.Pulled()] = answer, answer
		group.Go(func() error {
			*answer = host.resolve(ctx, parsed, options)
			if options.Done != nil {
				options.Done()
			}
			return nil
		})
	}
	_ = group.Wait() // failures are results

	results := make([]Result, len(refs))
	for i, answer := range answers {
		results[i] = *answer
		results[i].Ref = refs[i]
	}
	return results
}
