package watch

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/collect/internal/catalog"
	"github.com/inquest/inquest/collect/internal/client"
	"github.com/inquest/inquest/collect/internal/scrub"
)

// View is what a Mirror holds at one moment.
type View struct {
	Evidence *bundle.Evidence
	// Listings has the objects of each awaited kind, under the name that the wait gave it.
	Listings map[string]Listing
	// ContextNamespace is the namespace of the kubeconfig's context.
	ContextNamespace string
	// Starting is set while a first list has neither arrived nor failed.
	Starting bool
}

// Listing is what a Mirror holds of a kind that is awaited.
type Listing struct {
	Items []Item
	// Reads are the Read.What names of the kind's resources. Unlisted are those that must be added to Options.Kinds for
	// a snapshot to list them.
	Reads, Unlisted []string
	// Feeds are the states of the kind's watches. If the kind is not known, there is one that says why.
	Feeds []bundle.Read
	// Unknown is set if the cluster was asked what the name stands for, and could not say.
	Unknown bool
	// ClusterScoped is set if the kind has no namespace.
	ClusterScoped bool
}

// Item is an object of an awaited kind that the selectors match.
type Item struct {
	bundle.Object
	// Key has the namespace and the name as they were before redaction.
	Key bundle.Ref
	// Unmet says which check the object has yet to pass, or is empty if it has passed them all.
	Unmet string
}

// ReadIn returns an OK read if Items has all the objects of a namespace, or of the cluster if namespace is empty.
// Otherwise it returns the read that failed.
func (l Listing) ReadIn(namespace string) bundle.Read {
	for _, read := range l.Feeds {
		// An account that may not list the whole cluster has a second feed, for the namespace of its context.
		makesUpForIt := func(other bundle.Read) bool {
			return other.What == read.What && other.Namespace == namespace && other.Outcome == bundle.OK
		}
		isMadeUpFor := namespace != "" && slices.ContainsFunc(l.Feeds, makesUpForIt)
		if read.Outcome != bundle.OK && !isMadeUpFor {
			return read
		}
	}
	return bundle.Read{Outcome: bundle.OK}
}

// resolution is what an awaited name, such as "deploy", stands for in the cluster.
type resolution struct {
	resources []catalog.Resource
	err       error
}

func (m *mirrorState) resolved(name string, resources []catalog.Resource, err error) {
	m.update(func() { m.resolutions[name] = resolution{resources, err} })
}

// resources returns all that the mirror should have listed by now.
func (m *mirrorState) resources() []catalog.Resource {
	all := catalog.ResourcesOf(mirroredKinds())
	for _, name := range m.awaited.Kinds {
		for _, r := range m.awaited.feedsFor(m.resolutions[name].resources) {
			if !slices.ContainsFunc(all, func(other catalog.Resource) bool { return other.What() == r.What() }) {
				all = append(all, r)
			}
		}
	}
	return all
}

// view returns the present state for one look of a wait.
func (m *mirrorState) view() View {
	v := View{Evidence: m.evidence(), Listings: map[string]Listing{}}
	if m.session != nil {
		v.ContextNamespace = m.session.link().homeNamespace
	}
	reads := v.Evidence.Reads
	v.Starting = slices.ContainsFunc(reads, isNotListed)
	for _, name := range m.awaited.Kinds {
		v.Listings[name] = m.listing(name, reads)
		v.Starting = v.Starting || slices.ContainsFunc(v.Listings[name].Feeds, isNotListed)
	}
	v.Evidence.Reads = slices.DeleteFunc(reads, func(read bundle.Read) bool { return strings.HasSuffix(read.What, catalog.SelectionSuffix) })
	for _, object := range m.objects {
		object.progress.passedSinceLook = false
	}
	return v
}

func isNotListed(read bundle.Read) bool { return read.Detail == errNotListed.Error() }

// listing returns the objects of one awaited kind, and the reads that say whether the list is complete.
func (m *mirrorState) listing(name string, reads []bundle.Read) (l Listing) {
	resolved, answered := m.resolutions[name]
	if !answered || resolved.err != nil {
		read := client.Ended(context.Background(), bundle.Read{What: name}, cmp.Or(m.unreachable, resolved.err, errNotListed))
		read.Detail = scrub.Detail(m.redactor, read.Detail)
		return Listing{Feeds: []bundle.Read{read}, Unknown: answered}
	}
	l.ClusterScoped = true
	for _, r := range resolved.resources {
		l.Reads, l.ClusterScoped = append(l.Reads, r.What()), l.ClusterScoped && r.ClusterScoped
		if r.Extra {
			l.Unlisted = append(l.Unlisted, r.QualifiedName())
		}
		for _, read := range reads {
			if strings.TrimSuffix(read.What, catalog.SelectionSuffix) == r.What() {
				l.Feeds = append(l.Feeds, read)
			}
		}
		l.Items = append(l.Items, m.itemsOf(r)...)
	}
	return l
}

// itemsOf returns the selected objects of a kind, each with the condition of --for that it does not meet.
func (m *mirrorState) itemsOf(r catalog.Resource) (items []Item) {
	what := r.What()
	for _, object := range m.sorted {
		if object.key.what != what || !m.isSelected(object) {
			continue
		}
		item := Item{Key: bundle.Ref{Namespace: object.key.Namespace, Name: object.key.Name}}
		if !object.progress.passedSinceLook && object.progress.unmet != "" {
			item.Unmet = scrub.Detail(m.redactor, object.progress.unmet)
		}
		item.Object = object.asObject(m.redactor)
		if item.Value == nil {
			item.Unmet = cmp.Or(item.Unmet, "it could not be decoded")
		}
		items = append(items, item)
	}
	return items
}
