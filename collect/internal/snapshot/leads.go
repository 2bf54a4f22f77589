package snapshot

import (
	"encoding/json"
	"slices"
	"strings"
	"sync"
	"unicode"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/collect/internal/catalog"
	"github.com/inquest/inquest/collect/internal/fetch"
	"github.com/inquest/inquest/internal/kube/tools"
)

// leads gathers the kinds that failing releases mention or own, and those that own unready pods. It only decides
// which custom kinds are listed first, so a word that is not a kind, or a kind of another group, does no harm.
type leads struct {
	mu    sync.Mutex
	words map[string]bool
}

// addRelease adds the words in an unready release's conditions, and the kinds that it deploys.
func (l *leads) addRelease(kind *tools.Kind, object *unstructured.Unstructured) {
	document, err := json.Marshal(object.Object)
	if err != nil || kind.Assess(document).Ready {
		return
	}
	var release struct {
		Status struct{ Conditions []metav1.Condition }
	}
	_ = json.Unmarshal(document, &release) // a field of another type names no kind
	for _, condition := range release.Status.Conditions {
		l.add(strings.FieldsFunc(condition.Message, endsWord)...)
	}
	if kind.Contents != nil {
		l.add(kind.Contents(document)...)
	}
}

func endsWord(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

// addRevision does the same for a Helm revision that is not deployed.
func (l *leads) addRevision(revision *bundle.Revision) {
	if tools.AssessRevision(revision.Status).Ready {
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

// firstIn orders kinds: the leads, then the other kinds of their groups (a Certificate's cause is often its Issuer),
// then the rest.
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
