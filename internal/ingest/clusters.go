package ingest

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/order"
	"github.com/inquest/inquest/internal/model/readname"
)

// This file decides which captures show the same cluster, and which moment of that cluster is judged.

// sortIntoClusters returns one merged part for each cluster, and the parts that belong to the run as a whole.
// It clears the used flag of each capture that it leaves out.
func sortIntoClusters(parts []*part) (clusters, shared []*part) {
	var captured, texts []*part
	for _, p := range parts {
		if p.isText() {
			texts = append(texts, p)
		} else {
			captured = append(captured, p)
		}
	}
	for _, group := range groupByCluster(captured) {
		clusters = append(clusters, oneMoment(group))
	}
	return addTexts(clusters, texts)
}

// groupByCluster first groups the parts that are proven to show the same cluster. It then joins groups that complement
// each other, such as pods.json and helmreleases.json, starting with those whose paths are most alike.
func groupByCluster(parts []*part) [][]*part {
	type pair struct{ a, b int }
	var pairs []pair
	groups, groupOf := make([][]*part, len(parts)), make([]int, len(parts))
	for b := range parts {
		groups[b], groupOf[b] = []*part{parts[b]}, b
		for a := range b {
			pairs = append(pairs, pair{a, b})
		}
	}
	joinWhere := func(belongTogether func(pair) bool) {
		for _, p := range pairs {
			into, from := groupOf[p.a], groupOf[p.b]
			if into == from || !belongTogether(p) {
				continue
			}
			groups[into], groups[from] = append(groups[into], groups[from]...), nil
			for i := range groupOf {
				if groupOf[i] == from {
					groupOf[i] = into
				}
			}
		}
	}
	joinWhere(func(p pair) bool { return isSameCluster(parts[p.a], parts[p.b]) })
	slices.SortStableFunc(pairs, func(x, y pair) int {
		return sharedPrefix(parts[y.a].path, parts[y.b].path) - sharedPrefix(parts[x.a].path, parts[x.b].path)
	})
	joinWhere(func(p pair) bool { return !anyRivals(groups[groupOf[p.a]], groups[groupOf[p.b]]) })
	return slices.DeleteFunc(groups, func(group []*part) bool { return group == nil })
}

// isSameCluster reports whether two parts are proven to show the same cluster. Proof is the same UID of the kube-system
// namespace, or an object in one part whose UID the other part also has or refers to.
func isSameCluster(a, b *part) bool {
	if a.main.clusterName != b.main.clusterName && a.main.clusterName != "" && b.main.clusterName != "" {
		return false
	}
	if a.main.clusterUID != "" && b.main.clusterUID != "" {
		return a.main.clusterUID == b.main.clusterUID
	}
	return pointsInto(a.contents(), b.contents()) || pointsInto(b.contents(), a.contents())
}

func pointsInto(from, to *contents) bool {
	for uid, object := range to.byUID {
		twin, isHeld := from.byUID[uid]
		// The kubelet's events give a node's name as its UID, which is the same in many clusters.
		isMentioned := from.mentioned[uid] && string(uid) != object.Name
		if isMentioned || isHeld && twin.Ref() == object.Ref() {
			return true
		}
	}
	return false
}

func anyRivals(as, bs []*part) bool {
	return slices.ContainsFunc(as, func(a *part) bool {
		return slices.ContainsFunc(bs, func(b *part) bool { return areRivals(a, b) })
	})
}

// areRivals reports whether two parts overlap, for example by both listing the pods of one namespace. Overlapping parts
// count as different clusters unless isSameCluster proves otherwise.
func areRivals(a, b *part) bool {
	switch {
	case a.isUnreadable, b.isUnreadable, !a.isDump() && !b.isDump():
		return true
	case a.main.isWholeCluster && b.main.isWholeCluster, haveNamesakes(a.contents(), b.contents()):
		return true
	case !a.isDump():
		return listsWhatItHolds(a.contents(), b.contents())
	case !b.isDump():
		return listsWhatItHolds(b.contents(), a.contents())
	}
	// Two lists of pods in one folder may come from one cluster, with different selectors.
	areNeighbours := isOneFile(a) && isOneFile(b) && path.Dir(a.path) == path.Dir(b.path)
	return !areNeighbours && haveSameList(a.contents(), b.contents())
}

func isOneFile(p *part) bool { return p.main.place != "" && !strings.HasSuffix(p.main.place, "/") }

func haveNamesakes(a, b *contents) bool {
	for name := range a.objects {
		if _, found := b.objects[name]; found {
			return true
		}
	}
	return false
}

func listsWhatItHolds(lister, holder *contents) bool {
	for list := range lister.listed {
		if holder.held[list] {
			return true
		}
	}
	return false
}

// haveSameList reports whether both list one kind in one namespace, and found something.
func haveSameList(a, b *contents) bool {
	for list := range a.listed {
		if b.listed[list] && a.held[list] && b.held[list] {
			return true
		}
	}
	return false
}

// oneMoment merges the best part of a cluster with those that show the same moment.
func oneMoment(parts []*part) *part {
	slices.SortStableFunc(parts, func(a, b *part) int { return compareParts(b, a) })
	best, kept := parts[0], parts[:1:1]
	var leftOut []*part
	for _, p := range parts[1:] {
		if !slices.ContainsFunc(kept, func(other *part) bool { return isAnotherMoment(p, other) }) {
			kept = append(kept, p)
			continue
		}
		leftOut = append(leftOut, p)
	}
	for _, p := range leftOut {
		best.Secrets = append(best.Secrets, p.Secrets...)
		areKnownApart := p.isDated() && best.isDated() && timeAfter(p, best).Abs() > momentLength
		if rest := remainder(p, kept); rest != nil && !areKnownApart && !best.main.picked {
			kept = append(kept, rest)
		} else {
			for _, c := range p.captures {
				c.used = false
			}
		}
		if gap := gapFor(p, kept); gap != nil && !best.hasFailedTest() && !best.main.picked {
			best.Reads = append(best.Reads, *gap)
		}
	}
	return mergeParts(kept)
}

// gapFor returns a gap if a part that was left out could show a failure that the judged parts do not, or else nil.
// judged[0] is the best part.
func gapFor(leftOut *part, judged []*part) *bundle.Read {
	// What broke after the judged moment would show only in the later capture.
	if timeAfter(leftOut, judged[0]) > momentLength {
		detail := leftOut.main.name + " shows a later moment, and was not judged"
		return &bundle.Read{What: readname.Snapshot, Outcome: bundle.CutOff, Detail: detail, Opaque: true}
	}
	return unseenGap(leftOut, judged)
}

// compareParts prefers the part that the user picked, then the higher rank, then a part of a failed test, then one with
// a complete list, then the later one.
func compareParts(a, b *part) int {
	return cmp.Or(
		order.FalseFirst(a.main.picked, b.main.picked),
		cmp.Compare(a.main.rank, b.main.rank),
		order.FalseFirst(a.hasFailedTest(), b.hasFailedTest()),
		order.FalseFirst(len(a.contents().listed) > 0, len(b.contents().listed) > 0),
		cmp.Compare(timeAfter(a, b), 0),
		cmp.Compare(newestVersion(a.contents()), newestVersion(b.contents())),
		depth(b.path)-depth(a.path),
	)
}

// newestVersion returns the highest resourceVersion. It orders two dumps of one cluster whose timestamps are the same,
// since resourceVersions only increase on an API server backed by etcd.
func newestVersion(c *contents) (newest uint64) {
	for _, object := range c.byUID {
		if version, err := strconv.ParseUint(object.ResourceVersion, 10, 64); err == nil {
			newest = max(newest, version)
		}
	}
	return newest
}

// momentLength is how far apart two captures can be and still show one state.
const momentLength = 2 * time.Minute

// isAnotherMoment reports whether p shows the cluster at a different time than a better part does, so that the two must
// not be merged.
func isAnotherMoment(p, better *part) bool {
	areApart := timeAfter(p, better).Abs() > momentLength
	switch {
	case p.main.format == better.main.format && !p.isDump():
		return true // each run of a collector is a moment of its own
	case p.isDated() && better.isDated():
		return areApart
	case !areRivals(p, better), nothingChanged(p.contents(), better.contents()):
		return false
	case p.isDump() && better.isDump() && haveSameList(p.contents(), better.contents()):
		return true
	}
	return areApart
}

// nothingChanged reports whether two parts have objects in common, and each at the same resourceVersion.
func nothingChanged(a, b *contents) bool {
	inCommon := 0
	for name, object := range a.objects {
		other, found := b.objects[name]
		if !found {
			continue
		}
		if object.ResourceVersion == "" || object.ResourceVersion != other.ResourceVersion {
			return false
		}
		inCommon++
	}
	// Two lists of one kind with different members were made at different times, even if no member of both has changed.
	haveSameMembers := inCommon == max(len(a.objects), len(b.objects))
	return inCommon > 0 && (haveSameMembers || !haveSameList(a, b))
}
