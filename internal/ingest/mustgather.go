package ingest

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/archive"
	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/base/parallel"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/model/combine"
)

// mustGather finds the output of oc adm inspect, and of oc adm must-gather, which wraps one such tree per image.
type mustGather struct{}

var (
	inspectRoot = lazy.Regexp(`^(.*?/)??(?:cluster-scoped-resources/|namespaces/[^/]+/core/)`)
	// inspectObjects matches <group>/<plural>.yaml, a list, and <group>/<plural>/<name>.yaml.
	inspectObjects   = lazy.Regexp(`(?:^|/)(?:cluster-scoped-resources|namespaces/([^/]+))/([^/]+)/([^/]+?)(/[^/]+)?\.(?:yaml|json)$`)
	namespaceFolder  = lazy.Regexp(`^(?:.*?/)??namespaces/[^/]+/`)
	inspectNamespace = lazy.Regexp(`(?:^|/)namespaces/([^/]+)/([^/]+)\.yaml$`)
)

func (mustGather) find(input tree) (captures []*capture) {
	wrappers := input.holding("must-gather.logs")
	var roots []string
	for _, file := range input.files {
		name := input.name(file)
		if !strings.Contains(name, "cluster-scoped-resources/") && !strings.Contains(name, "/core/") {
			continue
		}
		if m := inspectRoot.FindStringSubmatch(name); m != nil {
			roots = append(roots, wrappedRoot(input, wrappers, file, m[1]))
		}
	}
	for _, t := range input.subs(roots) {
		c := newCapture("must-gather", t.root, rankReport, func() *bundle.Evidence { return readInspect(t) })
		c.taken = inspectTime(t)
		captures = append(captures, c)
	}
	return captures
}

// inspectTime returns when the collection began.
func inspectTime(t tree) time.Time { return parseTime(firstLine(string(t.data("timestamp")))) }

func readInspect(t tree) *bundle.Evidence {
	evidence := &bundle.Evidence{}
	for _, part := range parallel.Map(byNamespace(t), readInspectedNamespace) {
		combine.Merge(evidence, part)
	}
	// oc creates a log's file before it requests the log, so an empty file does not prove that the log was empty.
	addPodLogs(evidence, slices.DeleteFunc(slices.Clone(t.files), func(file archive.File) bool { return len(file.Data) == 0 }))
	evidence.Time = inspectTime(t)
	return evidence
}

// byNamespace cuts a tree wherever the folder of a namespace starts or ends.
func byNamespace(t tree) (parts []tree) {
	start, folder := 0, ""
	for i, file := range t.files {
		if folder != "" && strings.HasPrefix(file.Path, folder) {
			continue
		}
		if next := namespaceFolder.FindString(file.Path); next != folder {
			parts, start, folder = append(parts, tree{t.root, t.files[start:i]}), i, next
		}
	}
	return append(parts, tree{t.root, t.files[start:]})
}

// readInspectedNamespace reads one namespace, and parses each pod only once. oc saves a pod twice: in the list, and
// beside its logs. The second copies are often half of a tree's YAML, so their text is freed at once.
func readInspectedNamespace(t tree) *bundle.Evidence {
	isCopy := func(file archive.File) bool {
		return file.Err == nil && path.Base(file.Path) == path.Base(folderOf(file.Path))+".yaml" && path.Base(folderOf(folderOf(file.Path))) == "pods"
	}
	evidence := readInspected(tree{t.root, slices.DeleteFunc(slices.Clone(t.files), isCopy)})
	listed := map[string]bool{}
	for _, pod := range evidence.Pods {
		listed[pod.Name] = !pod.Origin.Partial
	}
	unlisted := tree{root: t.root}
	for i, file := range t.files {
		if !isCopy(file) {
			continue
		}
		if t.files[i].Data = nil; !listed[path.Base(folderOf(file.Path))] {
			unlisted.files = append(unlisted.files, file)
		}
	}
	combine.Merge(evidence, readInspected(unlisted))
	return evidence
}

// readInspected reads the objects in the folders of oc adm inspect, which are named after the namespace, the group and
// the resource.
func readInspected(t tree) *bundle.Evidence {
	return t.readEach(func(into *bundle.Evidence, file archive.File) {
		if !hasObjectExtension(file.Path) {
			return
		}
		if m := inspectNamespace.FindStringSubmatch(t.name(file)); m != nil && m[1] == m[2] {
			addObjectsOrGap(into, file, kinds.Namespace.Name)
			return
		}
		m := inspectObjects.FindStringSubmatch(t.name(file))
		if m == nil {
			return
		}
		namespace, group, plural, isList := m[1], m[2], m[3], m[4] == ""
		if group == "core" {
			group = ""
		}
		if plural == kinds.CRD.Plural && !isList && !file.Verbatim {
			file.Data = withoutSpec(file.Data)
		}
		switch kind := listedKind(plural, group); {
		case group == "pods":
			addObjectsOrGap(into, file, kinds.Pod.Name)
		case group == "" && plural == kinds.Secret.Plural:
			addMaskedSecrets(into, file)
		case isList:
			addList(into, file, resourceOf(plural, group), namespace)
		case kind != nil:
			addObjectsOrGap(into, file, kind.Name)
		default:
			addObjectsOrGap(into, file, "")
		}
	})
}

// addMaskedSecrets adds the Secrets for the sake of their names. oc has masked their data, so a Helm release Secret
// that does not decode is not reported as damaged.
func addMaskedSecrets(evidence *bundle.Evidence, file archive.File) {
	documents, err := decodeFile(file, kinds.Secret.Name)
	if err != nil {
		evidence.Reads = append(evidence.Reads, failedRead(file, err))
	}
	for _, document := range documents {
		evidence.Resources = append(evidence.Resources, document.Resources...)
		evidence.Stored.Objects = append(evidence.Stored.Objects, document.Stored.Objects...)
	}
}

// parseTime reads RFC 3339 and the forms in which Go and Rust print a time. It returns zero for anything else.
func parseTime(text string) time.Time {
	text, _, _ = strings.Cut(strings.Trim(text, "\" \r\n\x00"), " m=")
	var parsed time.Time
	for _, layout := range []string{time.RFC3339, "2006-01-02 15:04:05 -0700 MST", "2006-01-02 15:04:05 -0700 -0700", "2006-01-02 15:04:05 UTC"} {
		if t, err := time.Parse(layout, text); err == nil {
			parsed = cmp.Or(parsed, t.UTC())
		}
	}
	return parsed
}

// wrappedRoot returns the folder of the must-gather that holds a file, which is one of the wrappers. For a file of a
// plain oc adm inspect, it returns ownRoot.
func wrappedRoot(input tree, wrappers []tree, file archive.File, ownRoot string) string {
	for _, wrapper := range slices.Backward(wrappers) {
		if strings.HasPrefix(file.Path, wrapper.root) {
			return wrapper.root[len(input.root):]
		}
	}
	return ownRoot
}
