package client

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/pkg/apis/clientauthentication"
	clientauthv1 "k8s.io/client-go/pkg/apis/clientauthentication/v1"
	"k8s.io/client-go/rest"
)

// credentialsOf returns the secrets in a configuration, so that they can be scrubbed from what is read.
func credentialsOf(config *rest.Config) []string {
	secrets := []string{config.BearerToken, config.Password, string(config.KeyData)}
	if config.BearerTokenFile != "" {
		// If the file cannot be read, the requests will say so.
		token, _ := os.ReadFile(config.BearerTokenFile)
		secrets = append(secrets, strings.TrimSpace(string(token)))
	}
	return secrets
}

// usesPlugin reports whether a credential plugin has to be run. As in kubectl, other credentials come first.
func usesPlugin(config *rest.Config) bool {
	hasToken := config.BearerToken != "" || config.BearerTokenFile != ""
	hasCertificate := config.CertFile != "" || len(config.CertData) > 0
	hasCredentials := hasToken || hasCertificate || config.Username != ""
	return config.ExecProvider != nil && !hasCredentials
}

// runCredentialPlugin replaces the configuration's plugin by the credentials that it prints.
// It returns when they expire, or zero if the plugin does not say.
func runCredentialPlugin(ctx context.Context, config *rest.Config, timeout time.Duration) (expires time.Time, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("no answer in %s", timeout))
	defer cancel()
	status, err := askPlugin(ctx, config)
	if err != nil {
		return expires, fmt.Errorf("%w %s: %w", errPlugin, config.ExecProvider.Command, cmp.Or(context.Cause(ctx), err))
	}
	config.ExecProvider = nil
	config.BearerToken = status.Token
	config.CertData, config.KeyData = []byte(status.ClientCertificateData), []byte(status.ClientKeyData)
	if status.ExpirationTimestamp != nil {
		expires = status.ExpirationTimestamp.Time
	}
	return expires, nil
}

// askPlugin runs the kubeconfig's credential plugin, and returns the credentials that it prints.
func askPlugin(ctx context.Context, config *rest.Config) (*clientauthv1.ExecCredentialStatus, error) {
	request, err := pluginRequest(config)
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, config.ExecProvider.Command, config.ExecProvider.Args...)
	cmd.Env = append(os.Environ(), "KUBERNETES_EXEC_INFO="+string(request))
	for _, variable := range config.ExecProvider.Env {
		cmd.Env = append(cmd.Env, variable.Name+"="+variable.Value)
	}
	// Its stderr is dropped: it may hold credentials that nothing could recognise.
	var stdout bytes.Buffer
	cmd.Stdout = &stdout
	cancelWithChildren(cmd)
	cmd.WaitDelay = 200 * time.Millisecond
	if err := cmd.Run(); err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return nil, err
	}
	var answer clientauthv1.ExecCredential
	if json.Unmarshal(stdout.Bytes(), &answer) != nil || answer.Status == nil {
		return nil, errors.New("it printed no ExecCredential")
	}
	return answer.Status, nil
}

// pluginRequest builds the plugin's input, which has the same shape in v1 and v1beta1.
func pluginRequest(config *rest.Config) ([]byte, error) {
	request := clientauthv1.ExecCredential{TypeMeta: metav1.TypeMeta{APIVersion: config.ExecProvider.APIVersion, Kind: "ExecCredential"}}
	if config.ExecProvider.ProvideClusterInfo {
		cluster, err := rest.ConfigToExecCluster(config)
		if err != nil {
			return nil, err
		}
		request.Spec.Cluster = pluginCluster(cluster)
	}
	return json.Marshal(request)
}

func pluginCluster(cluster *clientauthentication.Cluster) *clientauthv1.Cluster {
	return &clientauthv1.Cluster{
		Server:                   cluster.Server,
		TLSServerName:            cluster.TLSServerName,
		InsecureSkipTLSVerify:    cluster.InsecureSkipTLSVerify,
		CertificateAuthorityData: cluster.CertificateAuthorityData,
		ProxyURL:                 cluster.ProxyURL,
		DisableCompression:       cluster.DisableCompression,
		Config:                   runtime.RawExtension{Object: cluster.Config},
	}
}
