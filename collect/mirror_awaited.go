package collect

import (
	"cmp"
	"context"
	"slices"

	"github.com/inquest/inquest/bundle"
)

// Listing is what a Mirror holds of a kind that is awaited.
type Listing struct {
	Objects []bundle.Object
	// Reads are the names under which a snapshot lists them, and Unlisted what to add to Options.Kinds for that.
	Reads, Unlisted []string
	// Read is OK only if Objects are all there are. Otherwise it says why not.
	Read bundle.Read
}

// meaning is the cluster's answer about a name.
type meaning struct {
	resources []resource
	err       error
}

func (m *mirrorState) resolved(name string, resources []resource, err error) {
	m.update(func() { m.meanings[name] = meaning{resources, err} })
}

// resources returns all that the mirror should have listed by now.
func (m *mirrorState) resources() []resource {
	all := resourcesOf(mirroredKinds)
	for _, name := range m.awaited {
		for _, r := range m.meanings[name].resources {
			if !slices.ContainsFunc(all, r.is) {
				all = append(all, r)
			}
		}
	}
	return all
}

func (m *mirrorState) listings(reads []bundle.Read) map[string]Listing {
	listings := map[string]Listing{}
	for _, name := range m.awaited {
		listings[name] = m.listing(name, reads)
	}
	return listings
}

func (m *mirrorState) listing(name string, reads []bundle.Read) (l Listing) {
	meant, answered := m.meanings[name]
	if !answered || meant.err != nil {
		err := cmp.Or(m.unreachable, meant.err, errNotListed)
		l.Read = ended(context.Background(), bundle.Read{What: name}, err)
		l.Read.Detail = scrubDetail(m.redactor, l.Read.Detail)
		return l
	}
	l.Read = bundle.Read{What: name, Outcome: bundle.OK}
	for _, r := range meant.resources {
		l.Reads = append(l.Reads, r.what())
		if r.extra {
			l.Unlisted = append(l.Unlisted, r.qualifiedName())
		}
		if i := slices.IndexFunc(reads, func(read bundle.Read) bool { return read.What == r.what() && read.Outcome != bundle.OK }); i >= 0 {
			l.Read = reads[i]
		}
		l.Objects = append(l.Objects, m.objectsOf(r.what())...)
	}
	return l
}

func (m *mirrorState) objectsOf(what string) (objects []bundle.Object) {
	for _, object := range m.sorted {
		if object.key.what != what {
			continue
		}
		decoded := object.decode(m.redactor)
		objects = slices.AppendSeq(objects, decoded.All())
	}
	return objects
}
