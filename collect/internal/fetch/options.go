package fetch

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/collect/internal/catalog"
	"github.com/inquest/inquest/collect/internal/client"
	"github.com/inquest/inquest/collect/internal/scrub"
	"github.com/inquest/inquest/internal/kube"
	"github.com/inquest/inquest/internal/secret/redact"
)

// Options says which cluster to read, and how much of it. The zero value reads all of kubectl's cluster.
type Options struct {
	// Kubeconfig and Context are as kubectl's flags.
	Kubeconfig, Context string
	// MoreKubeconfigs and MoreContexts are the further values of those flags, where they are repeated.
	MoreKubeconfigs, MoreContexts []string
	// Config, if set, is used instead of any kubeconfig or context.
	Config *rest.Config
	// Access, which package locate sets, narrows all of these to one cluster.
	Access Access
	// Namespaces narrows what is read. If it is empty, all are.
	Namespaces []string
	// Kinds are further kinds to list, named as for kubectl get. Only allow-listed fields are kept, as for the custom
	// resources that Snapshot and Record list by default.
	Kinds []string
	// Redact holds further regular expressions whose matches are scrubbed.
	Redact []string
	// KeepSpecs also keeps custom resources' specs and whole statuses, the data of ConfigMaps and env values, all scrubbed.
	KeepSpecs bool
	// Suspects returns the objects whose logs are fetched first, followed by the other logs of their namespaces. If it
	// is set, it is called once the objects are written, unless there are too few logs for order to matter.
	Suspects func() []bundle.Ref
	// Health holds the user's health rules. The fields that a rule reads are kept for objects of its kind.
	Health []bundle.HealthRule
	// Test, if set, goes into a snapshot, which then also takes the logs of Ready pods.
	Test *TestRun
}

// Access says how to reach one cluster of a run. It holds credentials, and must never be written to a file.
type Access struct {
	// Kubeconfig is the text of a kubeconfig with one context. If it is empty, the other options lead to the cluster.
	Kubeconfig []byte
	// UID, if set, identifies the cluster. If another cluster answers at the same address, it is not read.
	UID string
	// Left holds the digests of clusters that are not the test's, and must not be read.
	Left []string
	// Problem, if set, says why the cluster cannot be reached.
	Problem string
}

var kindName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9.-]*$`)

// Validate returns the error that Snapshot would, so that a mistake can be reported before a bundle is made.
func (o Options) Validate() error {
	_, err := NewRedactor(o)
	return err
}

// NewRedactor checks the options, and returns a redactor with their patterns.
func NewRedactor(o Options) (*redact.Redactor, error) {
	for _, namespace := range o.Namespaces {
		if len(validation.IsDNS1123Label(namespace)) > 0 {
			return nil, fmt.Errorf("%q is not the name of a namespace", namespace)
		}
	}
	for _, kind := range o.Kinds {
		if !kindName.MatchString(kind) {
			return nil, fmt.Errorf("%q is not the name of a kind", kind)
		}
	}
	redactor, err := redact.WithPatterns(o.Redact)
	if err != nil {
		return nil, err
	}
	if o.KeepSpecs {
		redactor.KeepSpecs()
	}
	redactor.Learn(scrub.DigestKey())
	return redactor, nil
}

// ErrNoCluster says that no kubeconfig has a current context.
var ErrNoCluster = errors.New("no cluster is configured: set KUBECONFIG or pass --kubeconfig")

// LoadConfig finds the cluster as kubectl does, and returns the namespace of its context.
func LoadConfig(o Options) (config *rest.Config, namespace string, err error) {
	switch {
	case o.Access.Problem != "":
		return nil, "", errors.New(o.Access.Problem)
	case len(o.Access.Kubeconfig) > 0:
		loader, err := clientcmd.NewClientConfigFromBytes(o.Access.Kubeconfig)
		if err != nil {
			return nil, "", fmt.Errorf("kubeconfig: %w", err)
		}
		return configFrom(loader)
	case o.Config != nil:
		return rest.CopyConfig(o.Config), metav1.NamespaceDefault, nil
	}
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = o.Kubeconfig
	// The defaults would move old files about in the user's home, and warn on stderr.
	rules.MigrationRules, rules.WarnIfAllMissing = nil, false
	return configFrom(clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &clientcmd.ConfigOverrides{CurrentContext: o.Context}))
}

func configFrom(loader clientcmd.ClientConfig) (config *rest.Config, namespace string, err error) {
	config, err = loader.ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, "", ErrNoCluster
	}
	if err != nil {
		return nil, "", fmt.Errorf("kubeconfig: %w", err)
	}
	namespace, _, err = loader.Namespace()
	if err != nil {
		return nil, "", fmt.Errorf("kubeconfig: %w", err)
	}
	// client-go's own provider would refresh the token, and write the new one into the kubeconfig.
	if provider := config.AuthProvider; provider != nil && provider.Name == "oidc" {
		config.AuthProvider, config.BearerToken = nil, provider.Config["id-token"]
	}
	return config, namespace, nil
}

// Target returns a digest of how the options name a cluster, for store.Journal.
func (o Options) Target() string {
	if o.Config != nil {
		return client.AddressDigest(o.Config)
	}
	files := filepath.SplitList(os.Getenv("KUBECONFIG"))
	if o.Kubeconfig != "" {
		files = o.Kubeconfigs()
	}
	for i, file := range files {
		files[i], _ = filepath.Abs(file)
	}
	return client.Digest(slices.Concat(files, []string{o.Context}, o.MoreContexts)...)
}

// Kubeconfigs returns every file or pattern that was given.
func (o Options) Kubeconfigs() []string { return given(o.Kubeconfig, o.MoreKubeconfigs) }

// Contexts returns every context that was given.
func (o Options) Contexts() []string { return given(o.Context, o.MoreContexts) }

func given(first string, more []string) []string {
	return slices.DeleteFunc(append([]string{first}, more...), func(value string) bool { return value == "" })
}

// ReadinessCheck returns the check of a wait that names no condition.
func (o Options) ReadinessCheck() kube.Check {
	check := kube.Readiness{IsBuiltIn: catalog.IsBuiltIn}
	for _, rule := range o.Health {
		check.Rules = append(check.Rules, kube.HealthRule(rule))
	}
	return check
}

// TestRun is what is known of the test that a snapshot follows. Its texts are scrubbed before they are written.
type TestRun struct {
	// Began is zero if it is not known.
	Began time.Time
	// Tests are the cases of its reports. Output is what it printed, with a time at the start of each line.
	Tests  []*bundle.Test
	Output string
	// Secrets are further literals to mask, such as those of releases that the test has removed.
	Secrets []string
	// Gaps says which of its reports or its output could not be read.
	Gaps []bundle.Read
}
