package watch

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
	"github.com/inquest/inquest/collect/internal/catalog"
	"github.com/inquest/inquest/collect/internal/client"
	"github.com/inquest/inquest/collect/internal/fetch"
	"github.com/inquest/inquest/collect/internal/scrub"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/model/combine"
	"github.com/inquest/inquest/internal/model/readname"
	"github.com/inquest/inquest/internal/secret/redact"
	"github.com/inquest/inquest/internal/store/codec"
)

// mirroredKinds returns the kinds that every Mirror holds.
func mirroredKinds() []*kinds.Kind {
	return slices.DeleteFunc(kinds.Listed(), func(kind *kinds.Kind) bool { return !isMirrored(kind) })
}

func isMirrored(kind *kinds.Kind) bool {
	isDeployed := kind.Is(kinds.Release) || kind.Is(kinds.Workload)
	return isDeployed || kind == kinds.Node || kind == kinds.Event
}

var errNotListed = errors.New("not listed yet")

// Mirror is a redacted copy, in memory, of a cluster's releases, pods, workloads, nodes, events
// and Options.Kinds, kept current by one watch for each. It is safe for concurrent use.
type Mirror struct {
	state mirrorState
}

// NewMirror starts to mirror the cluster until ctx ends. It returns an error only for invalid options.
func NewMirror(ctx context.Context, options fetch.Options, awaited Awaited) (*Mirror, error) {
	redactor, err := fetch.NewRedactor(options)
	if err != nil {
		return nil, err
	}
	if err := (fetch.Options{Kinds: awaited.Kinds}).Validate(); err != nil {
		return nil, err
	}
	m := &Mirror{state: mirrorState{redactor: redactor, unreachable: errNotListed, awaited: awaited}}
	// Helm's storage is watched only to learn the secrets that messages may quote.
	f := &follower{
		options: options, limits: client.DefaultLimits, redactor: redactor, resources: append(catalog.ResourcesOf(mirroredKinds()), helmSecrets),
		observer: &m.state, started: func() {}, awaited: awaited, onResolved: m.state.resolved,
	}
	go func() {
		f.run(ctx)
		f.leave()
	}()
	return m, nil
}

// Look returns the cluster as it is now, and the objects of each awaited kind. A kind's Read is OK only while that kind
// is in sync; otherwise its objects are the last that were seen. Objects are shared between calls: do not modify them.
func (m *Mirror) Look() View {
	m.state.mu.Lock()
	defer m.state.mu.Unlock()
	return m.state.view()
}

// mirrorState is the Mirror's observer.
type mirrorState struct {
	redactor *redact.Redactor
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
	// resolutions holds what the cluster has answered about each awaited name.
	resolutions map[string]resolution
	// selectedByFields holds the objects that the field selector has matched.
	selectedByFields map[types.UID]bool
}

type mirrorKey struct {
	what string
	fetch.ObjectKey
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
}

func (m *mirrorState) begin(s *session) {
	m.update(func() {
		m.namespaces = max(1, len(slices.Compact(slices.Sorted(slices.Values(s.options.Namespaces)))))
		m.session, m.selectedByFields = s, map[types.UID]bool{}
		m.unreachable, m.sorted, m.resolutions = nil, nil, map[string]resolution{}
		m.reads, m.objects, m.secrets = map[string][]bundle.Read{}, map[mirrorKey]*mirrored{}, map[string]bool{}
	})
}

func (m *mirrorState) reachable(err error) { m.update(func() { m.unreachable = err }) }

func (m *mirrorState) status(feed string, reads []bundle.Read) {
	m.update(func() { m.reads[feed] = reads })
}

// see applies one change to the objects in memory.
func (m *mirrorState) see(c change) {
	key := mirrorKey{c.resource.What(), c.key}
	var whole *unstructured.Unstructured
	if c.raw != nil && !c.deleted && m.awaited.mayInclude(c.resource) {
		whole, _ = fetch.Page{TypeMeta: c.listType}.Decode(c.raw) // the feed has found it to be an object
	}
	m.update(func() {
		switch known := m.objects[key]; {
		case isHelmStorage(c.resource):
			for _, secret := range c.secrets {
				m.secrets[secret] = true
			}
		case c.resource.FieldSelector != "":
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
			return cmp.Or(cmp.Compare(a.key.what, b.key.what), cmp.Compare(a.key.Namespace, b.key.Namespace), cmp.Compare(a.key.Name, b.key.Name))
		})
	}
	e := &bundle.Evidence{Time: time.Now().UTC(), Reads: m.currentReads(), Secrets: slices.Sorted(maps.Keys(m.secrets))}
	for _, object := range m.sorted {
		combine.Merge(e, object.decode(m.redactor))
	}
	return e
}

// currentReads returns the latest read of each kind. A kind that has not been listed yet counts as failed, and so does
// every kind while the cluster is unreachable.
func (m *mirrorState) currentReads() (reads []bundle.Read) {
	for _, feed := range slices.Sorted(maps.Keys(m.reads)) {
		reads = append(reads, m.reads[feed]...)
	}
	reads = slices.DeleteFunc(reads, func(read bundle.Read) bool { return read.What == readname.HelmStorage })
	for _, r := range m.resources() {
		what, missing := r.What(), m.namespaces
		if r.ClusterScoped || missing == 0 {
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
		reads[i].Detail = scrub.Detail(m.redactor, reads[i].Detail)
	}
	return reads
}

// decode scrubs the object and converts it to evidence. The result is kept until the object changes.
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
			What: o.key.what, Namespace: o.key.Namespace, Name: o.key.Name, Outcome: bundle.Failed, Detail: scrub.Detail(redactor, err.Error()),
		}}
	}
	// The only secret that decoding can find in a scrubbed object is the mask itself.
	o.decoded.Secrets, o.latest.raw = nil, nil
	return o.decoded
}
