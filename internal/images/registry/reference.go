package registry

import (
	_ "crypto/sha256" // the parser accepts only digests whose algorithm is linked
	"errors"
	"net/netip"
	"net/url"
	"strings"

	"github.com/distribution/reference"
	"github.com/google/go-containerregistry/pkg/name"

	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/secret/redact"
)

// Reference is an image reference taken apart by the kubelet's rules.
type Reference struct {
	Registry string // "docker.io" if none is written
	Path     string
	Tag      string // empty if none is written
	Digest   string
}

// Parse refuses what the kubelet would refuse as InvalidImageName.
func Parse(ref string) (Reference, error) {
	named, err := reference.ParseNormalizedNamed(ref)
	if err != nil {
		// The parser's own words for this repeat the input, which may hold a password.
		if strings.Contains(err.Error(), "lowercase") {
			err = errors.New("invalid reference format: the repository must be lowercase")
		}
		return Reference{}, err
	}
	parsed := Reference{Registry: reference.Domain(named), Path: reference.Path(named)}
	if tagged, ok := named.(reference.Tagged); ok {
		parsed.Tag = tagged.Tag()
	}
	if digested, ok := named.(reference.Digested); ok {
		parsed.Digest = digested.Digest().String()
	}
	return parsed, nil
}

// Repository is the registry and the path.
func (r Reference) Repository() string { return r.Registry + "/" + r.Path }

// Pulled is what a runtime asks for: the digest alone if there is one, and "latest" if there is no tag either.
func (r Reference) Pulled() string {
	switch {
	case r.Digest != "":
		return r.Repository() + "@" + r.Digest
	case r.Tag != "":
		return r.Repository() + ":" + r.Tag
	}
	return r.Repository() + ":" + name.DefaultTag
}

// userInfo ends at the last @ that a host follows, and not a digest.
var userInfo = lazy.Regexp(`^([a-z]+://)?.*@([^@]*/|[\w-]+\.|localhost)`)

// Printable masks the credentials in something that was meant as a reference. A valid one has none, and stays as it is.
func Printable(ref string) string {
	if _, err := Parse(ref); err == nil {
		return ref
	}
	return redact.New().Text(userInfo.ReplaceAllString(ref, "${1}"+redact.Mask+"@${2}"))
}

func isLoopback(hostAndPort string) bool {
	host := strings.ToLower((&url.URL{Host: hostAndPort}).Hostname())
	address, err := netip.ParseAddr(host)
	isLocalName := host == "localhost" || strings.HasSuffix(host, ".localhost")
	return isLocalName || err == nil && address.IsLoopback()
}
