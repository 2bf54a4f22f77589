package ingest

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/inquest/inquest/bundle"
)

// splitRuns groups files by capture. Folders that list the same things under the same file name
// are different clusters or moments; folders that each list their own namespace are one.
func splitRuns(files []looseFile) [][]looseFile {
	type listing struct{ file, what, namespace string }
	firstFolder, roots := map[listing]string{}, map[string]bool{}
	for _, file := range files {
		for _, read := range file.evidence.Reads {
			if read.Outcome != bundle.OK || size(file.evidence) == 0 {
				continue
			}
			key, folder := listing{path.Base(file.Path), read.What, read.Namespace}, folderOf(file.Path)
			if first, seen := firstFolder[key]; !seen {
				firstFolder[key] = folder
			} else if first != folder {
				a, b := whereTheyPart(first, folder)
				roots[a], roots[b] = true, true
			}
		}
	}
	byRoot := map[string][]looseFile{}
	for _, file := range files {
		root := folderOf(file.Path)
		for root != "" && !roots[root] {
			root = folderOf(root)
		}
		byRoot[root] = append(byRoot[root], file)
	}
	var groups [][]looseFile
	for _, root := range slices.Sorted(maps.Keys(byRoot)) {
		groups = append(groups, byRoot[root])
	}
	return groups
}

// whereTheyPart drops the ending that two folders share: a/dump/ and b/dump/ part at a/ and b/.
func whereTheyPart(a, b string) (string, string) {
	for a != "" && b != "" && path.Base(a) == path.Base(b) {
		a, b = folderOf(a), folderOf(b)
	}
	return a, b
}

// dumpCapture joins files of objects, logs and pasted text. It returns nil if they hold no evidence.
func dumpCapture(files []looseFile) *capture {
	var parts []*bundle.Evidence
	var places []string
	format, rank := formatText, rankProse
	for _, file := range files {
		parts = append(parts, file.withGap())
		if size(file.evidence) == 0 {
			continue
		}
		places = append(places, file.Path)
		if file.format == formatDump {
			format, rank = formatDump, rankObjects
		} else if path.Ext(file.Path) == ".txt" {
			rank = max(rank, rankText)
		}
	}
	if len(places) == 0 {
		return nil
	}
	place := places[0]
	for _, other := range places[1:] {
		for place = folderOf(place + "x"); !strings.HasPrefix(other, place); {
			place = folderOf(place)
		}
	}
	evidence := mergeRun(parts)
	c := newCapture(format, place, rank, func() *bundle.Evidence { return evidence })
	_, c.taken = fingerprint(evidence)
	return c
}

func listsAnything(files []looseFile) bool {
	return slices.ContainsFunc(files, func(file looseFile) bool { return size(file.evidence) > 0 && len(file.evidence.Reads) > 0 })
}
