package watch

import (
	"context"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/collect/internal/catalog"
	"github.com/inquest/inquest/collect/internal/client"
	"github.com/inquest/inquest/collect/internal/locate"
	"github.com/inquest/inquest/internal/store/journal"
)

// member is a cluster that is being recorded.
type member struct {
	recorder *recorder
	follower *follower
	writing  sync.WaitGroup
	secrets  *kubeconfigSecrets

	name     string
	identity *link
	admitted time.Time
	// via is the candidate whose credentials are in use.
	via locate.Candidate
	// selection is the ID of the selection whose current context it was, if that is why it is recorded.
	selection string
	// isLasting is set once the cluster can no longer be dropped: it was created during the run, was named by the user,
	// or holds the kubeconfig Secret of a lasting member. isBorn is set if it was created during the run.
	isLasting, isBorn bool
	// isWhole is set for a workload cluster, to which the namespaces of its management cluster do not apply.
	isWhole bool
	// heldIn are the Secrets, in other members, that hold its kubeconfig.
	heldIn []bundle.Ref
	// removedSince is set while it does not answer, and no kubeconfig leads to it.
	removedSince time.Time
}

// newMember starts to record one cluster into a journal.
func (f *fleet) newMember(w *journal.Writer, c locate.Candidate, l *link) *member {
	// Kubernetes dates an object in whole seconds, by its own clock.
	began := f.began.Add(l.Skew).Truncate(time.Second)
	m := &member{
		recorder: &recorder{journal: w, redactor: f.redactor, queue: make(chan queued, maxQueued), began: began},
		secrets:  &kubeconfigSecrets{since: began, changed: f.lookSoon, held: map[bundle.Ref]heldKubeconfigs{}},
		name:     c.Name, identity: l, admitted: time.Now(), via: c, isBorn: l.BornAfter(f.began), isWhole: c.Secret.Name != "",
	}
	m.isLasting = m.isBorn || c.Standing == locate.Named
	m.recorder.untouched.Store(!m.isLasting)
	m.follower = &follower{
		options: locate.Part{IsWhole: m.isWhole}.Options(f.options), limits: f.limits, redactor: f.redactor, observer: m.recorder,
		resources: append(catalog.Standard(), helmSecrets, helmConfigMaps), allCustom: true, secretNames: true,
		onSecret: m.secrets.see, started: f.lookSoon,
	}
	m.writing.Go(m.recorder.write)
	m.follower.adopt(f.lifetime, l)
	return m
}

func (m *member) isAnswering() bool {
	s := m.follower.session
	return s != nil && s.trouble() == nil
}

func (m *member) isSettled() bool {
	if !m.isAnswering() {
		return true
	}
	select {
	case <-m.follower.session.settled:
		return true
	default:
		return false
	}
}

// prefers reports whether to switch to a candidate's credentials for the same cluster. Credentials that work are
// normally kept, because a test often makes a kubeconfig with few rights.
func (m *member) prefers(c locate.Candidate) bool {
	s := m.follower.session
	if s == nil || c.Origin == m.via.Origin {
		return true
	}
	if trouble := s.trouble(); trouble != nil {
		return c.Address != m.via.Address || client.StatusCode(trouble) == http.StatusUnauthorized
	}
	return m.via.Standing == locate.Stranger && s.secretsRefused.Load()
}

func (m *member) catchUp(ctx context.Context) {
	if !m.isAnswering() {
		return
	}
	s := m.follower.session
	defer client.OnPanic(s.reportPanic)
	m.recorder.catchUp(ctx, s)
	if !m.isLasting {
		// Whether it still answers decides whether it is kept.
		briefly(ctx, func(ctx context.Context) { _ = s.confirm(ctx) })
	}
}

// stop returns when all that was seen has been written.
func (m *member) stop() {
	m.follower.leave()
	close(m.recorder.queue)
	m.writing.Wait()
}

// maxKubeconfigSecrets bounds how many kubeconfig Secrets are tracked in one cluster.
const maxKubeconfigSecrets = 256

// kubeconfigSecrets holds the kubeconfigs in the Secrets that were created in one cluster during the run.
type kubeconfigSecrets struct {
	since   time.Time
	changed func()

	mu   sync.Mutex
	held map[bundle.Ref]heldKubeconfigs
}

type heldKubeconfigs struct {
	candidates []locate.Candidate
	refusal    error
}

// see notes the kubeconfigs in a Secret that was created during the run, or forgets them if it is deleted.
func (k *kubeconfigSecrets) see(secret *corev1.Secret, deleted bool) {
	if secret.CreationTimestamp.Time.Before(k.since) {
		return
	}
	var found heldKubeconfigs
	if !deleted {
		found.candidates, found.refusal = locate.InSecret(secret)
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	ref := bundle.Ref{Namespace: secret.Namespace, Name: secret.Name}
	delete(k.held, ref)
	if holdsAny := len(found.candidates) > 0 || found.refusal != nil; holdsAny && len(k.held) < maxKubeconfigSecrets {
		k.held[ref] = found
		k.changed()
	}
}

// each visits the Secrets in order of their names.
func (k *kubeconfigSecrets) each(visit func(bundle.Ref, heldKubeconfigs)) {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, ref := range slices.SortedFunc(maps.Keys(k.held), func(a, b bundle.Ref) int { return strings.Compare(a.String(), b.String()) }) {
		visit(ref, k.held[ref])
	}
}

func (k *kubeconfigSecrets) candidates() (candidates []locate.Candidate) {
	k.each(func(_ bundle.Ref, held heldKubeconfigs) { candidates = append(candidates, held.candidates...) })
	return candidates
}
