package collect

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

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

// collectObjects lists a resource into the bundle, and calls learned once its secrets are learnt.
func (s *snapshot) collectObjects(ctx context.Context, r resource, learned func()) {
	sink := &objectSink{snapshot: s, resource: r, seen: map[string]bool{}, counts: map[string]int{}}
	l := listing{resource: r, accept: r.accept, pageSize: s.limits.pageSize, page: sink.take}
	if r.is(eventResource) {
		l.pageSize = s.limits.eventPageSize
	}
	scopes := s.list(ctx, l)
	learned()
	<-s.allLearned
	sink.flush()
	if gotAnswer(scopes, sink.counts) || sink.file != nil {
		closeErr := sink.open().Close()
		sink.writeErr = cmp.Or(sink.writeErr, closeErr)
	}
	s.index.listed(r, scopes)
	s.record(readsOf(ctx, r.what(), scopes, sink.counts, sink.writeErr)...)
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
	if k.resource.extra {
		object.Object = allowedFields(object.Object)
	}
	if k.resource.is(nodesResource) {
		dropCloudIdentifiers(object)
	}
	k.redactor.Object(object.Object)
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

// dropCloudIdentifiers removes what names a node's account and instance, and says nothing of its health.
func dropCloudIdentifiers(node *unstructured.Unstructured) {
	unstructured.RemoveNestedField(node.Object, "spec", "providerID")
	unstructured.RemoveNestedField(node.Object, "status", "nodeInfo", "machineID")
	unstructured.RemoveNestedField(node.Object, "status", "nodeInfo", "systemUUID")
	unstructured.RemoveNestedField(node.Object, "metadata", "annotations", "csi.volume.kubernetes.io/nodeid")
}

// These are all that is kept of an extra kind: any other field might hold a secret.
var (
	wholeFields = [][]string{{"metadata"}, {"status", "conditions"}}
	// scalarFields are left out where an operator has made one an object, which can hold anything.
	scalarFields = [][]string{
		{"apiVersion"}, {"kind"}, {"spec", "suspend"}, {"status", "observedGeneration"}, {"status", "phase"}, {"status", "state"},
		{"status", "health", "status"}, {"status", "sync", "status"}, {"status", "operationState", "phase"},
	}
)

func allowedFields(object map[string]any) map[string]any {
	kept := map[string]any{}
	// Setting fails only below a field that is not an object, and none of these paths has one.
	for _, field := range wholeFields {
		if value, found, _ := unstructured.NestedFieldNoCopy(object, field...); found {
			_ = unstructured.SetNestedField(kept, value, field...)
		}
	}
	for _, field := range scalarFields {
		switch value, _, _ := unstructured.NestedFieldNoCopy(object, field...); value.(type) {
		case string, bool, int64, float64:
			_ = unstructured.SetNestedField(kept, value, field...)
		}
	}
	return kept
}

// collectExtraKinds lists the kinds that the user asked for, less those that every snapshot has.
func (s *snapshot) collectExtraKinds(ctx context.Context) {
	tasks := s.newTasks()
	defer tasks.wait()
	known := slices.Clone(standardResources)
	for _, kind := range s.options.Kinds {
		resources, err := s.discovery.resolve(kind)
		if err != nil {
			s.record(ended(ctx, bundle.Read{What: strings.ToLower(kind)}, err))
		}
		for _, r := range resources {
			if !slices.ContainsFunc(known, r.is) {
				known = append(known, r)
				tasks.list(ctx, r)
			}
		}
	}
}
