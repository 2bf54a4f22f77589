package snapshot

import (
	"bytes"
	"cmp"
	"context"

	"github.com/klauspost/compress/s2"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/inquest/inquest/collect/internal/catalog"
	"github.com/inquest/inquest/collect/internal/fetch"
	"github.com/inquest/inquest/collect/internal/scrub"
	"github.com/inquest/inquest/internal/base/parallel"
	"github.com/inquest/inquest/internal/store"
)

// maxDecodedBytes is how much of a list stays decoded between being learnt from and being written.
const maxDecodedBytes = 2 << 20

// objectSink takes the pages of one resource to the bundle, holding them back until it is safe to write.
type objectSink struct {
	*snapshot
	resource  catalog.Resource
	held      []fetch.Page
	heldBytes int
	file      *store.ListWriter
	seen      map[string]bool
	counts    map[string]int
	writeErr  error
}

// collectObjects lists a resource into the bundle, and calls listed once the list has ended and its secrets are learnt.
func (s *snapshot) collectObjects(ctx context.Context, r catalog.Resource, listed func()) {
	r.Health = s.Options.Health
	sink := &objectSink{snapshot: s, resource: r, seen: map[string]bool{}, counts: map[string]int{}}
	l := fetch.Listing{Resource: r, LabelSelector: r.Selector(), Accept: r.Accept, PageSize: s.Limits.PageSize, Page: sink.take}
	if r.Is(catalog.Events) {
		l.PageSize = s.Limits.EventPageSize
	}
	if r.Is(catalog.ConfigMaps) {
		l.PageSize = s.Limits.HelmPageSize
	}
	scopes := s.List(ctx, l)
	listed()
	<-s.allLearned
	if !sink.flushUntil(ctx.Done()) {
		for i := range scopes {
			scopes[i].Err = cmp.Or(scopes[i].Err, context.Cause(ctx))
		}
	}
	if gotAnswer(scopes, sink.counts) || sink.file != nil {
		closeErr := sink.open().Close()
		sink.writeErr = cmp.Or(sink.writeErr, closeErr)
	}
	s.index.listed(r, scopes)
	s.definitions.add(r, len(sink.seen) > 0)
	s.record(fetch.WithoutVanished(r, readsOf(ctx, r.What(), scopes, sink.counts, sink.writeErr))...)
}

// startList starts to collect a resource from which no secrets are learnt.
func (s *snapshot) startList(ctx context.Context, t *fetch.Tasks, r catalog.Resource) {
	t.Start(r.What(), func() { s.collectObjects(ctx, r, func() {}) })
}

// take receives one page of a list. Pages are held back until all secrets have been learned, since only then can they
// be scrubbed and written.
func (k *objectSink) take(namespace string, body []byte) (next string, err error) {
	p, err := fetch.ReadPage(namespace, body)
	if err != nil {
		return "", err
	}
	k.held, k.heldBytes = append(k.held, p), k.heldBytes+len(body)
	if k.resource.HoldsSecrets {
		return p.Metadata.Continue, k.learn(&k.held[len(k.held)-1], body)
	}
	if k.heldBytes > k.Limits.HeldBytes {
		<-k.allLearned
	}
	if parallel.IsClosed(k.allLearned) {
		k.flushUntil(nil)
	}
	return p.Metadata.Continue, k.writeErr
}

// learn gives a page's secrets to the redactor. The page is then held until all secrets are known: decoded if the
// list is small, encoded if it is larger, and compressed if it is very large.
func (k *objectSink) learn(p *fetch.Page, body []byte) error {
	keepDecoded := k.heldBytes <= maxDecodedBytes
	decoded := make([]*unstructured.Unstructured, p.Size())
	problems := parallel.Times(p.Size(), func(i int) error {
		object, err := p.Object(i)
		if err == nil {
			k.Redactor.LearnObject(object.Object)
			k.namedSecrets.Add(object.GetNamespace(), object.Object)
		}
		if keepDecoded {
			decoded[i] = object
		}
		return err
	})
	if err := cmp.Or(problems...); err != nil {
		return err
	}
	if keepDecoded {
		p.Decoded = decoded
	} else if k.heldBytes > k.Limits.HeldBytes {
		*p = fetch.Page{Namespace: p.Namespace, Packed: bytes.Clone(s2.Encode(nil, body))}
	}
	return nil
}

// flushUntil writes the held pages, and reports whether it wrote them all. Once stop is closed, it drops the compressed
// pages of a long list.
func (k *objectSink) flushUntil(stop <-chan struct{}) (whole bool) {
	held := k.held
	k.held, k.heldBytes = nil, 0
	for i, p := range held {
		if p.Packed != nil && parallel.IsClosed(stop) {
			return false
		}
		if k.writeErr == nil {
			k.writeErr = k.write(p)
		}
		held[i] = fetch.Page{}
	}
	return true
}

// cleanObject is an object that is fit to be written, or the reason why there is none.
type cleanObject struct {
	*unstructured.Unstructured
	key        string
	addToIndex func()
	err        error
}

// write scrubs the objects of a page, and writes those that have not been seen yet.
func (k *objectSink) write(p fetch.Page) (err error) {
	if p, err = p.Unpacked(); err != nil {
		return err
	}
	var objects []any
	for _, object := range parallel.Times(p.Size(), func(i int) cleanObject { return k.clean(p, i) }) {
		if object.err != nil {
			return object.err
		}
		if !k.seen[object.key] && !k.resource.Except.Covers(object.GetNamespace(), object.GetName()) {
			k.seen[object.key], objects = true, append(objects, object.Object)
			object.addToIndex()
			if len(k.Options.Namespaces) > 0 {
				k.controllers.See(k.resource, object.Unstructured)
			}
		}
	}
	if len(objects) == 0 {
		return nil
	}
	k.counts[p.Namespace] += len(objects)
	return k.open().AddAll(objects)
}

func (k *objectSink) clean(p fetch.Page, item int) cleanObject {
	object, err := p.Object(item)
	if err != nil {
		return cleanObject{err: err}
	}
	key := object.GetNamespace() + "/" + object.GetName()
	k.learnedLate(scrub.LearnSpec(k.resource, object, k.Redactor))
	scrub.Object(k.resource, object, k.Redactor)
	return cleanObject{Unstructured: object, key: key, addToIndex: k.index.entry(k.resource, object)}
}

func (k *objectSink) open() *store.ListWriter {
	if k.file == nil {
		k.file = k.writer.List(k.resource.What())
	}
	return k.file
}
