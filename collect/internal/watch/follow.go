// Package watch follows a cluster as it changes: into a journal with Record, or in memory with a Mirror.
package watch

import (
	"context"
	"errors"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/collect/internal/catalog"
	"github.com/inquest/inquest/collect/internal/client"
	"github.com/inquest/inquest/collect/internal/fetch"
	"github.com/inquest/inquest/internal/secret/redact"
)

const (
	// configInterval is how often the kubeconfig is read.
	configInterval = 500 * time.Millisecond
)

// observer receives what a follower sees. It is called from many goroutines, and gets unredacted objects.
type observer interface {
	// begin announces a new cluster. Everything received before it belongs to another one.
	begin(s *session)
	// reachable is called with the reason why there is no cluster to watch, or with nil when the cluster answers again.
	reachable(err error)
	// status gives the present state of the feed with that key.
	status(feed string, reads []bundle.Read)
	// see hands over an object that is new, changed or deleted.
	see(c change)
}

// follower keeps a session open on whichever cluster the kubeconfig names.
type follower struct {
	options   fetch.Options
	limits    client.Limits
	redactor  *redact.Redactor
	resources []catalog.Resource
	observer  observer
	// allCustom adds every kind of custom resource to resources.
	allCustom bool
	// secretNames passes Secrets on to the observer, without their values.
	secretNames bool
	// awaited adds the kinds that a wait names. onResolved is called with the resources that each name stands for.
	awaited    Awaited
	onResolved func(name string, resources []catalog.Resource, err error)
	// onSecret, if set, is called with each version of each Secret, values included.
	onSecret func(secret *corev1.Secret, deleted bool)
	// started is called when the first lists are in or have failed, and may be called again.
	started func()

	session *session
	// tried is the digest of the configuration that was last dialled, at triedAt.
	tried   string
	triedAt time.Time
}

// run follows until ctx ends. The session outlives it: call leave.
func (f *follower) run(ctx context.Context) {
	for f.check(ctx); client.Sleep(ctx, configInterval); {
		f.check(ctx)
	}
}

// check reads the kubeconfig again. It leaves the cluster if the kubeconfig now names another, and connects if an
// attempt is due.
func (f *follower) check(ctx context.Context) {
	defer client.OnPanic(func(err error) {
		if f.session != nil {
			f.session.reportPanic(err)
		}
		f.fail(err)
	})
	config, namespace, err := fetch.LoadConfig(f.options)
	if err != nil {
		f.fail(err)
		return
	}
	moved := f.session != nil && f.session.link().address != client.AddressDigest(config)
	if moved {
		f.observer.reachable(errors.New("the kubeconfig now names another cluster"))
		f.leave()
	}
	if !f.due(config, namespace) {
		return
	}
	l, err := dial(ctx, config, namespace, f.limits, f.redactor)
	if err != nil {
		f.fail(err)
		return
	}
	f.adopt(ctx, l)
}

// due reports whether to dial: the configuration has changed, or what it led to does not work.
func (f *follower) due(config *rest.Config, namespace string) bool {
	digest := client.ConfigDigest(config, namespace)
	working := f.session != nil && f.session.trouble() == nil
	pluginJustRan := config.ExecProvider != nil && time.Since(f.triedAt) < client.PluginInterval
	if digest == f.tried && (working || pluginJustRan) {
		return false
	}
	f.tried, f.triedAt = digest, time.Now()
	return true
}

// fail reports that no cluster can be reached. It does nothing while there is a session, which checks for itself
// whether its cluster still answers.
func (f *follower) fail(err error) {
	if f.session == nil {
		f.observer.reachable(err)
		f.started()
	}
}

func (f *follower) adopt(ctx context.Context, l *link) {
	if f.session != nil && f.session.link().sameCluster(l) {
		f.session.reconnect(l)
		return
	}
	f.leave()
	f.session = startSession(context.WithoutCancel(ctx), f, l)
}

// leave ends the session. The observer gets no more calls from it.
func (f *follower) leave() {
	if f.session != nil {
		f.session.stop()
		f.session = nil
	}
}

// link is a client for one cluster, and what identifies that cluster.
type link struct {
	client        *client.Client
	homeNamespace string
	// address is the digest of the server.
	address string
	client.Identity
}

func (l *link) sameCluster(other *link) bool {
	if l.UID != "" && other.UID != "" {
		return l.UID == other.UID
	}
	return l.address == other.address
}

func dial(ctx context.Context, config *rest.Config, namespace string, limits client.Limits, redactor *redact.Redactor) (*link, error) {
	c, err := client.New(ctx, config, limits, redactor)
	if err != nil {
		return nil, err
	}
	l := &link{client: c, homeNamespace: namespace, address: client.AddressDigest(config)}
	l.Identity, err = c.Identify(ctx)
	return l, err
}
