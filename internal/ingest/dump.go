package ingest

import (
	"maps"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/lazy"
)

// This file groups loose files of objects and text into captures, one for each cluster and moment.

// clusterFolder matches where Cluster API's test framework saves an object: clusters/NAME/resources/[NAMESPACE/]Kind/name.yaml.
var clusterFolder = lazy.Regexp(`^(.*/)?resources/(?:[a-z0-9-]+/)?[A-Z][A-Za-z0-9]+/[^/]+\.yaml$`)

// splitClusterFolders returns the files of each such cluster, and all others.
func splitClusterFolders(files []looseFile) (clusters [][]looseFile, rest []looseFile) {
	byFolder := map[string][]looseFile{}
	for _, file := range files {
		if m := clusterFolder.FindStringSubmatch(file.Path); m != nil && hasLiveObjects(file.evidence) {
			byFolder[m[1]] = nil
		}
	}
	for _, file := range files {
		folder, _, _ := strings.Cut(file.Path, "resources/")
		if m := clusterFolder.FindStringSubmatch(file.Path); m != nil {
			folder = m[1]
		}
		if _, isCluster := byFolder[folder]; isCluster {
			byFolder[folder] = append(byFolder[folder], file)
		} else {
			rest = append(rest, file)
		}
	}
	for _, folder := range slices.Sorted(maps.Keys(byFolder)) {
		clusters = append(clusters, byFolder[folder])
	}
	return clusters, rest
}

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
		groups = append(groups, splitNamesakes(byRoot[root])...)
	}
	return groups
}

// splitNamesakes returns each file as a group of its own if two of them list different clusters, as management.json
// and workload.json do. The parts of each cluster are joined again later. Logs and gaps go with the nearest file.
func splitNamesakes(files []looseFile) [][]looseFile {
	if !listTwoClusters(files) {
		return [][]looseFile{files}
	}
	var groups [][]looseFile
	for _, file := range files {
		if size(file.evidence) > 0 {
			groups = append(groups, []looseFile{file})
		}
	}
	for _, file := range files {
		if size(file.evidence) > 0 {
			continue
		}
		nearest := 0
		for i, group := range groups {
			if sharedPrefix(group[0].Path, file.Path) > sharedPrefix(groups[nearest][0].Path, file.Path) {
				nearest = i
			}
		}
		groups[nearest] = append(groups[nearest], file)
	}
	return groups
}

// listTwoClusters reports whether two files hold objects of one name and different UIDs, and no object in common.
func listTwoClusters(files []looseFile) bool {
	type holder struct {
		file int
		uid  types.UID
	}
	first, compared := map[objectName]holder{}, map[[2]int]bool{}
	for i, file := range files {
		if len(file.evidence.Reads) == 0 {
			continue // files of single objects prove nothing: the object may have been deleted and recreated
		}
		for object := range file.evidence.All() {
			if !isLive(object) {
				continue
			}
			name := objectName{object.Group, object.Ref()}
			other, seen := first[name]
			if !seen {
				first[name] = holder{i, object.UID}
			}
			pair := [2]int{other.file, i}
			if !seen || other.uid == object.UID || compared[pair] {
				continue
			}
			compared[pair] = true
			if !pointsInto(newContents(files[other.file].evidence), newContents(file.evidence)) {
				return true
			}
		}
	}
	return false
}

// whereTheyPart drops the trailing folders that two paths share. For a/dump/ and b/dump/ it returns a/ and b/.
func whereTheyPart(a, b string) (string, string) {
	for a != "" && b != "" && path.Base(a) == path.Base(b) {
		a, b = folderOf(a), folderOf(b)
	}
	return a, b
}

// dumpCapture joins files of objects and pasted text. It returns nil if they hold no evidence.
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
	c.taken = lastActivity(evidence)
	return c
}

func listsAnything(files []looseFile) bool {
	return slices.ContainsFunc(files, func(file looseFile) bool { return size(file.evidence) > 0 && len(file.evidence.Reads) > 0 })
}
