package client

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
)

// VersionPath is where the API server states its version.
const VersionPath = "/version"

// ClusterUID returns the UID of the kube-system namespace, or "" if reading it is forbidden. It tries once, and does
// not wait behind other requests.
func (c *Client) ClusterUID(ctx context.Context) (string, error) {
	c.renewCredentials()
	ctx, cancel := context.WithTimeoutCause(ctx, c.limits.Probe, fmt.Errorf("%w for %s", ErrDead, c.limits.Probe))
	defer cancel()
	var namespace metav1.PartialObjectMetadata
	err := c.try(ctx, Request{Path: "/api/v1/namespaces/" + metav1.NamespaceSystem}, decodeInto(&namespace))
	if StatusCode(err) == http.StatusForbidden {
		return "", nil
	}
	return string(namespace.UID), err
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

// ConfigDigest changes when anything does that a connection depends on, the files of credentials included.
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
