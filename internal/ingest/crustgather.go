package ingest

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/archive"
	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/stored"
	"github.com/inquest/inquest/internal/store/codec"
)

// crustGather finds the trees of crust-gather, which hold one file per object.
type crustGather struct{}

const formatCrustGather = "crust-gather"

var crustObject = lazy.Regexp(`^(?:cluster|namespaces/([^/]+))/([^/]+)/([^/]+)/[^/]+\.yaml$`)

func (crustGather) find(input tree) (captures []*capture) {
	// A collection that was cut short may lack any one of these.
	for _, t := range input.holding("collected.timestamp", "apis.json", "app-versions.yaml", "cluster/v1/") {
		if slices.ContainsFunc(t.files, func(file archive.File) bool { return crustObject.MatchString(t.name(file)) }) {
			c := newCapture(formatCrustGather, t.root, rankReport, func() *bundle.Evidence { return readCrustGather(t) })
			c.taken = parseTime(string(t.data("collected.timestamp")))
			captures = append(captures, c)
		}
	}
	return captures
}

func readCrustGather(t tree) *bundle.Evidence {
	taken := parseTime(string(t.data("collected.timestamp")))
	evidence := t.readEach(func(into *bundle.Evidence, file archive.File) {
		name := t.name(file)
		m := crustObject.FindStringSubmatch(name)
		if m == nil || isRedundant(t, name, m[1], m[2], m[3]) {
			return
		}
		patches := t.data(strings.TrimSuffix(name, ".yaml") + ".patch")
		what := crustResource(m[2], m[3])
		if what == kinds.CRD.Plural && patches == nil && !file.Verbatim {
			file.Data = withoutSpec(file.Data)
		}
		if err := addRecordedObject(into, file, patches); err != nil {
			into.Reads = append(into.Reads, failedList(file, what, m[1], err))
		}
	})
	addPodLogs(evidence, t.files)
	evidence.Time = later(evidence.Time, taken)
	evidence.Reads = append(evidence.Reads, crustReads(t)...)
	withdrawDoubted(evidence)
	return evidence
}

// crustResource names the read of the folder <group>-<version>/<kind>.
func crustResource(groupVersion, kind string) string {
	group := groupVersion[:max(0, strings.LastIndex(groupVersion, "-"))]
	if known := kinds.Spelled(kind + "." + group); known != nil {
		return known.Plural
	}
	return kinds.ReadOf(group, kind)
}

// isRedundant reports whether a file holds crust-gather's stand-in pod for a node, or an event that another file has too.
func isRedundant(t tree, name, namespace, groupVersion, kind string) bool {
	switch {
	case groupVersion == "v1" && kind == "pod":
		return isNodePod(t, namespace, strings.TrimSuffix(path.Base(name), ".yaml"))
	case strings.HasPrefix(groupVersion, "events.k8s.io-"):
		return t.has(strings.Replace(name, "/"+groupVersion+"/event/", "/v1/event/", 1))
	}
	return false
}

// withoutSpec cuts the schema out of a CRD before it is parsed. Schemas are most of a tree's YAML, and none is kept.
func withoutSpec(object []byte) []byte {
	spec, status := keyAt(object, "spec:"), keyAt(object, "status:")
	if spec < 0 || status < spec || keyAt(object[:spec], "metadata:") < 0 {
		return object
	}
	return slices.Concat(object[:spec], object[status:])
}

// isNodePod recognises the pod that crust-gather makes up to hold a node's own logs.
func isNodePod(t tree, namespace, pod string) bool {
	folder := "namespaces/" + namespace + "/v1/pod/" + pod
	return (t.has("cluster/v1/node/"+pod+".yaml") || t.has(folder+"/kubelet/")) && !bytes.Contains(t.data(folder+".yaml"), []byte("\n  phase:"))
}

// addRecordedObject adds an object's last state. In crust-gather's record mode the file holds the first state, and each
// line of patches is a JSON patch to it.
func addRecordedObject(evidence *bundle.Evidence, file archive.File, patches []byte) error {
	documents, err := jsonDocuments(file.Data)
	if len(documents) == 0 {
		return err
	}
	object, origin := documents[0].json, bundle.Origin{Source: file.Path}
	for line := range bytes.Lines(bytes.TrimSpace(patches)) {
		var patched []byte
		patched, err = applyPatch(object, line)
		if err != nil {
			break
		}
		object = patched
	}
	if bytes.Contains(object, []byte(`"crust-gather.io/`)) {
		var recorded struct {
			Metadata struct {
				Annotations map[string]string `json:"annotations"`
			} `json:"metadata"`
		}
		_ = json.Unmarshal(object, &recorded) // AddObjects reports what is wrong with it
		at := func(change string) string { return recorded.Metadata.Annotations["crust-gather.io/"+change] }
		origin.Seen, origin.Deleted = later(parseTime(at("added")), parseTime(at("updated"))), parseTime(at("deleted"))
		evidence.Time = later(origin.Seen, origin.Deleted)
	}
	if file.Verbatim {
		codec.KeepObjects(evidence, object, stored.Object{Deleted: origin.Deleted})
	}
	if problem := codec.AddObjects(evidence, object, "", origin); problem != nil {
		return problem
	}
	return err
}

// applyPatch applies one line of crust-gather's record of changes, which is a JSON patch.
func applyPatch(object, line []byte) (patched []byte, err error) {
	// The library panics on some malformed patches.
	defer func() {
		if recover() != nil {
			patched, err = nil, errBadPatch
		}
	}()
	patch, err := jsonpatch.DecodePatch(line)
	// crust-gather never writes a "copy" operation. It is refused, since a short patch of copies could double an object again and again.
	if err != nil || slices.ContainsFunc(patch, func(op jsonpatch.Operation) bool { return op.Kind() == "copy" }) {
		return nil, errBadPatch
	}
	patched, err = patch.Apply(object)
	if err != nil {
		return nil, errBadPatch
	}
	return patched, nil
}

var errBadPatch = errors.New("a recorded change does not apply, so this is an earlier state")

// crustReads records each kind that has a file as fully listed, in every namespace that the tree has. Nothing in the
// tree says whether other kinds and namespaces were empty, filtered out or never reached.
func crustReads(t tree) (reads []bundle.Read) {
	namespaces, namespaced := map[string]bool{}, map[string]bool{}
	for _, file := range t.files {
		if m := crustObject.FindStringSubmatch(t.name(file)); m != nil {
			if m[1] != "" {
				namespaces[m[1]] = true
			}
			namespaced[crustResource(m[2], m[3])] = m[1] != ""
		}
	}
	for _, what := range slices.Sorted(maps.Keys(namespaced)) {
		scope := []string{""}
		if namespaced[what] {
			scope = slices.Sorted(maps.Keys(namespaces))
		}
		for _, namespace := range scope {
			reads = append(reads, bundle.Read{What: what, Namespace: namespace, Outcome: bundle.OK})
		}
	}
	return reads
}
