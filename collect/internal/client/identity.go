package client

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
)

const (
	// VersionPath is where the API server states its version.
	VersionPath = "/version"
	// IdentityPath is the object whose UID stands for the cluster.
	IdentityPath = "/api/v1/namespaces/" + metav1.NamespaceSystem
)

// minSkew is the smallest clock difference that a Date header can reliably show. The header has whole seconds, and
// takes time to arrive.
const minSkew = 3 * time.Second

// Identity tells a cluster from all others, by its kube-system namespace. It is zero if reading that is forbidden.
type Identity struct {
	UID     string
	Created time.Time
	// Skew is how far the server's clock is ahead of this machine's, as in a virtual machine that has been asleep.
	Skew time.Duration
}

// BornAfter reports whether the cluster was created after a time on this machine's clock.
func (i Identity) BornAfter(t time.Time) bool { return i.Created.After(t.Add(i.Skew)) }

// Identify reads the cluster's identity. It tries once, and does not queue behind other requests.
func (c *Client) Identify(ctx context.Context) (identity Identity, err error) {
	c.renewCredentials()
	ctx, cancel := context.WithTimeoutCause(ctx, c.limits.Probe, fmt.Errorf("%w for %s", ErrDead, c.limits.Probe))
	defer cancel()
	readClock := func(headers http.Header) {
		if now, err := http.ParseTime(headers.Get("Date")); err == nil && time.Until(now).Abs() >= minSkew {
			identity.Skew = time.Until(now)
		}
	}
	var namespace metav1.PartialObjectMetadata
	err = c.try(ctx, Request{Path: IdentityPath, Headers: readClock}, decodeInto(&namespace))
	if StatusCode(err) == http.StatusForbidden {
		return Identity{}, nil
	}
	identity.UID, identity.Created = string(namespace.UID), namespace.CreationTimestamp.Time
	return identity, err
}

// ClusterUID returns the UID that Identify finds.
func (c *Client) ClusterUID(ctx context.Context) (string, error) {
	identity, err := c.Identify(ctx)
	return identity.UID, err
}

// AddressDigest identifies a cluster by its server and CA. It names neither, so it can be stored for a cluster whose
// data must not be.
func AddressDigest(config *rest.Config) string {
	return Digest("address", config.Host, string(config.CAData))
}

// UIDDigest is like AddressDigest, for the result of ClusterUID.
func UIDDigest(uid string) string { return Digest("uid", uid) }

// Digest returns a short hash of the parts.
func Digest(parts ...string) string {
	digest := sha256.Sum256(fmt.Appendf(nil, "%q", parts))
	return fmt.Sprintf("%x", digest[:8])
}

// ConfigDigest returns a digest of everything that a connection depends on, including the contents of credential files.
func ConfigDigest(config *rest.Config, namespace string) string {
	settings, _ := json.Marshal([]any{config.Host, config.TLSClientConfig, config.Username, config.Impersonate, config.ExecProvider})
	parts := append(credentialsOf(config), string(settings), namespace)
	for _, file := range []string{config.CAFile, config.CertFile, config.KeyFile} {
		content, _ := os.ReadFile(file)
		parts = append(parts, string(content))
	}
	return Digest(parts...)
}

func decodeInto(value any) func(io.Reader) error {
	return func(body io.Reader) error {
		return json.NewDecoder(io.LimitReader(body, MaxResponseSize)).Decode(value)
	}
}
