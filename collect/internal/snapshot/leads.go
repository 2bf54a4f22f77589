package snapshot

import (
	"slices"
	"strings"
	"sync"
	"unicode"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/collect/internal/catalog"
	"github.com/inquest/inquest/collect/internal/fetch"
)

// leads gathers the kinds that failing releases name or own, and those that own unready pods.
// It only orders reads, so any word will do for a kind, and a namesake in another group does no harm.
type leads struct {
	mu    sync.Mutex
	words map[string]bool
}

// release is the part of a HelmRelease, a Kustomization or an Application that can name a kind.
type release struct {
	Spec struct {
		HealthChecks []bundle.Ref `json:"healthChecks"`
	} `json:"spec"`
	Status struct {
		Conditions []metav1.Condition `json:"conditions"`
		Inventory  struct {
			Entries []struct {
				// ID is NAMESPACE_NAME_GROUP_KIND.
				ID string `json:"id"`
			} `json:"entries"`
		} `json:"inventory"`
		Resources      []bundle.Ref `json:"resources"`
		Sync           state        `json:"sync"`
		Health         state        `json:"health"`
		OperationState struct {
			Phase      string `json:"phase"`
			SyncResult struct {
				Resources []bundle.Ref `json:"resources"`
			} `json:"syncResult"`
		} `json:"operationState"`
	} `json:"status"`
}

type state struct {
	Status string `json:"status"`
}

func (r *release) isWell() bool {
	s := r.Status
	isSettled := s.OperationState.Phase == "" || s.OperationState.Phase == "Succeeded"
	return slices.ContainsFunc(s.Conditions, saysReady) || s.Sync.Status == "Synced" && s.Health.Status == "Healthy" && isSettled
}

func (l *leads) addRelease(object *unstructured.Unstructured) {
	r, ok := convert[release](object)
	if !ok || r.isWell() {
		return
	}
	for _, condition := range r.Status.Conditions {
		l.add(strings.FieldsFunc(condition.Message, endsWord)...)
	}
	for _, named := range slices.Concat(r.Spec.HealthChecks, r.Status.Resources, r.Status.OperationState.SyncResult.Resources) {
		l.add(named.Kind)
	}
	for _, entry := range r.Status.Inventory.Entries {
		l.add(entry.ID[strings.LastIndexByte(entry.ID, '_')+1:])
	}
}

func saysReady(c metav1.Condition) bool { return c.Type == "Ready" && c.Status == metav1.ConditionTrue }

func endsWord(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

func (l *leads) addRevision(revision *bundle.Revision) {
	if revision.Status == "deployed" || revision.Status == "superseded" {
		return
	}
	l.add(strings.FieldsFunc(revision.Description, endsWord)...)
	for _, object := range revision.Objects {
		l.add(object.Kind)
	}
	for _, hook := range revision.Hooks {
		l.add(hook.Kind)
	}
}

func (l *leads) addPod(p *fetch.Pod) {
	if !p.Ready() {
		kind, _ := p.Owner()
		l.add(kind)
	}
}

func (l *leads) add(words ...string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.words == nil {
		l.words = map[string]bool{}
	}
	for _, word := range words {
		l.words[word] = true
	}
}

// firstIn orders kinds: the leads, then the rest of their groups, where a trail goes on, then all others.
func (l *leads) firstIn(resources []catalog.Resource) []catalog.Resource {
	l.mu.Lock()
	defer l.mu.Unlock()
	var named, kin, others []catalog.Resource
	groups := map[string]bool{}
	isLead := func(r catalog.Resource) bool { return l.words[r.Kind] || l.words[r.Plural] }
	for _, r := range resources {
		groups[r.Group] = groups[r.Group] || isLead(r)
	}
	for _, r := range resources {
		switch {
		case isLead(r):
			named = append(named, r)
		case groups[r.Group]:
			kin = append(kin, r)
		default:
			others = append(others, r)
		}
	}
	return slices.Concat(named, kin, others)
}
