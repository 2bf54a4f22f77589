package locate

import (
	"bytes"
	"cmp"
	"errors"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// maxKubeconfigInSecret is many times the size of a kubeconfig with its certificates.
const maxKubeconfigInSecret = 256 << 10

var (
	errRunsPlugin = errors.New("it would run a credential plugin")
	errNamesFile  = errors.New("it names a local file")
	// componentKeys are the keys under which Kamaji stores the kubeconfigs of control plane components. They are
	// skipped, as their rights may be too narrow.
	componentKeys = []string{"controller-manager.conf", "scheduler.conf", "kubelet.conf"}
)

// InSecret returns the kubeconfigs that a Secret holds under any key, such as Cluster API's "value", Kamaji's
// "admin.conf" and vcluster's "config". It leaves out any that runs a plugin or names a local file, so that writing a
// Secret gives nobody access to the host that inquest runs on. refusal then says why.
func InSecret(secret *corev1.Secret) (candidates []Candidate, refusal error) {
	for _, key := range slices.Sorted(maps.Keys(secret.Data)) {
		only := parseKubeconfig(secret.Data[key])
		if only == nil || slices.Contains(componentKeys, key) {
			continue
		}
		// This comes first, because client-go opens the files of a kubeconfig to validate it.
		if err := checkSelfContained(only); err != nil {
			refusal = err
			continue
		}
		if c, err := candidateOf(only, string(secret.UID)+"#"+key); err == nil {
			c.Name, c.Secret = kube.ClusterOfSecret(secret.Name, secret.Labels), bundle.Ref{Kind: kinds.Secret.Name, Namespace: secret.Namespace, Name: secret.Name}
			candidates = append(candidates, c)
		}
	}
	return candidates, refusal
}

// parseKubeconfig returns the current context of a kubeconfig, or its first. It is nil for any other text.
func parseKubeconfig(text []byte) *clientcmdapi.Config {
	if len(text) > maxKubeconfigInSecret || !bytes.Contains(text, []byte("contexts")) || !bytes.Contains(text, []byte("server")) {
		return nil
	}
	config, err := clientcmd.Load(text)
	if err != nil || len(config.Contexts) == 0 {
		return nil
	}
	only, _ := onlyContext(config, cmp.Or(config.CurrentContext, slices.Min(slices.Collect(maps.Keys(config.Contexts)))))
	return only
}

func checkSelfContained(config *clientcmdapi.Config) error {
	for _, user := range config.AuthInfos {
		if user.Exec != nil || user.AuthProvider != nil {
			return errRunsPlugin
		}
	}
	if len(filesNamedBy(config)) > 0 {
		return errNamesFile
	}
	return nil
}
