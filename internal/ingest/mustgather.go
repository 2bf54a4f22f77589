package ingest

import (
	"cmp"
	"strings"
	"time"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/archive"
	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// mustGather finds the output of oc adm inspect, and of oc adm must-gather, which wraps one such tree per image.
type mustGather struct{}

var (
	inspectRoot = lazy.Regexp(`^(.*?/)??(?:cluster-scoped-resources/|namespaces/[^/]+/core/)`)
	// inspectObjects matches <group>/<plural>.yaml, a list, and <group>/<plural>/<name>.yaml.
	inspectObjects   = lazy.Regexp(`(?:^|/)(?:cluster-scoped-resources|namespaces/([^/]+))/([^/]+)/([^/]+?)(/[^/]+)?\.(?:yaml|json)$`)
	inspectNamespace = lazy.Regexp(`(?:^|/)namespaces/([^/]+)/([^/]+)\.yaml$`)
	inspectLog       = lazy.Regexp(`(?:^|/)namespaces/([^/]+)/pods/([^/]+)/([^/]+)/[^/]+/logs/(current|previous)(?:\.insecure)?\.log$`)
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
			root := m[1]
			for _, wrapper := range wrappers {
				if strings.HasPrefix(file.Path, wrapper.root) {
					root = wrapper.root[len(input.root):]
				}
			}
			roots = append(roots, root)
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
	evidence := t.readEach(func(into *bundle.Evidence, file archive.File) {
		if m := inspectLog.FindStringSubmatch(t.name(file)); m != nil {
			// The file is created before the request is made, so an empty one means nothing.
			if len(file.Data) > 0 {
				addLog(into, file, bundle.Log{Namespace: m[1], Pod: m[2], Container: m[3], Previous: m[4] == "previous"})
			}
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
	evidence.Time = inspectTime(t)
	return evidence
}

// addMaskedSecrets keeps the names. oc has masked the data, so a record of Helm's that does not decode is no damage.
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
