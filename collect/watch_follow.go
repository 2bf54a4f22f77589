package collect

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/secret/redact"
)

const (
	// configInterval is how often the kubeconfig is read.
	configInterval = 500 * time.Millisecond
	// pluginInterval is the least time between two runs of a credential plugin for one configuration.
	pluginInterval = 5 * time.Second
)

// observer is told what a follower sees. It is called from many goroutines, and gets unredacted objects.
type observer interface {
	// begin starts a cluster. What was told before is of another one.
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
	options   Options
	limits    limits
	redactor  *redact.Redactor
	resources []resource
	observer  observer
	// allCustom adds every kind of custom resource to resources.
	allCustom bool
	// awaited adds the kinds that a wait names, and onResolved hears what the cluster means by each name.
	awaited    Awaited
	onResolved func(name string, resources []resource, err error)
	// oneWay keeps the follower on its cluster until the next one answers, and from ever going back.
	oneWay bool
	// started is called when the first lists are in or have failed, and may be called again.
	started func()

	session *session
	// tried is the digest of the configuration that was last dialled, at triedAt.
	tried   string
	triedAt time.Time
	// named holds every address that the kubeconfig has named; left, the marks of the clusters left behind.
	named, left []string
	// astray is set while the kubeconfig names a new address at which nothing has answered.
	astray bool
}

// run follows until ctx ends. The session outlives it: call leave.
func (f *follower) run(ctx context.Context) {
	for f.check(ctx); sleep(ctx, configInterval); {
		f.check(ctx)
	}
}

func (f *follower) check(ctx context.Context) {
	defer onPanic(func(err error) {
		if f.session != nil {
			f.session.reportPanic(err)
		}
		f.fail(err)
	})
	config, namespace, err := f.options.loadConfig()
	if err != nil {
		f.fail(err)
		return
	}
	address := addressMark(config)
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
	digest := configDigest(config, namespace)
	working := f.session != nil && !moved && f.session.trouble() == nil
	if digest == f.tried && (working || config.ExecProvider != nil && time.Since(f.triedAt) < pluginInterval) {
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
		f.session.relink(l)
	case slices.Contains(f.left, uidMark(l.uid)):
		f.left = append(f.left, l.address)
	default:
		if f.oneWay {
			f.leaveBehind(l.address)
		}
		f.leave()
		f.session = startSession(context.WithoutCancel(ctx), f, l)
	}
}

// leaveBehind bars the present cluster, and every address named so far but the next one.
func (f *follower) leaveBehind(next string) {
	f.left = append(f.left, slices.DeleteFunc(f.named, func(address string) bool { return address == next })...)
	f.named = []string{next}
	if f.session != nil && f.session.link().uid != "" {
		f.left = append(f.left, uidMark(f.session.link().uid))
	}
}

// leave ends the session, after which the observer hears no more of it.
func (f *follower) leave() {
	if f.session != nil {
		f.session.stop()
		f.session = nil
	}
}

// link is a way to one cluster.
type link struct {
	client        *client
	homeNamespace string
	// address is the mark of the server. uid is that of kube-system, or empty if it may not be read.
	address, uid string
}

func (l *link) sameCluster(other *link) bool {
	if l.uid != "" && other.uid != "" {
		return l.uid == other.uid
	}
	return l.address == other.address
}

func (f *follower) dial(ctx context.Context, config *rest.Config, namespace string) (*link, error) {
	client, err := newClient(ctx, config, f.limits, f.redactor)
	if err != nil {
		return nil, err
	}
	l := &link{client: client, homeNamespace: namespace, address: addressMark(config)}
	l.uid, err = l.client.clusterUID(ctx)
	return l, err
}

// clusterUID asks once, and past the queue of other requests. A refusal is an answer, and gives no UID.
func (c *client) clusterUID(ctx context.Context) (string, error) {
	c.renewCredentials()
	ctx, cancel := context.WithTimeoutCause(ctx, c.limits.probe, fmt.Errorf("%w for %s", errDead, c.limits.probe))
	defer cancel()
	var namespace metav1.PartialObjectMetadata
	err := c.try(ctx, request{path: "/api/v1/namespaces/" + metav1.NamespaceSystem}, decodeInto(&namespace))
	if statusCode(err) == http.StatusForbidden {
		return "", nil
	}
	return string(namespace.UID), err
}

// addressMark and uidMark recognise a cluster without naming it, so they can be kept when its data is not.
func addressMark(config *rest.Config) string {
	return mark("address", config.Host, string(config.CAData))
}

func uidMark(uid string) string { return mark("uid", uid) }

func mark(parts ...string) string {
	digest := sha256.Sum256(fmt.Appendf(nil, "%q", parts))
	return fmt.Sprintf("%x", digest[:8])
}

// configDigest changes when anything does that a connection depends on, the files of credentials included.
func configDigest(config *rest.Config, namespace string) string {
	settings, _ := json.Marshal([]any{config.Host, config.TLSClientConfig, config.Username, config.Impersonate, config.ExecProvider})
	parts := append(credentialsOf(config), string(settings), namespace)
	for _, file := range []string{config.CAFile, config.CertFile, config.KeyFile} {
		content, _ := os.ReadFile(file)
		parts = append(parts, string(content))
	}
	return mark(parts...)
}
