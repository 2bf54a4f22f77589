package collect

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/secret/redact"
	"github.com/inquest/inquest/internal/store/codec"
)

// mirroredKinds are what a Mirror holds unasked.
var mirroredKinds = slices.DeleteFunc(kinds.Listed(), func(kind *kinds.Kind) bool { return !isMirrored(kind) })

func isMirrored(kind *kinds.Kind) bool {
	return kind.Is(kinds.Release) || kind.Is(kinds.Workload) || kind == kinds.Node || kind == kinds.Event
}

var errNotListed = errors.New("not listed yet")

// Mirror is a redacted copy, in memory, of a cluster's releases, pods, workloads, nodes, events
// and Options.Kinds, kept current by one watch for each. It is safe for concurrent use.
type Mirror struct {
	changed chan struct{}
	state   mirrorState
}

// NewMirror starts to mirror the cluster, and keeps trying until ctx ends, also while there is no
// kubeconfig, no API server or no CRD. It returns an error only for invalid options.
func NewMirror(ctx context.Context, options Options) (*Mirror, error) {
	return NewMirrorWith(ctx, options, Awaited{})
}

// NewMirrorWith is NewMirror for a caller that waits for objects. See Look.
func NewMirrorWith(ctx context.Context, options Options, awaited Awaited) (*Mirror, error) {
	redactor, err := options.newRedactor()
	if err != nil {
		return nil, err
	}
	if err := (Options{Kinds: awaited.Kinds}).Validate(); err != nil {
		return nil, err
	}
	m := &Mirror{changed: make(chan struct{}, 1)}
	m.state = mirrorState{redactor: redactor, changed: m.changed, unreachable: errNotListed, awaited: awaited}
	// Helm's storage is watched only to learn the secrets that messages may quote.
	f := &follower{
		options: options, limits: defaultLimits, redactor: redactor, resources: append(resourcesOf(mirroredKinds), helmSecrets),
		observer: &m.state, started: func() {}, awaited: awaited, onResolved: m.state.resolved,
	}
	go func() {
		f.run(ctx)
		f.leave()
	}()
	return m, nil
}

// Changed receives when Evidence may have changed since the last receive.
func (m *Mirror) Changed() <-chan struct{} { return m.changed }

// Evidence returns the cluster as it is now. A kind's Read is OK only while that kind is in sync;
// otherwise its objects are the last that were seen. Objects are shared between calls: do not modify them.
func (m *Mirror) Evidence() *bundle.Evidence { return m.Look().Evidence }

// Look returns Evidence, and the part of it that each awaited name stands for.
func (m *Mirror) Look() View {
	m.state.mu.Lock()
	defer m.state.mu.Unlock()
	return m.state.view()
}

// mirrorState is the Mirror's observer.
type mirrorState struct {
	redactor *redact.Redactor
	changed  chan struct{}
	awaited  Awaited

	mu          sync.Mutex
	session     *session
	unreachable error
	// namespaces is how many feeds a namespaced kind has.
	namespaces int
	reads      map[string][]bundle.Read
	objects    map[mirrorKey]*mirrored
	// sorted caches the objects in order, until one comes or goes.
	sorted  []*mirrored
	secrets map[string]bool
	// meanings holds what the cluster has answered about each awaited name.
	meanings map[string]meaning
	// selectedByFields holds the objects that the field selector has matched.
	selectedByFields map[types.UID]bool
}

type mirrorKey struct {
	what string
	objectKey
}

// mirrored is one object. It is scrubbed and decoded when it is asked for, not each time that it changes.
type mirrored struct {
	key      mirrorKey
	latest   change
	decoded  *bundle.Evidence
	progress progress
}

func (m *mirrorState) update(apply func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	apply()
	select {
	case m.changed <- struct{}{}:
	default:
	}
}

func (m *mirrorState) begin(s *session) {
	m.update(func() {
		m.namespaces = max(1, len(slices.Compact(slices.Sorted(slices.Values(s.options.Namespaces)))))
		m.session, m.selectedByFields = s, map[types.UID]bool{}
		m.unreachable, m.sorted, m.meanings = nil, nil, map[string]meaning{}
		m.reads, m.objects, m.secrets = map[string][]bundle.Read{}, map[mirrorKey]*mirrored{}, map[string]bool{}
	})
}

func (m *mirrorState) reachable(err error) { m.update(func() { m.unreachable = err }) }

func (m *mirrorState) status(feed string, reads []bundle.Read) {
	m.update(func() { m.reads[feed] = reads })
}

func (m *mirrorState) see(c change) {
	key := mirrorKey{c.resource.what(), c.key}
	var whole *unstructured.Unstructured
	if c.raw != nil && !c.deleted && m.awaited.mayInclude(c.resource) {
		whole, _ = page{TypeMeta: c.listType}.decode(c.raw) // the feed has found it to be an object
	}
	m.update(func() {
		switch known := m.objects[key]; {
		case isHelmStorage(c.resource):
			for _, secret := range c.secrets {
				m.secrets[secret] = true
			}
		case c.resource.fieldSelector != "":
			if whole != nil {
				m.selectedByFields[whole.GetUID()] = true
			}
			return
		case c.deleted:
			delete(m.objects, key)
			m.sorted = nil
		case known != nil:
			known.latest, known.decoded = c, nil
		default:
			m.objects[key], m.sorted = &mirrored{key: key, latest: c}, nil
		}
		if whole != nil {
			m.objects[key].progress.advance(whole, m.awaited)
		}
	})
}

func (m *mirrorState) evidence() *bundle.Evidence {
	if m.sorted == nil {
		m.sorted = slices.SortedFunc(maps.Values(m.objects), func(a, b *mirrored) int {
			return cmp.Or(cmp.Compare(a.key.what, b.key.what), cmp.Compare(a.key.namespace, b.key.namespace), cmp.Compare(a.key.name, b.key.name))
		})
	}
	e := &bundle.Evidence{Time: time.Now().UTC(), Reads: m.currentReads(), Secrets: slices.Sorted(maps.Keys(m.secrets))}
	for _, object := range m.sorted {
		e.Merge(object.decode(m.redactor))
	}
	return e
}

func (m *mirrorState) currentReads() (reads []bundle.Read) {
	for _, feed := range slices.Sorted(maps.Keys(m.reads)) {
		reads = append(reads, m.reads[feed]...)
	}
	reads = slices.DeleteFunc(reads, func(read bundle.Read) bool { return read.What == bundle.ReadHelmStorage })
	for _, r := range m.resources() {
		what, missing := r.what(), m.namespaces
		if r.clusterScoped || missing == 0 {
			missing = 1
		}
		for _, read := range reads {
			if read.What == what {
				missing--
			}
		}
		if missing > 0 {
			reads = append(reads, bundle.Read{What: what, Outcome: bundle.Failed, Detail: errNotListed.Error()})
		}
	}
	for i := range reads {
		if m.unreachable != nil {
			reads[i].Outcome, reads[i].Detail = bundle.Failed, m.unreachable.Error()
		}
		reads[i].Detail = scrubDetail(m.redactor, reads[i].Detail)
	}
	return reads
}

func (o *mirrored) decode(redactor *redact.Redactor) *bundle.Evidence {
	if o.decoded != nil {
		return o.decoded
	}
	o.decoded = &bundle.Evidence{}
	text, err := json.Marshal(o.latest.scrubbed(redactor))
	if err == nil {
		err = codec.AddObjects(o.decoded, text, "", bundle.Origin{Source: "watch/" + o.key.what, Seen: o.latest.at.UTC()})
	}
	if err != nil {
		o.decoded.Reads = []bundle.Read{{
			What: o.key.what, Namespace: o.key.namespace, Name: o.key.name, Outcome: bundle.Failed, Detail: scrubDetail(redactor, err.Error()),
		}}
	}
	// What is found in a scrubbed object is only the mask.
	o.decoded.Secrets, o.latest.raw = nil, nil
	return o.decoded
}
