package snapshot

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

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/collect/internal/catalog"
	"github.com/inquest/inquest/collect/internal/client"
	"github.com/inquest/inquest/collect/internal/fetch"
	"github.com/inquest/inquest/collect/internal/scrub"
	"github.com/inquest/inquest/internal/kube/tools"
	"github.com/inquest/inquest/internal/model/readname"
	"github.com/inquest/inquest/internal/store/codec"
)

// helmReleaseKey is where both of Helm's storage drivers keep a revision.
const helmReleaseKey = "release"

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
	var secrets, configMaps []fetch.Scope
	secretCounts, configMapCounts := map[string]int{}, map[string]int{}
	drivers := s.NewTasks()
	drivers.Start(readname.HelmStorage, func() { secrets = h.read(ctx, "secrets", secretCounts) })
	drivers.Start(readname.HelmStorage, func() { configMaps = h.read(ctx, "configmaps", configMapCounts) })
	drivers.Wait()
	learned()
	<-s.allLearned

	var writeErr error
	if gotAnswer(secrets, secretCounts) || len(h.revisions) > 0 {
		writeErr = s.writer.WriteRevisions(h.scrubbed())
	}
	s.record(readsOf(ctx, readname.HelmStorage, secrets, secretCounts, writeErr)...)
	// Few use the ConfigMap driver, so it is mentioned only where it is in use.
	for _, read := range readsOf(ctx, readname.HelmStorage, configMaps, configMapCounts, writeErr) {
		if read.Count > 0 {
			read.Name = "configmaps"
			s.record(read)
		}
	}
	s.record(slices.Collect(maps.Values(h.unreadable))...)
}

// read lists the records of one storage driver, and counts the revisions found in each scope.
func (h *helmHistory) read(ctx context.Context, driver string, counts map[string]int) []fetch.Scope {
	return h.List(ctx, fetch.Listing{
		Resource:      catalog.Resource{Plural: driver, Versions: catalog.V1},
		LabelSelector: tools.HelmStorageSelector,
		// These are the largest objects in a cluster, and JSON would add a second layer of base64.
		Accept:   client.AcceptProtobufOrJSON,
		PageSize: h.Limits.HelmPageSize,
		Page: func(scope string, body []byte) (string, error) {
			return h.take(body, func() { counts[scope]++ })
		},
	})
}

func (h *helmHistory) take(body []byte, count func()) (next string, err error) {
	records, next, err := decodeHelmPage(body)
	tasks := h.NewTasks()
	defer tasks.Wait()
	tasks.Limit(min(runtime.GOMAXPROCS(0), 4))
	for _, record := range records {
		if len(record.release) > 0 {
			tasks.Start(readname.HelmStorage, func() { h.add(record, count) })
		}
	}
	return next, err
}

// decodeHelmPage reads one page of Helm's Secrets or ConfigMaps. next is the token for the following page.
func decodeHelmPage(body []byte) (records []helmRecord, next string, err error) {
	// The decoder's error is dropped because it may quote the body.
	decoded, _, _ := client.WireDecoder.Decode(body, nil, nil)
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
	h.Redactor.Learn(secrets...)
	key := record.meta.Namespace + "/" + record.meta.Name
	h.mu.Lock()
	defer h.mu.Unlock()
	if err != nil {
		h.unreadable[key] = bundle.Read{
			What: readname.HelmStorage, Namespace: record.meta.Namespace, Name: record.meta.Name,
			Outcome: bundle.Failed, Detail: err.Error(),
		}
	} else if h.revisions[key] == nil {
		h.Redactor.Keep(revision.Name, revision.Namespace, revision.Chart)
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
		scrub.Revision(revision, h.Redactor)
	}
	return revisions
}
