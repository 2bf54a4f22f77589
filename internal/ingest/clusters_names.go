package ingest

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/inquest/inquest/internal/base/lazy"
)

// defaultContext is the name of the cluster that a text's commands use when they have no --context.
const defaultContext = "default"

// nameClusters gives each cluster a Label of its own: its label or context, or else what sets its path apart.
func nameClusters(clusters []*part) {
	labels, paths := map[string]int{}, []string{}
	for _, cluster := range clusters {
		if cluster.isContext {
			cluster.Label = cmp.Or(cluster.Label, defaultContext)
		}
		cluster.Label = cmp.Or(cluster.Label, cluster.main.clusterName)
		labels[cluster.Label]++
		paths = append(paths, namingPath(cluster))
	}
	isTaken := map[string]bool{}
	for i, folder := range distinctParts(paths) {
		cluster := clusters[i]
		name := cluster.Label
		if name == "" || labels[name] > 1 {
			name = cmp.Or(strings.Trim(folder+"/"+name, "/"), defaultContext)
		}
		cluster.Label = name
		for n := 2; isTaken[cluster.Label]; n++ {
			cluster.Label = fmt.Sprintf("%s-%d", name, n)
		}
		isTaken[cluster.Label] = true
	}
}

// namingPath returns the path that a cluster is named after. For x/host-pods.json and x/host-events.json, it is x/host.
func namingPath(cluster *part) string {
	start := cluster.path
	for _, other := range cluster.paths {
		if isOneFile(cluster) && path.Dir(other) == path.Dir(cluster.path) {
			start = start[:sharedPrefix(start, other)]
		}
	}
	if start == cluster.path {
		return start
	}
	return start[:max(0, strings.LastIndexAny(start, "/-_."))]
}

// distinctParts returns for each path the first folder or file name that no other path has.
// Of x/management/dump and x/workload/dump.tar.gz, those are management and workload.
// A path with no such name is given without the start that all share.
func distinctParts(paths []string) (names []string) {
	var split [][]string
	for _, whole := range paths {
		var segments []string
		for segment := range strings.SplitSeq(whole, "/") {
			if segment != "" && segment != "." && segment != ".." {
				segments = append(segments, withoutExtensions(segment))
			}
		}
		split = append(split, segments)
	}
	pathsWith := func(segment string) (n int) {
		for _, segments := range split {
			if slices.Contains(segments, segment) {
				n++
			}
		}
		return n
	}
	for _, segments := range split {
		if i := slices.IndexFunc(segments, func(segment string) bool { return pathsWith(segment) == 1 }); i >= 0 {
			names = append(names, segments[i])
			continue
		}
		own := slices.DeleteFunc(slices.Clone(segments), func(segment string) bool { return pathsWith(segment) == len(paths) })
		names = append(names, strings.Join(own, "/"))
	}
	return names
}

var extensions = lazy.Regexp(`(?i)(\.(tar|tgz|gz|zst|xz|bz2|zip|json|ya?ml|txt|log))+$`)

// withoutExtensions returns a file's name without the extensions of archives and dumps.
func withoutExtensions(name string) string {
	return cmp.Or(extensions.ReplaceAllString(name, ""), name)
}
