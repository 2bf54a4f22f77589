// Package locate finds the clusters that may belong to a run: in flags, kubeconfigs, the test's processes and Secrets.
package locate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/collect/internal/client"
	"github.com/inquest/inquest/collect/internal/fetch"
)

// Standing is how strong the reason is to record a cluster. Its values are in rising order.
type Standing int

const (
	// Stranger is any cluster that is neither Current nor Named. It is recorded only if it was created during the run.
	Stranger Standing = iota
	// Current is the cluster that the run began with, or that a kubeconfig given by a flag leads to.
	// It is recorded while it stays the current context.
	Current
	// Named was asked for by name, and is always recorded.
	Named
)

// Candidate is one way to reach a cluster that may be the test's. Several may lead to the same cluster.
type Candidate struct {
	Name     string
	Standing Standing
	// Origin says where it was found, and stays the same when its credentials are renewed.
	Origin string
	// Kubeconfig has only its context. It is empty for a rest.Config, and for the service account of the pod that inquest runs in.
	Kubeconfig []byte
	// Digest changes with anything that a connection depends on. Address is the digest of the server, and Authority that of its CA, if any.
	Digest, Address, Authority string
	HasPlugin                  bool
	// FromProcess is set if only the test's own processes name its file.
	FromProcess bool
	// Secret is the Secret that the kubeconfig was found in, if any.
	Secret bundle.Ref
}

// Options returns the options that lead to the candidate.
func (c Candidate) Options(base fetch.Options) fetch.Options {
	base.Access = fetch.Access{Kubeconfig: c.Kubeconfig}
	return base
}

// identified fills in the digests.
func (c Candidate) identified(base fetch.Options) (Candidate, error) {
	config, namespace, err := fetch.LoadConfig(c.Options(base))
	if err != nil {
		return c, err
	}
	c.Digest, c.Address, c.HasPlugin = client.ConfigDigest(config, namespace), client.AddressDigest(config), config.ExecProvider != nil
	if authority := strings.TrimSpace(string(config.CAData)); authority != "" {
		c.Authority = client.Digest(authority)
	}
	return c, nil
}

// onlyContext returns a copy of a kubeconfig with only the named context, its cluster and its user.
func onlyContext(config *clientcmdapi.Config, name string) (*clientcmdapi.Config, error) {
	context := config.Contexts[name]
	if context == nil {
		return nil, fmt.Errorf("kubeconfig: context %q does not exist", name)
	}
	only := clientcmdapi.NewConfig()
	only.CurrentContext, only.Contexts[name] = name, context
	if cluster := config.Clusters[context.Cluster]; cluster != nil {
		only.Clusters[context.Cluster] = cluster
	}
	if user := config.AuthInfos[context.AuthInfo]; user != nil {
		only.AuthInfos[context.AuthInfo] = user
	}
	return only, nil
}

// candidateOf makes a candidate from a kubeconfig that onlyContext returned.
func candidateOf(only *clientcmdapi.Config, origin string) (Candidate, error) {
	text, err := clientcmd.Write(*only)
	if err != nil {
		return Candidate{}, fmt.Errorf("kubeconfig: %w", err)
	}
	return Candidate{Name: clusterName(only.CurrentContext), Origin: origin, Kubeconfig: text}.identified(fetch.Options{})
}

const unnamed = "default"

// clusterName shortens the "tenant-admin@tenant" of kubeadm and Cluster API to "tenant".
func clusterName(context string) string {
	return cmp.Or(context[strings.LastIndexByte(context, '@')+1:], unnamed)
}

// IsGeneric reports whether a name is one that tools give to any cluster.
func IsGeneric(name string) bool {
	return slices.Contains([]string{unnamed, "kubernetes", "cluster", "cluster.local", "local", "admin", "my-vcluster"}, name)
}

// UniqueName returns name, or else name-2 and so on, and marks it as taken.
func UniqueName(name string, taken map[string]bool) string {
	unique := name
	for n := 2; taken[unique]; n++ {
		unique = fmt.Sprintf("%s-%d", name, n)
	}
	taken[unique] = true
	return unique
}
