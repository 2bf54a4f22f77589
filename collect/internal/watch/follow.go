// Package watch follows a cluster as it changes: into a journal with Record, or in memory with a Mirror.
package watch

import (
	"context"
	"errors"
	"slices"
	"time"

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
	// reachable says why there is no cluster to watch, or with nil that it answers again.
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
	// secretNames has the observer told of Secrets, without their values.
	secretNames bool
	// awaited adds the kinds that a wait names, and onResolved hears what the cluster means by each name.
	awaited    Awaited
	onResolved func(name string, resources []catalog.Resource, err error)
	// oneWay makes the follower stay on its cluster until the next one answers, and never return to an earlier one.
	oneWay bool
	// started is called when the first lists are in or have failed, and may be called again.
	started func()

	session *session
	// tried is the digest of the configuration that was last dialled, at triedAt.
	tried   string
	triedAt time.Time
	// named holds every address that the kubeconfig has named; left, the digests of the clusters left behind.
	named, left []string
	// astray is set while the kubeconfig names a new address at which nothing has answered yet.
	astray bool
}

// run follows until ctx ends. The session outlives it: call leave.
func (f *follower) run(ctx context.Context) {
	for f.check(ctx); client.Sleep(ctx, configInterval); {
		f.check(ctx)
	}
}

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
	address := client.AddressDigest(config)
	f.astray = false
	if slices.Contains(f.left, address) {
		return
	}
	if !slices.Contains(f.named, address) {
		f.named = append(f.named, address)
	}
	moved := f.session != nil && f.session.link().address != address
	if moved && !f.oneWay {
		f.observer.reachable(errors.New("the kubeconfig now names another cluster"))
		f.leave()
	}
	f.astray = moved
	if !f.due(config, namespace, moved) {
		return
	}
	l, err := f.dial(ctx, config, namespace)
	if err != nil {
		f.fail(err)
		return
	}
	f.astray = false
	f.adopt(ctx, l)
}

// due reports whether to dial: the configuration has changed, or what it led to does not work.
func (f *follower) due(config *rest.Config, namespace string, moved bool) bool {
	digest := client.ConfigDigest(config, namespace)
	working := f.session != nil && !moved && f.session.trouble() == nil
	pluginJustRan := config.ExecProvider != nil && time.Since(f.triedAt) < client.PluginInterval
	if digest == f.tried && (working || pluginJustRan) {
		return false
	}
	f.tried, f.triedAt = digest, time.Now()
	return true
}

// fail is silent while there is a session, which finds out for itself whether its cluster still answers.
func (f *follower) fail(err error) {
	if f.session == nil {
		f.observer.reachable(err)
		f.started()
	}
}

func (f *follower) adopt(ctx context.Context, l *link) {
	switch {
	case f.session != nil && f.session.link().sameCluster(l):
		f.session.reconnect(l)
	case slices.Contains(f.left, client.UIDDigest(l.uid)):
		f.left = append(f.left, l.address)
	default:
		if f.oneWay {
			f.leaveBehind(l.address)
		}
		f.leave()
		f.session = startSession(context.WithoutCancel(ctx), f, l)
	}
}

// leaveBehind rules out a return to the present cluster, or to any address named so far except next.
func (f *follower) leaveBehind(next string) {
	f.left = append(f.left, slices.DeleteFunc(f.named, func(address string) bool { return address == next })...)
	f.named = []string{next}
	if f.session != nil && f.session.link().uid != "" {
		f.left = append(f.left, client.UIDDigest(f.session.link().uid))
	}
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
	// address is the digest of the server. uid is that of kube-system, or empty if it may not be read.
	address, uid string
}

func (l *link) sameCluster(other *link) bool {
	if l.uid != "" && other.uid != "" {
		return l.uid == other.uid
	}
	return l.address == other.address
}

func (f *follower) dial(ctx context.Context, config *rest.Config, namespace string) (*link, error) {
	c, err := client.New(ctx, config, f.limits, f.redactor)
	if err != nil {
		return nil, err
	}
	l := &link{client: c, homeNamespace: namespace, address: client.AddressDigest(config)}
	l.uid, err = l.client.ClusterUID(ctx)
	return l, err
}
