package compare

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// This file turns a part of a built-in kind's manifest into fields, which are named by their paths.

// commonDefaults holds the values that the API server fills in for pod templates and for several kinds, by field name.
var commonDefaults = map[string]string{
	"terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File", "dnsPolicy": "ClusterFirst",
	"schedulerName": "default-scheduler", "terminationGracePeriodSeconds": "30", "enableServiceLinks": "true", "serviceAccountName": "default",
	"preemptionPolicy": "PreemptLowerPriority", "defaultMode": "420", "expirationSeconds": "3600", "apiVersion": "v1", "scheme": "HTTP",
	"volumeMode": "Filesystem", "operator": "Equal", "protocol": "TCP", "suspend": "false",
}

var (
	// freeText are the fields under which a user may put anything, including a secret. Their values are never shown.
	freeText = []string{"command", "httpHeaders", "httpGet", "volumeAttributes", "options"}
	// emptyMeansSomething are the fields that have an effect even when empty, as in `emptyDir: {}`.
	emptyMeansSomething = []string{"emptyDir"}
	// emptyMeansAll are the selectors and rules that match everything if they are empty, and nothing if they are absent.
	emptyMeansAll = []string{"podSelector", "namespaceSelector", "selector", "ingress", "egress"}
	// namedItems gives the noun for an item of a list whose order does not matter, and the field that names it.
	namedItems = map[string]struct{ noun, key string }{
		"volumes": {"volume", "name"}, "volumeMounts": {"the mount at", "mountPath"}, "imagePullSecrets": {"imagePullSecret", "name"},
		"webhooks": {"webhook", "name"},
	}
	// sets are the lists of words whose order does not matter. Each is one field.
	sets = []string{"accessModes", "apiGroups", "apiVersions", "operations", "resources", "policyTypes", "values", "add", "drop"}
	// sequences are the other lists of words that are one field.
	sequences = []string{"ipFamilies", "admissionReviewVersions"}
)

// spot is a place in a manifest. A finding calls it path + of, as in "securityContext.runAsUser of container web".
type spot struct {
	partOf, path, of string
	isHidden         bool
	// skipped names the fields below it that are not read.
	skipped []string
}

func (s spot) name() string { return strings.TrimPrefix(s.path, ".") + s.of }

func (s spot) below(step string) spot {
	s.path += step
	return s
}

// readRest reads all the fields of a pod's spec or of a container.
func (r fieldReader) readRest(at spot, typed any) { r.readValue(at, "", untyped(typed)) }

// readValue adds a field for each scalar at or below a value. key is the name under which the value stands.
func (r fieldReader) readValue(at spot, key string, value any) {
	if slices.Contains(at.skipped, key) {
		return
	}
	at.isHidden = at.isHidden || slices.Contains(freeText, key) || slices.Contains(r.rule.hidden, key)
	switch value := value.(type) {
	case nil:
	case map[string]any:
		if slices.Contains(emptyMeansSomething, key) {
			r.showPath(spot{partOf: at.partOf, path: at.path, of: at.of, isHidden: true}, key, "{}")
		}
		if len(value) == 0 && slices.Contains(emptyMeansAll, key) {
			r.showPath(at, key, "{}")
		}
		for child, member := range value {
			r.readValue(at.below("."+child), child, member)
		}
	case []any:
		r.readList(at, key, value)
	default:
		r.showPath(at, key, withoutContentHash(fmt.Sprint(value)))
	}
}

func (r fieldReader) readList(at spot, key string, items []any) {
	if isSet := slices.Contains(sets, key); isSet || slices.Contains(sequences, key) {
		var texts []string
		for _, item := range items {
			texts = append(texts, cmp.Or(fmt.Sprint(item), `""`))
		}
		if isSet {
			slices.Sort(texts)
		}
		r.showPath(at, key, strings.Join(texts, ","))
		return
	}
	for i, item := range items {
		if named, isNamed := namedItems[key]; isNamed {
			r.readNamedItem(at, named.noun, named.key, item)
		} else {
			r.readValue(at.below("["+strconv.Itoa(i)+"]"), key, item)
		}
	}
}

func (r fieldReader) readNamedItem(list spot, noun, key string, item any) {
	members, _ := item.(map[string]any)
	title := noun + " " + withoutContentHash(fmt.Sprint(members[key])) + list.of
	members = maps.Clone(members)
	delete(members, key)
	r.hide(list.partOf, title, "")
	r.readValue(spot{partOf: title, of: " of " + title}, "", members)
}

// showPath adds the field at a spot. Its text is not shown if the spot is hidden.
func (r fieldReader) showPath(at spot, key, text string) {
	if text == "" && !at.isHidden {
		return
	}
	f := field{value: r.withoutRunID(text), partOf: r.withoutRunID(at.partOf), mayBeMasked: true, isPath: true}
	f.isDefault = key != "" && text == cmp.Or(r.rule.defaults[at.path], r.rule.defaults[key], commonDefaults[key])
	if !at.isHidden {
		f.shown = text
	}
	r.fields[r.withoutRunID(at.name())] = f
}
