package locate

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/inquest/inquest/collect/internal/client"
)

// maxKubeconfigSize is far above that of a kubeconfig with hundreds of clusters.
const maxKubeconfigSize = 16 << 20

// kubeconfig is one file, or the files of a KUBECONFIG list, as it was last read.
type kubeconfig struct {
	files []string
	// given is the file or the pattern of --kubeconfig, if that names it.
	given string

	stamp    string
	modified time.Time
	config   *clientcmdapi.Config
	err      error
	// servers holds a digest of the server of each context that has one.
	servers map[string]string
	// loaded caches the contexts that have been asked for since the last read.
	loaded map[string]loadedContext
	// offered holds the names of the contexts that have been candidates. Each stays one while it exists.
	offered map[string]bool
}

type loadedContext struct {
	Candidate
	err error
	// files are the certificates and keys that it names.
	files []string
	stamp string
}

func newKubeconfig(files []string, given string) *kubeconfig {
	return &kubeconfig{files: files, given: given, config: clientcmdapi.NewConfig(), offered: map[string]bool{}}
}

func (k *kubeconfig) isFlag() bool { return k.given != "" }

func (k *kubeconfig) id() string { return strings.Join(k.files, string(os.PathListSeparator)) }

// refresh reads the files again if they, or the credentials that they name, have changed.
func (k *kubeconfig) refresh() {
	if stamp := stampOf(k.files); stamp != k.stamp {
		k.stamp = stamp
		k.read()
	}
	maps.DeleteFunc(k.loaded, func(_ string, c loadedContext) bool { return stampOf(c.files) != c.stamp })
}

// read loads the kubeconfig's files again, and forgets the contexts that were loaded before.
func (k *kubeconfig) read() {
	k.modified, k.loaded = time.Time{}, map[string]loadedContext{}
	rules := clientcmd.ClientConfigLoadingRules{}
	for _, file := range k.files {
		// Skip a pipe, such as <(kind get kubeconfig): reading it would leave nothing for the test to read.
		if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() && info.Size() <= maxKubeconfigSize {
			rules.Precedence = append(rules.Precedence, file)
			k.modified = slices.MaxFunc([]time.Time{k.modified, info.ModTime()}, time.Time.Compare)
		}
	}
	if k.isFlag() { // the file then has to exist, and may be a pipe
		rules.ExplicitPath = k.files[0]
	}
	if k.config, k.err = rules.Load(); k.err != nil {
		k.config, k.err = clientcmdapi.NewConfig(), fmt.Errorf("kubeconfig: %w", k.err)
	}
	k.servers = serversOf(k.config)
}

func stampOf(files []string) string {
	var stamp []byte
	for _, file := range files {
		if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() {
			stamp = fmt.Append(stamp, info.Size(), info.ModTime().UnixNano())
		}
		stamp = append(stamp, ';')
	}
	return string(stamp)
}

func filesNamedBy(config *clientcmdapi.Config) (files []string) {
	for _, cluster := range config.Clusters {
		files = append(files, cluster.CertificateAuthority)
	}
	for _, user := range config.AuthInfos {
		files = append(files, user.ClientCertificate, user.ClientKey, user.TokenFile)
	}
	return slices.DeleteFunc(files, func(file string) bool { return file == "" })
}

// candidate returns the cluster that a context leads to. The result is cached until the files are read again.
func (k *kubeconfig) candidate(context string) (Candidate, error) {
	if k.err != nil {
		return Candidate{}, k.err
	}
	loaded, isLoaded := k.loaded[context]
	if !isLoaded {
		var only *clientcmdapi.Config
		if only, loaded.err = onlyContext(k.config, context); loaded.err == nil {
			loaded.files = filesNamedBy(only)
			loaded.stamp = stampOf(loaded.files)
			loaded.Candidate, loaded.err = candidateOf(only, k.id()+"#"+context)
		}
		k.loaded[context] = loaded
	}
	return loaded.Candidate, loaded.err
}

func serversOf(config *clientcmdapi.Config) map[string]string {
	servers := map[string]string{}
	for name, context := range config.Contexts {
		if cluster := config.Clusters[context.Cluster]; cluster != nil && cluster.Server != "" {
			servers[name] = client.Digest(cluster.Server, string(cluster.CertificateAuthorityData))
		}
	}
	return servers
}
