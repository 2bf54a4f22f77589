package serve

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"time"

	clientcmdv1 "k8s.io/client-go/tools/clientcmd/api/v1"
	"sigs.k8s.io/yaml"

	"github.com/inquest/inquest/internal/app/serve/api"
)

// Servers are the running API servers of a run, one for each cluster.
type Servers struct {
	// Kubeconfig is the file with their contexts and their token. Only the user can read it.
	Kubeconfig string

	folder  string
	running []*http.Server
}

var loopback = net.IPv4(127, 0, 0, 1)

// Start serves each cluster on a free port. The first is the current context.
func Start(clusters []Cluster) (*Servers, error) {
	folder, err := os.MkdirTemp("", "inquest-serve-")
	if err != nil {
		return nil, err
	}
	s := &Servers{folder: folder, Kubeconfig: filepath.Join(folder, "kubeconfig")}
	if err := s.start(clusters); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// start starts a server for each cluster, and writes a kubeconfig that has a context for each.
func (s *Servers) start(clusters []Cluster) error {
	const user = "inquest"
	certificate, err := newCertificate()
	if err != nil {
		return err
	}
	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate.Certificate[0]})
	token := rand.Text()
	config := clientcmdv1.Config{
		APIVersion: "v1", Kind: "Config", CurrentContext: clusters[0].Name,
		AuthInfos: []clientcmdv1.NamedAuthInfo{{Name: user, AuthInfo: clientcmdv1.AuthInfo{Token: token}}},
	}
	for _, cluster := range clusters {
		address, err := s.listen(api.New(cluster.Cluster, token), certificate)
		if err != nil {
			return err
		}
		server := clientcmdv1.Cluster{Server: "https://" + address, CertificateAuthorityData: authority}
		config.Clusters = append(config.Clusters, clientcmdv1.NamedCluster{Name: cluster.Name, Cluster: server})
		context := clientcmdv1.Context{Cluster: cluster.Name, AuthInfo: user, Namespace: cluster.OnlyNamespace()}
		config.Contexts = append(config.Contexts, clientcmdv1.NamedContext{Name: cluster.Name, Context: context})
	}
	text, err := yaml.Marshal(config)
	if err != nil {
		return err
	}
	return os.WriteFile(s.Kubeconfig, text, 0o600)
}

// listen serves TLS on a free port of the loopback address.
func (s *Servers) listen(handler http.Handler, certificate tls.Certificate) (address string, err error) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: loopback})
	if err != nil {
		return "", err
	}
	server := &http.Server{
		Handler: handler, TLSConfig: &tls.Config{Certificates: []tls.Certificate{certificate}}, ReadHeaderTimeout: time.Minute,
		// A client that exits in the middle of a handshake is not worth logging, and the terminal belongs to the user's command.
		ErrorLog: log.New(io.Discard, "", 0),
	}
	s.running = append(s.running, server)
	go func() { _ = server.ServeTLS(listener, "", "") }() // it ends with Close
	return listener.Addr().String(), nil
}

// newCertificate makes a self-signed certificate for loopback. Its key never leaves the process.
func newCertificate() (tls.Certificate, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return tls.Certificate{}, err
	}
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "inquest serve"}, IPAddresses: []net.IP{loopback},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().AddDate(1, 0, 0),
		KeyUsage: x509.KeyUsageDigitalSignature | x509.KeyUsageCertSign, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
		IsCA: true, BasicConstraintsValid: true,
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, &key.PublicKey, key)
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key}, err
}

// Environment returns the variables that point a client at the servers. kubectl caches discovery by port, so it is
// given a cache folder that Close removes.
func (s *Servers) Environment() []string {
	return []string{"KUBECONFIG=" + s.Kubeconfig, "KUBECACHEDIR=" + filepath.Join(s.folder, "cache")}
}

// Close stops the servers, and removes the kubeconfig.
func (s *Servers) Close() (err error) {
	for _, server := range s.running {
		err = errors.Join(err, server.Close())
	}
	return errors.Join(err, os.RemoveAll(s.folder))
}
