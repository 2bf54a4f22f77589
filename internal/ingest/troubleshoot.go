package ingest

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/archive"
	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// troubleshoot finds the support bundles of troubleshoot.sh.
type troubleshoot struct{}

var (
	// supportList matches <resource>.json and <resource>/<namespace>.json.
	supportList = lazy.Regexp(`^cluster-resources/(custom-resources/)?([^/]+?)(?:/([^/]+))?\.(json|yaml)$`)
	// supportLogError matches the file that says why a log is missing.
	supportLogError = lazy.Regexp(`^cluster-resources/pods/logs/([^/]+)/([^/]+)/([^/]+)-logs-errors\.log$`)
)

func (troubleshoot) find(input tree) (captures []*capture) {
	for _, t := range input.holding("cluster-resources/") {
		if t.has("cluster-resources/pods/", "cluster-resources/nodes.json", "cluster-resources/namespaces.json") ||
			bytes.Contains(t.data("version.yaml"), []byte("SupportBundle")) {
			captures = append(captures, newCapture("support-bundle", t.root, rankReport, func() *bundle.Evidence { return readSupportBundle(t) }))
		}
	}
	return captures
}

func readSupportBundle(t tree) *bundle.Evidence {
	evidence := t.readEach(func(into *bundle.Evidence, file archive.File) {
		name := t.name(file)
		if m := supportLogError.FindStringSubmatch(name); m != nil {
			addLogGap(into, suffixedLog(m[1], m[2], m[3]), bundle.Failed, string(file.Data))
		} else if m := supportList.FindStringSubmatch(name); m != nil {
			// A custom resource is saved as both YAML and JSON, with the same content.
			if m[4] == "json" || !t.has(strings.TrimSuffix(name, "yaml")+"json") {
				addSupportList(into, file, m[1] != "", m[2], m[3])
			}
		} else if strings.HasPrefix(name, "helm/") && stem(name) != "errors" {
			addHelmHistory(into, file)
		} else if strings.HasPrefix(name, "node-metrics/") {
			addKubeletSummary(into, file)
		}
	})
	addPodLogs(evidence, slices.DeleteFunc(slices.Clone(t.files), func(file archive.File) bool { return supportLogError.MatchString(t.name(file)) }))
	vouchForSupportBundle(evidence, t)
	withdrawDoubted(evidence)
	return evidence
}

// addSupportList adds one file of a support bundle's cluster-resources folder: a list of objects, or the errors from
// listing them.
func addSupportList(evidence *bundle.Evidence, file archive.File, custom bool, resource, namespace string) {
	plural, group, _ := strings.Cut(resource, ".")
	failed, isErrors := strings.CutSuffix(resource, "-errors")
	switch {
	case isErrors:
		addSupportErrors(evidence, file, failed)
	case resource == kinds.Namespace.Plural: // it may hold only those that were asked for
		addObjectsOrGap(evidence, file, kinds.Namespace.Name)
	case custom, listedKind(plural, group) != nil:
		addList(evidence, file, resourceOf(plural, group), namespace)
	case file.IsLong(), bytes.Contains(file.Data, []byte(`"metadata"`)):
		// troubleshoot.sh has its own names for these files.
		// Those without "metadata" hold permissions and API discovery, and are skipped.
		addList(evidence, file, "", namespace)
	}
}

// customReleaseKinds are the kinds of release that a cluster may lack.
func customReleaseKinds() []*kinds.Kind {
	return slices.DeleteFunc(kinds.Listed(), func(kind *kinds.Kind) bool { return !kind.Is(kinds.Release) || !kind.Custom })
}

// addSupportErrors reads an errors file.
// It holds an array of messages, or a map from a namespace or a custom resource to a message.
func addSupportErrors(evidence *bundle.Evidence, file archive.File, resource string) {
	var messages []string
	byKey := map[string]string{}
	if json.Unmarshal(file.Data, &messages) == nil && len(messages) > 0 {
		byKey[""] = messages[0]
	} else if json.Unmarshal(file.Data, &byKey) != nil && messages == nil {
		byKey = map[string]string{"": file.Path + " reports an error"}
	}
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		failed := func(what, namespace string) {
			evidence.Reads = append(evidence.Reads, bundle.Read{What: what, Namespace: namespace, Outcome: outcomeOf(byKey[key]), Detail: firstLine(byKey[key])})
		}
		plural, group, namesResource := strings.Cut(key, ".")
		switch kind := listedKind(resource, ""); {
		case kind != nil:
			failed(kind.Plural, key)
		case resource != "custom-resources":
		case namesResource:
			failed(resourceOf(plural, group), "")
		default: // listing the definitions failed
			for _, kind := range customReleaseKinds() {
				failed(kind.Plural, "")
			}
		}
	}
}

// vouchForSupportBundle records the complete reads that the files only imply.
// A custom resource with no file has no objects, and a resource that was listed in every namespace was listed for the whole cluster.
func vouchForSupportBundle(evidence *bundle.Evidence, t tree) {
	namespaces, all := supportNamespaces(t.data("cluster-resources/namespaces.json"))
	// The collector skips a namespace in which it may not get pods, although namespaces.json lists it.
	visited := slices.DeleteFunc(slices.Clone(namespaces), func(namespace string) bool { return !t.has("cluster-resources/pods/" + namespace + ".json") })
	definitions := t.data("cluster-resources/custom-resource-definitions.json")
	for _, kind := range customReleaseKinds() {
		what, resource, folder := kind.Plural, kind.Plural+"."+kind.Group, "cluster-resources/custom-resources/"
		switch defined := bytes.Contains(definitions, []byte(`"`+resource+`"`)); {
		case t.has(folder+resource+"/") || defined && t.has(folder):
			for _, namespace := range visited {
				evidence.Reads = append(evidence.Reads, bundle.Read{What: what, Namespace: namespace, Outcome: bundle.OK})
			}
		case !defined && bytes.Contains(definitions, []byte("CustomResourceDefinitionList")) && json.Valid(definitions):
			evidence.Reads = append(evidence.Reads, bundle.Read{What: what, Outcome: bundle.NotServed})
		}
	}
	listed, resources := map[bundle.Read]bool{}, map[string]bool{}
	for _, read := range evidence.Reads {
		listed[read], resources[read.What] = true, true
	}
	for _, what := range slices.Sorted(maps.Keys(resources)) {
		missed := func(namespace string) bool {
			return !listed[bundle.Read{What: what, Namespace: namespace, Outcome: bundle.OK}]
		}
		if all && !slices.ContainsFunc(namespaces, missed) {
			evidence.Reads = append(evidence.Reads, bundle.Read{What: what, Outcome: bundle.OK})
		}
	}
}

// supportNamespaces returns the namespaces in scope. The file is a list if that is all of them, and else an array or one object.
func supportNamespaces(data []byte) (names []string, all bool) {
	var list struct {
		metav1.ObjectMeta `json:"metadata"`
		Items             []metav1.PartialObjectMetadata `json:"items"`
	}
	if json.Unmarshal(data, &list) == nil {
		all = len(list.Items) > 0
	} else if json.Unmarshal(data, &list.Items) != nil {
		return nil, false
	}
	names = []string{list.Name}
	for _, item := range list.Items {
		names = append(names, item.Name)
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" }), all
}
