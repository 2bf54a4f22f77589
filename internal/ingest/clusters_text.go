package ingest

import (
	"cmp"
	"path"
	"slices"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/order"
)

// This file finds the cluster that a text is about. Text has no UIDs, so it goes by contexts, folders and the names of objects.

// addTexts merges each text into its cluster, or makes it a cluster of its own. It returns the clusters, and the texts
// that are not about any one cluster.
func addTexts(clusters, texts []*part) (_, shared []*part) {
	slices.SortStableFunc(texts, func(a, b *part) int {
		return cmp.Or(order.FalseFirst(b.isContext, a.isContext), order.FalseFirst(b.showsObjects(), a.showsObjects()), cmp.Compare(b.main.rank, a.main.rank))
	})
	for _, text := range texts {
		candidates := slices.DeleteFunc(slices.Clone(clusters), func(cluster *part) bool { return !mayBeAbout(text, cluster) })
		home := homeByPlace(text, candidates)
		if home == nil && !text.isContext && len(clusters) > 1 {
			if !text.showsObjects() {
				shared = append(shared, text)
				continue
			}
			if len(candidates) == len(clusters) {
				shared = append(shared, takeTestFrom(text))
			}
		}
		if home == nil {
			home = homeByObjects(text, candidates)
		}
		if i := slices.Index(clusters, home); i >= 0 {
			clusters[i] = mergeParts([]*part{home, text})
		} else {
			clusters = append(clusters, text)
		}
	}
	return clusters, shared
}

// mayBeAbout reports whether a text could be about the cluster. It cannot be if the cluster is another context in the
// same text, or comes from a job log or table with the same file name in another folder.
func mayBeAbout(text, cluster *part) bool {
	isOtherContext := text.isContext && slices.Contains(cluster.captures, text.main) && cluster.main != text.main
	if cluster.isUnreadable || isOtherContext {
		return false
	}
	if text.isContext && cluster.isContext {
		return text.main != cluster.main && text.Label == cluster.Label
	}
	areJobLogs := text.main != cluster.main && text.main.rank == rankJobLog && cluster.main.rank == rankJobLog
	if areJobLogs && path.Base(text.path) == path.Base(cluster.path) {
		return false
	}
	isSameFormat := text.main.format == formatText && cluster.main.format == formatText
	areFolders := isSameFormat && !isOneFile(text) && !isOneFile(cluster)
	isTwinFile := areFolders || isSameFormat && path.Base(text.path) == path.Base(cluster.path)
	return !isTwinFile || !haveSameList(text.contents(), cluster.contents())
}

// homeByPlace returns the cluster that a context names or, for other text, the one whose folder is nearest. It may return nil.
func homeByPlace(text *part, clusters []*part) *part {
	if text.isContext {
		return theBest(clusters, func(cluster *part) int {
			isNamed := text.Label == cluster.Label && (text.Label != "" || cluster.isText())
			if isNamed || text.Label == withoutExtensions(path.Base(cluster.path)) {
				return 1
			}
			return 0
		})
	}
	return theBest(clusters, func(cluster *part) int { return 1 + sharedDepth(text.path+"/", cluster.path+"/") })
}

// homeByObjects returns the cluster that holds most of the objects which a text shows, if that is more than half. It may return nil.
func homeByObjects(text *part, clusters []*part) *part {
	return theBest(clusters, func(cluster *part) int {
		inCommon := 0
		for name := range text.contents().objects {
			if _, found := cluster.contents().objects[name]; found {
				inCommon++
			}
		}
		return 2*inCommon - len(text.contents().objects)
	})
}

// theBest returns the one part with the highest score above zero, or nil if there is none or a tie.
func theBest(parts []*part, score func(*part) int) (best *part) {
	highest := 0
	for _, p := range parts {
		switch s := score(p); {
		case s > highest:
			best, highest = p, s
		case s == highest:
			best = nil
		}
	}
	return best
}

// takeTestFrom moves what a text says of the test into a part of its own, since that holds for every cluster.
func takeTestFrom(text *part) *part {
	test := &bundle.Evidence{Waiters: text.Waiters, TestStatus: text.TestStatus, Tests: text.Tests}
	text.Waiters, text.TestStatus, text.Tests = nil, nil, nil
	taken := newPart(test, &capture{rank: rankLogs}, text.path)
	taken.captures = nil
	return taken
}
