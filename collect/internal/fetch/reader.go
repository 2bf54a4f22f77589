// Package fetch has the reads that a snapshot and a watcher share: lists, logs, usage and Secrets.
package fetch

import (
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/collect/internal/catalog"
	"github.com/inquest/inquest/collect/internal/client"
	"github.com/inquest/inquest/internal/secret/redact"
)

// Reader reads lists, logs, usage and Secrets from one cluster, and writes nothing.
type Reader struct {
	Options   Options
	Limits    client.Limits
	Redactor  *redact.Redactor
	Client    *client.Client
	Discovery catalog.Discovery
	// HomeNamespace is the namespace of the kubeconfig's context.
	HomeNamespace string
	// ReportPanic, if set, is called with a failed read for each task that panics.
	ReportPanic func(...bundle.Read)

	kubelets kubelets
}

// ObjectKey names an object among those of its kind.
type ObjectKey struct{ Namespace, Name string }
