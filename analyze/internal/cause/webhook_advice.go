package cause

import (
	"strings"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/wording"
)

// webhookAdvice returns the next step for a failed call to a webhook, or "" if its server is simply not up.
func webhookAdvice(ix *cluster.Index, ref bundle.Ref, err string) string {
	service := ix.Living(ix.Resolve(ref))
	switch {
	case strings.Contains(err, "x509: certificate is valid for"), strings.Contains(err, "x509: certificate is not valid for any names"):
		return "issue the webhook's serving certificate for the host name in the error"
	case strings.Contains(err, "x509: certificate has expired"):
		return "renew the webhook's serving certificate, and restart its server"
	case wording.Untrusted.In(err):
		return checkCABundle
	case strings.Contains(err, "connection refused") && service != nil && service.Service() != nil && ix.IsServed(service):
		return "check that the server listens on the Service's targetPort, and that its pod is not Ready before it does"
	}
	return ""
}
