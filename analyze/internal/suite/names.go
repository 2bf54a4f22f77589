package suite

import (
	"cmp"
	"iter"
	"slices"
	"strings"
	"unicode"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/record"
)

// This file looks up the names in a text among the cluster's objects and namespaces.

// directory finds objects by their name alone, since kubectl seldom prints a namespace.
type directory struct {
	ix          *cluster.Index
	byName      map[string][]*cluster.Object
	isNamespace map[string]bool
}

func newDirectory(ix *cluster.Index) directory {
	d := directory{ix: ix, byName: map[string][]*cluster.Object{}, isNamespace: map[string]bool{}}
	for _, o := range ix.Objects() {
		d.byName[o.Name] = append(d.byName[o.Name], o)
		if namespace := namespaceOf(o.Key); namespace != "" {
			d.isNamespace[namespace] = true
		}
	}
	return d
}

// namespaceOf returns an object's namespace. A Namespace counts as being in itself.
func namespaceOf(key cluster.Key) string {
	if key.Is(kinds.Namespace) {
		return key.Name
	}
	return key.Namespace
}

func wordsOf(text string) iter.Seq[string] {
	return strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return r != '-' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// namedLines is how many lines at each end of an output are searched for names.
const namedLines = 2000

func bothEnds(lines []line) []line {
	if len(lines) <= 2*namedLines {
		return lines
	}
	return slices.Concat(lines[:namedLines], lines[len(lines)-namedLines:])
}

// namespaceCue matches a word that stands where only a namespace can: `-n shop`, `namespace/shop`, `NAMESPACE: shop`,
// `the shop namespace`, `cart.shop.svc` or `shop/cart`.
var namespaceCue = lazy.Regexp(`(?i)(?:\s-n|namespaces?|\bns)["']?[ =:/]+\\?["']?([-a-z0-9]+)|([-a-z0-9]+)["']?(?: namespace\b|\.svc\b)|(?:^|[\s"':@])([-a-z0-9]+)/[a-z0-9]`)

var namespaceCreated = lazy.Regexp(`namespace/([-a-z0-9]+) created`)

// namespacesIn returns the namespaces that the lines name, in order. An ordinary word such as "default" counts only
// where namespaceCue matches, as in `-n default`.
func (d directory) namespacesIn(lines []line) (namespaces []string) {
	for _, l := range bothEnds(lines) {
		// A namespace that the test created counts even if it has since been deleted, and so is not in the evidence.
		if m := namespaceCreated.FindStringSubmatch(l.text); m != nil && !slices.Contains(namespaces, m[1]) {
			namespaces = append(namespaces, m[1])
		}
		for word := range wordsOf(l.text) {
			if !d.isNamespace[word] || slices.Contains(namespaces, word) || isTableRow(l.text) {
				continue
			}
			isAlsoAName := slices.ContainsFunc(d.byName[word], func(o *cluster.Object) bool { return !o.Is(kinds.Namespace) })
			isDistinct := strings.ContainsAny(word, "-0123456789") && !isAlsoAName
			if isDistinct || hasCue(l.text, word) {
				namespaces = append(namespaces, word)
			}
		}
	}
	return namespaces
}

func hasCue(text, namespace string) bool {
	isCued := func(m []string) bool { return slices.Contains(m[1:], namespace) }
	// Also look for the name directly, since one match of namespaceCue can overlap and hide the next, as in "deleted
	// from shop namespace".
	standsBeside := strings.Contains(text, namespace+" namespace") || strings.Contains(text+" ", "namespace "+namespace+" ")
	return standsBeside || slices.ContainsFunc(namespaceCue.FindAllStringSubmatch(text, -1), isCued)
}

// spelled returns the objects that a text writes as Kubernetes does, such as deploy/web or widgets "orders".
func spelled(text string) []record.Name {
	text = strings.NewReplacer(`daemon set "`, `daemonset "`, " @ ", " ").Replace(text)
	names := record.Names(record.Record{Message: text})
	for _, m := range byKubectl.FindAllStringSubmatch(text, -1) {
		kind, group, _ := strings.Cut(m[1], ".")
		names = append(names, record.Name{Kind: kind, Group: group, Name: m[2], Role: record.Mentioned})
	}
	for _, m := range byChainsaw.FindAllStringSubmatch(text, -1) {
		names = append(names, record.Name{Kind: m[1], Namespace: m[2], Name: m[3], Role: record.Mentioned})
	}
	return slices.DeleteFunc(names, func(name record.Name) bool { return name.Role == record.Caller })
}

var (
	// byKubectl matches what kubectl says of any kind: `widget.example.test/orders created`, `widget.example.test "orders" deleted`.
	byKubectl  = lazy.Regexp(`(?m)(?:^|\s)([a-z][a-z0-9.-]*)(?:/| ")([a-z0-9][-a-z0-9.]*)"? (?:created|configured|unchanged|patched|condition met|deleted|serverside-applied)\b`)
	byChainsaw = lazy.Regexp(`\bv\d\w*/([A-Z]\w+)[ /]([-a-z0-9]+)/([a-z0-9][-a-z0-9.]*)`)
)

// candidates returns the objects that a name may stand for.
func (d directory) candidates(name record.Name) []*cluster.Object {
	return list.Where(d.byName[name.Name], func(o *cluster.Object) bool {
		return (name.Namespace == "" || name.Namespace == o.Namespace) && isSpelledAs(o.Key, name.Kind)
	})
}

func isSpelledAs(key cluster.Key, kind string) bool {
	if row := key.Row(); row != nil {
		return row == kinds.Spelled(kind)
	}
	anyGroup := cluster.Key{Ref: key.Ref}
	return strings.EqualFold(key.Kind, kind) || anyGroup.IsListedBy(strings.ToLower(kind))
}

// keyOf returns the key of an object that is not in the evidence.
func (d directory) keyOf(name record.Name, namespace string) cluster.Key {
	ref := bundle.Ref{Kind: name.Kind, Namespace: cmp.Or(name.Namespace, namespace), Name: name.Name}
	if kind := kinds.Spelled(name.Kind); kind != nil {
		ref.Kind = kind.Name
		return d.ix.ResolveIn(kind.Group, ref)
	}
	return d.ix.ResolveIn(name.Group, ref)
}

var address = lazy.Regexp(`\b\d{1,3}(?:\.\d{1,3}){3}\b`)

// servicesAt returns the Services whose addresses are in a text.
func (d directory) servicesAt(text string) (services []cluster.Key) {
	for _, host := range address.FindAllString(text, -1) {
		if key, isInCluster := d.ix.ServiceAt(host, ""); isInCluster && d.ix.Object(key) != nil {
			services = append(services, key)
		}
	}
	return services
}
