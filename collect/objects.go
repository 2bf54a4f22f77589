package collect

import (
	"cmp"
	"context"

	"github.com/inquest/inquest/bundle"
)

const (
	// maxHeldBytes is how much of a list is read ahead while secrets are still being learnt.
	maxHeldBytes = 16 << 20
	// maxDecodedBytes is how much of a list stays decoded between being learnt from and being written.
	maxDecodedBytes = 2 << 20
)

// objectSink takes the pages of one resource to the bundle, holding them back until it is safe to write.
type objectSink struct {
	*snapshot
	resource  resource
	held      []page
	heldBytes int
	file      *bundle.ListWriter
	seen      map[string]bool
	counts    map[string]int
	writeErr  error
}

// collectObjects lists a resource into the bundle, and calls listed once the list has ended and its secrets are learnt.
func (s *snapshot) collectObjects(ctx context.Context, r resource, listed func()) {
	r.health = s.options.Health
	sink := &objectSink{snapshot: s, resource: r, seen: map[string]bool{}, counts: map[string]int{}}
	l := listing{resource: r, labelSelector: r.selector(), accept: r.accept, pageSize: s.limits.pageSize, page: sink.take}
	if r.is(eventResource) {
		l.pageSize = s.limits.eventPageSize
	}
	if r.is(configMapsResource) {
		l.pageSize = s.limits.helmPageSize
	}
	scopes := s.list(ctx, l)
	listed()
	<-s.allLearned
	sink.flush()
	if gotAnswer(scopes, sink.counts) || sink.file != nil {
		closeErr := sink.open().Close()
		sink.writeErr = cmp.Or(sink.writeErr, closeErr)
	}
	s.index.listed(r, scopes)
	s.record(withoutVanished(r, readsOf(ctx, r.what(), scopes, sink.counts, sink.writeErr))...)
}

// list starts to collect a resource from which no secrets are learnt.
func (t *tasks) list(ctx context.Context, r resource) {
	t.start(r.what(), func() { t.snapshot.collectObjects(ctx, r, func() {}) })
}

func (k *objectSink) take(namespace string, body []byte) (next string, err error) {
	p, err := readPage(namespace, body)
	if err != nil {
		return "", err
	}
	k.held, k.heldBytes = append(k.held, p), k.heldBytes+len(body)
	if k.resource.holdsSecrets {
		return p.Metadata.Continue, k.learn(&k.held[len(k.held)-1])
	}
	if k.heldBytes > maxHeldBytes {
		<-k.allLearned
	}
	select {
	case <-k.allLearned:
		k.flush()
	default:
	}
	return p.Metadata.Continue, k.writeErr
}

func (k *objectSink) learn(p *page) error {
	for i := range p.size() {
		object, err := p.object(i)
		if err != nil {
			return err
		}
		k.redactor.LearnObject(object.Object)
		if k.heldBytes <= maxDecodedBytes {
			p.decoded = append(p.decoded, object)
		}
	}
	return nil
}

func (k *objectSink) flush() {
	for i, p := range k.held {
		for item := range p.size() {
			if k.writeErr == nil {
				k.writeErr = k.write(p, item)
			}
		}
		k.held[i] = page{}
	}
	k.held, k.heldBytes = nil, 0
}

func (k *objectSink) write(p page, item int) error {
	object, err := p.object(item)
	if err != nil {
		return err
	}
	key := object.GetNamespace() + "/" + object.GetName()
	if k.seen[key] {
		return nil
	}
	k.seen[key] = true
	k.learnedLate(learnSpec(k.resource, object, k.redactor))
	sanitize(k.resource, object, k.redactor)
	k.index.add(k.resource, object)
	k.counts[p.namespace]++
	return k.open().Add(object.Object)
}

func (k *objectSink) open() *bundle.ListWriter {
	if k.file == nil {
		k.file = k.writer.List(k.resource.what())
	}
	return k.file
}
