package registry

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"
)

// host is one registry. It is greeted once, so a dead one costs one timeout however many images it holds.
type host struct {
	registry name.Registry
	base     http.RoundTripper
	greet    func() (*transport.Challenge, error)
	login    func() (authn.Authenticator, error)

	// timeouts counts those in a row, and silence is the result of the last.
	timeouts atomic.Int32
	silence  atomic.Pointer[Result]
}

// maxTimeouts in a row make a host's remaining images unreachable without asking, which bounds the whole run.
const maxTimeouts = DefaultConcurrency

// newHost prepares the use of one registry. It is greeted and logged in to at most once, when first needed. Only a
// loopback address may use plain HTTP.
func newHost(ctx context.Context, address string, base http.RoundTripper, timeout time.Duration) *host {
	var options []name.Option
	if isLoopback(address) {
		options = append(options, name.Insecure)
	}
	registry, invalid := name.NewRegistry(address, options...)
	return &host{
		registry: registry,
		base:     base,
		greet: sync.OnceValues(func() (*transport.Challenge, error) {
			if invalid != nil {
				return nil, invalid
			}
			ctx, cancel := context.WithTimeout(ctx, timeout)
			defer cancel()
			return transport.Ping(ctx, registry, base)
		}),
		login: sync.OnceValues(func() (authn.Authenticator, error) {
			ctx, cancel := context.WithTimeout(ctx, timeout)
			defer cancel()
			return credentials(ctx, registry)
		}),
	}
}

// resolve looks up one reference. If the login fails, it asks anonymously. After maxTimeouts in a row it stops asking,
// and repeats the last timeout.
func (h *host) resolve(ctx context.Context, ref Reference, options Options) Result {
	at := step{role: "registry", url: h.url(isLoopback(ref.Registry)), timeout: options.Timeout}
	challenge, err := h.greet()
	if err != nil {
		return at.failed(err)
	}
	at.url = h.url(challenge.Insecure)

	// Public images need no credentials, so a broken helper is no reason not to ask.
	auth, loginErr := h.login()
	if loginErr != nil {
		auth = authn.Anonymous
	}
	if h.timeouts.Load() >= maxTimeouts {
		return *h.silence.Load()
	}
	ctx, cancel := context.WithTimeout(ctx, options.Timeout)
	defer cancel()
	result := h.ask(ctx, at, ref, challenge, auth, options)
	// Some registries let anyone see /v2/, and name their token endpoint only when they refuse a manifest.
	if result.Status == Denied && challenge.Scheme == "" {
		if late, err := transport.Ping(ctx, h.registry, askingFor{ref, h.base}); err == nil && strings.EqualFold(late.Scheme, "bearer") {
			result = h.ask(ctx, at, ref, late, auth, options)
		}
	}
	if result.Status == Unreachable && ctx.Err() != nil {
		h.silence.Store(new(result))
		h.timeouts.Add(1)
	} else {
		h.timeouts.Store(0)
	}
	switch {
	case loginErr != nil && (result.Status == Denied || result.Status == NotFound):
		result.Detail += "; asked anonymously because " + loginErr.Error()
	case result.Status == Denied && auth == authn.Anonymous:
		result.Detail += "; the repository is private or does not exist, and there are no credentials for " + ref.Registry
	case result.Status == Denied:
		result.Detail += "; the credentials for " + ref.Registry + " were refused, or the repository does not exist"
	}
	return result
}

// askingFor turns a greeting into a request for a manifest.
type askingFor struct {
	ref  Reference
	next http.RoundTripper
}

func (a askingFor) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Path == "/v2/" {
		request = request.Clone(request.Context())
		request.URL.Path += a.ref.Path + "/manifests/" + cmp.Or(a.ref.Digest, a.ref.Tag, name.DefaultTag)
	}
	return a.next.RoundTrip(request)
}

func (h *host) url(plain bool) string {
	if plain {
		return "http://" + h.registry.RegistryStr() + "/v2/"
	}
	return "https://" + h.registry.RegistryStr() + "/v2/"
}

// ask gets a token for the reference's repository, and reads its manifest.
func (h *host) ask(ctx context.Context, at step, ref Reference, challenge *transport.Challenge, auth authn.Authenticator, options Options) Result {
	repository := h.registry.Repo(ref.Path)
	authorized, err := h.authorize(ctx, repository, challenge, auth)
	if err != nil {
		return step{role: "token endpoint", url: publicURL(challenge.Parameters["realm"]), timeout: at.timeout}.failed(err)
	}
	reader := manifests{repository, []remote.Option{remote.WithContext(ctx), remote.WithTransport(authorized)}}
	var target name.Reference = repository.Tag(cmp.Or(ref.Tag, name.DefaultTag))
	absent := "the registry has no such tag"
	if ref.Digest != "" {
		target, absent = repository.Digest(ref.Digest), "the registry has no such digest"
	}
	result, err := reader.describe(target, options)
	switch {
	case result.Digest == "" && isAbsent(err):
		return Result{Status: NotFound, Detail: absent}
	case err != nil:
		return at.failed(err)
	}
	return result
}

// authorize returns a transport that carries the credentials. It fetches any token itself, so that a failure is blamed
// on the token endpoint and not on the registry.
func (h *host) authorize(ctx context.Context, repository name.Repository, challenge *transport.Challenge, auth authn.Authenticator) (http.RoundTripper, error) {
	inner := fixedScheme{h.registry.RegistryStr(), challenge.Insecure, h.base}
	config, err := authn.Authorization(ctx, auth)
	if err != nil {
		return nil, err
	}
	if !strings.EqualFold(challenge.Scheme, "bearer") || config.RegistryToken != "" {
		return transport.FromToken(h.registry, auth, inner, &transport.Challenge{}, nil)
	}
	// A remote registry may not send us to a local address for a token. One on this machine may use another port of it.
	issuer := h.registry
	realm, err := url.Parse(challenge.Parameters["realm"])
	local := err == nil && isLoopback(realm.Host) && isLoopback(h.registry.RegistryStr())
	if local {
		if issuer, err = name.NewRegistry(realm.Host); err != nil {
			return nil, err
		}
	}
	token, err := transport.Exchange(ctx, issuer, auth, inner, []string{repository.Scope(transport.PullScope)}, challenge)
	if err != nil {
		return nil, err
	}
	token.Token = cmp.Or(token.AccessToken, token.Token)
	if local {
		return transport.FromToken(h.registry, &authn.Bearer{Token: token.Token}, inner, &transport.Challenge{}, nil)
	}
	return transport.FromToken(h.registry, auth, inner, challenge, token)
}
