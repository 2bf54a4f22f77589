package collect

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	apiruntime "k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/store/codec"
)

const (
	acceptProtobuf = "application/vnd.kubernetes.protobuf"
	// helmReleaseKey is where both of Helm's storage drivers keep a revision.
	helmReleaseKey = "release"
)

// wireDecoder decodes built-in kinds from protobuf or JSON.
var wireDecoder = func() apiruntime.Decoder {
	// client-go's scheme would link in every API group.
	scheme := apiruntime.NewScheme()
	scheme.AddKnownTypes(corev1.SchemeGroupVersion, &corev1.SecretList{}, &corev1.ConfigMapList{}, &corev1.EventList{})
	return serializer.NewCodecFactory(scheme).UniversalDeserializer()
}()

// helmRecord is one Secret or ConfigMap of Helm's storage.
type helmRecord struct {
	meta    metav1.ObjectMeta
	release []byte
}

// helmHistory gathers revisions. The records they come from are dropped page by page, and never written.
type helmHistory struct {
	*snapshot
	mu         sync.Mutex
	revisions  map[string]*bundle.Revision
	unreadable map[string]bundle.Read
}

// collectHelmHistory reads Helm's storage, and calls learned once its secrets are learnt.
func (s *snapshot) collectHelmHistory(ctx context.Context, learned func()) {
	h := &helmHistory{snapshot: s, revisions: map[string]*bundle.Revision{}, unreadable: map[string]bundle.Read{}}
	var secrets, configMaps []scope
	secretCounts, configMapCounts := map[string]int{}, map[string]int{}
	drivers := s.newTasks()
	drivers.start(bundle.ReadHelmStorage, func() { secrets = h.read(ctx, "secrets", secretCounts) })
	drivers.start(bundle.ReadHelmStorage, func() { configMaps = h.read(ctx, "configmaps", configMapCounts) })
	drivers.wait()
	learned()
	<-s.allLearned

	var writeErr error
	if gotAnswer(secrets, secretCounts) || len(h.revisions) > 0 {
		writeErr = s.writer.WriteRevisions(h.scrubbed())
	}
	s.record(readsOf(ctx, bundle.ReadHelmStorage, secrets, secretCounts, writeErr)...)
	// Few use the ConfigMap driver, so it is mentioned only where it is in use.
	for _, read := range readsOf(ctx, bundle.ReadHelmStorage, configMaps, configMapCounts, writeErr) {
		if read.Count > 0 {
			read.Name = "configmaps"
			s.record(read)
		}
	}
	s.record(slices.Collect(maps.Values(h.unreadable))...)
}

// read lists the records of one storage driver, and counts the revisions found in each scope.
func (h *helmHistory) read(ctx context.Context, driver string, counts map[string]int) []scope {
	return h.list(ctx, listing{
		resource:      resource{plural: driver, versions: v1},
		labelSelector: "owner=helm",
		// These are the largest objects in a cluster, and JSON would add a second layer of base64.
		accept:   acceptProtobuf + "," + acceptJSON,
		pageSize: h.limits.helmPageSize,
		page: func(scope string, body []byte) (string, error) {
			return h.take(body, func() { counts[scope]++ })
		},
	})
}

func (h *helmHistory) take(body []byte, count func()) (next string, err error) {
	records, next, err := decodeHelmPage(body)
	tasks := h.newTasks()
	defer tasks.wait()
	tasks.limit(min(runtime.GOMAXPROCS(0), 4))
	for _, record := range records {
		if len(record.release) > 0 {
			tasks.start(bundle.ReadHelmStorage, func() { h.add(record, count) })
		}
	}
	return next, err
}

func decodeHelmPage(body []byte) (records []helmRecord, next string, err error) {
	// The decoder's error is dropped because it may quote the body.
	decoded, _, _ := wireDecoder.Decode(body, nil, nil)
	switch list := decoded.(type) {
	case *corev1.SecretList:
		for _, secret := range list.Items {
			records = append(records, helmRecord{secret.ObjectMeta, secret.Data[helmReleaseKey]})
		}
		return records, list.Continue, nil
	case *corev1.ConfigMapList:
		for _, configMap := range list.Items {
			records = append(records, helmRecord{configMap.ObjectMeta, []byte(configMap.Data[helmReleaseKey])})
		}
		return records, list.Continue, nil
	default:
		return nil, "", fmt.Errorf("unreadable answer of %d bytes", len(body))
	}
}

// add calls count, under the lock, if the record is a revision not seen before.
func (h *helmHistory) add(record helmRecord, count func()) {
	revision, secrets, err := codec.DecodeRevisionWithValues(record.meta, record.release)
	h.redactor.Learn(secrets...)
	key := record.meta.Namespace + "/" + record.meta.Name
	h.mu.Lock()
	defer h.mu.Unlock()
	if err != nil {
		h.unreadable[key] = bundle.Read{
			What: bundle.ReadHelmStorage, Namespace: record.meta.Namespace, Name: record.meta.Name,
			Outcome: bundle.Failed, Detail: err.Error(),
		}
	} else if h.revisions[key] == nil {
		h.redactor.Keep(revision.Name, revision.Namespace, revision.Chart)
		h.revisions[key] = revision
		h.index.leads.addRevision(revision)
		count()
	}
}

func (h *helmHistory) scrubbed() []*bundle.Revision {
	revisions := slices.SortedFunc(maps.Values(h.revisions), func(a, b *bundle.Revision) int {
		return cmp.Or(cmp.Compare(a.StorageNamespace, b.StorageNamespace), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Version, b.Version))
	})
	for _, revision := range revisions {
		sanitizeRevision(revision, h.redactor)
	}
	return revisions
}
