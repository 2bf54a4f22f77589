package html

import (
	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/report/internal/cascade"
	"github.com/inquest/inquest/report/internal/phrase"
)

// pageIndex knows where on the page each release is, and what it is called there.
type pageIndex struct {
	// row and evidence are the IDs of a release's row in the timeline and of a root's evidence.
	row, evidence map[analyze.Ref]string
	// card has the ID of each root's card.
	card      map[analyze.Ref]string
	blockedBy map[analyze.Ref]analyze.Blocked
	// ambiguous has the names that more than one release has.
	ambiguous map[string]bool
	// test has the IDs of the failed tests.
	test    map[string]string
	anchors anchors
	*pageObjects
}

func newPageIndex(v *analyze.Verdict) *pageIndex {
	index := &pageIndex{
		row: map[analyze.Ref]string{}, card: map[analyze.Ref]string{}, evidence: map[analyze.Ref]string{},
		blockedBy: map[analyze.Ref]analyze.Blocked{}, ambiguous: map[string]bool{}, anchors: anchors{}, test: map[string]string{},
	}
	owners := map[string]analyze.Ref{}
	claim := func(ref analyze.Ref) {
		if owner, taken := owners[ref.Name]; taken && owner != ref {
			index.ambiguous[ref.Name] = true
		}
		owners[ref.Name] = ref
	}
	for _, root := range v.Roots {
		index.evidence[root.Ref], index.card[root.Ref] = index.anchors.of("root", root.Ref), index.anchors.of("cause", root.Ref)
		claim(root.Ref)
	}
	for _, release := range v.Releases {
		index.row[release.Ref] = index.anchors.of("release", release.Ref)
		claim(release.Ref)
	}
	for _, blocked := range v.Blocked {
		index.blockedBy[blocked.Ref] = blocked
		claim(blocked.Ref)
	}
	for _, test := range testsWithCards(v) {
		if index.test[test.Name] == "" {
			index.test[test.Name] = index.anchors.make("test", test.Name)
		}
	}
	index.pageObjects = newPageObjects(v.Details, index.anchors)
	return index
}

// label is the bare name, unless that could mean two releases.
func (index *pageIndex) label(ref analyze.Ref) string {
	if index.ambiguous[ref.Name] {
		return phrase.Name(ref)
	}
	return ref.Name
}

// link returns a link to the node at one end of an edge, with the reason for the edge.
func (index *pageIndex) link(e *cascade.Edge, end *cascade.Node) pageLink {
	link := pageLink{ID: index.row[end.Ref], Text: index.label(end.Ref), Remark: e.Why}
	if e.Inferred {
		link.Remark = phrase.Clauses("inferred", e.Why)
	}
	if end.State == cascade.Missing {
		link.Text, link.Remark = phrase.Name(end.Ref), "missing"
	}
	return link
}
