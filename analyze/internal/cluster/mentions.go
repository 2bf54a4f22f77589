package cluster

import (
	"cmp"
	"slices"
	"strings"

	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/record"
)

// Mention is an object that an error is about. The object need not be in the index: the error may say that it does not exist.
type Mention struct {
	Key
	Role record.Role
	// Guessed is set if the error only has a word that is the object's name.
	Guessed bool
}

// Mention returns how an error mentions an object, if it does.
func (e *Error) Mention(key Key) (Mention, bool) {
	for _, mention := range e.Mentions() {
		if mention.Key == key {
			return mention, true
		}
	}
	return Mention{}, false
}

// nameIndex holds the objects of each name.
type nameIndex map[string][]Key

func (ix *Index) indexNames() nameIndex {
	names := nameIndex{}
	for _, o := range ix.Objects() {
		names[o.Name] = append(names[o.Name], o.Key)
	}
	for _, key := range ix.WithEvents() {
		if ix.objects[key] == nil {
			names[key.Name] = append(names[key.Name], key)
		}
	}
	return names
}

func (ix *Index) mentionsIn(e *Error) (mentions []Mention) {
	add := func(mention Mention) {
		isKnown := func(earlier Mention) bool {
			return earlier.Key == mention.Key || mention.Guessed && earlier.Name == mention.Name
		}
		if mention.Name != "" && !slices.ContainsFunc(mentions, isKnown) {
			mentions = append(mentions, mention)
		}
	}
	near := e.From.Namespace
	if e.Place == InEvent || e.Place == InCondition {
		add(Mention{Key: e.From, Role: record.Subject})
	}
	for _, name := range record.Names(e.Record) {
		key := ix.ResolveName(name, near)
		if name.Role == record.Subject {
			near = cmp.Or(key.Namespace, near)
		}
		add(Mention{Key: key, Role: name.Role})
	}
	words := wordsOf(e.Record)
	for _, word := range words {
		add(Mention{Key: ix.clusterIPs[word], Role: record.Called})
	}
	for _, word := range words {
		for _, key := range ix.guessByWord(word, words, near) {
			add(Mention{Key: key, Role: record.Mentioned, Guessed: true})
		}
	}
	return mentions
}

// ResolveName finds the object that a text names, whichever way it spells the kind. If the text gives no namespace,
// the object is the only one of that kind and name, or else the one in the namespace near, which may be empty.
func (ix *Index) ResolveName(name record.Name, near string) Key {
	row := kinds.Spelled(strings.TrimSuffix(strings.ToLower(name.Kind)+"."+name.Group, "."))
	namesakes := list.Where(ix.errors.names()[name.Name], func(key Key) bool {
		isInNamespace := name.Namespace == "" || key.Namespace == "" || key.Namespace == name.Namespace
		return isInNamespace && (row != nil && key.Is(row) || key.isSpelled(name))
	})
	namespace := cmp.Or(name.Namespace, near)
	if i := slices.IndexFunc(namesakes, func(key Key) bool { return key.Namespace == namespace }); i >= 0 {
		return namesakes[i]
	}
	if len(namesakes) == 1 {
		return namesakes[0]
	}
	if row != nil {
		return ix.ResolveIn(row.Group, bundle.Ref{Kind: row.Name, Namespace: namespace, Name: name.Name})
	}
	if name.Kind == "" {
		return Key{}
	}
	printed := kinds.PrintedAs(strings.TrimSuffix(strings.ReplaceAll(name.Kind, "-", "")+"."+name.Group, "."))
	return Key{printed.Group, bundle.Ref{Kind: printed.Name, Namespace: namespace, Name: name.Name}}
}

// isSpelled reports whether a name's kind, such as "widgets" or "backup-storage-location", is the object's. A name with no kind fits any custom kind.
func (k Key) isSpelled(name record.Name) bool {
	if name.Group != "" && k.Group != "" && !strings.HasPrefix(k.Group, name.Group) {
		return false
	}
	if name.Kind == "" {
		return k.Row() == nil
	}
	spelled, kind := strings.ToLower(strings.ReplaceAll(name.Kind, "-", "")), strings.ToLower(k.Kind)
	spellings := []string{kind, kind + "s", kind + "es", strings.TrimSuffix(kind, "y") + "ies"}
	return slices.Contains(spellings, spelled) || kinds.PrintedAs(spelled).Name == k.Kind
}

var nameLike = lazy.Regexp(`[A-Za-z0-9](?:[-\w.]*[A-Za-z0-9])?`)

// mostWords bounds the work on a record that logs a whole object.
const mostWords = 200

func wordsOf(r record.Record) []string {
	text := r.Text()
	for _, field := range r.Fields {
		text += " " + field.Value
	}
	return nameLike.FindAllString(text, mostWords)
}

// guessByWord returns the objects whose name is one of an error's words. A plain word such as "cache" may be there by chance,
// so it counts only if the error also has the object's kind or namespace. A name such as "orders-db" counts by itself.
func (ix *Index) guessByWord(word string, words []string, near string) []Key {
	has := func(want string) bool {
		return want != word && slices.ContainsFunc(words, func(other string) bool { return strings.EqualFold(other, want) })
	}
	isDistinct := strings.ContainsAny(word, "-.0123456789") && strings.Trim(word, ".0123456789") != ""
	namesakes := list.Where(ix.errors.names()[word], func(key Key) bool {
		return !key.Is(kinds.Namespace) && (isDistinct || has(key.Kind) || has(key.Namespace))
	})
	for _, isLikelier := range []func(Key) bool{
		func(key Key) bool { return has(key.Kind) },
		func(key Key) bool { return has(key.Namespace) },
		func(key Key) bool { return key.Namespace == near },
	} {
		if likelier := list.Where(namesakes, isLikelier); len(likelier) > 0 {
			namesakes = likelier
		}
	}
	// Of several namespaces that have the name, nothing says which is meant.
	if slices.ContainsFunc(namesakes, func(key Key) bool { return key.Namespace != namesakes[0].Namespace }) {
		return nil
	}
	return namesakes
}

// ServiceCalled returns the Service that a client in a namespace called. A Service's full name in the error comes before the host,
// which counts only if its Service exists.
func (ix *Index) ServiceCalled(host, err, namespace string) (Key, bool) {
	for _, name := range record.Names(record.Record{Message: err}) {
		if name.Role == record.Called {
			return ix.ResolveName(name, namespace), true
		}
	}
	service, isInCluster := ix.ServiceAt(host, namespace)
	return service, isInCluster && ix.Living(service) != nil
}
