package codec

import (
	"bytes"
	"cmp"
	"encoding/json"
	"path"
	"strings"
	"unicode"

	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// This file reads the lists that old versions of kubectl cluster-info dump wrote. They hold Kubernetes' internal Go
// types: the metadata is inline, no item has a kind, and all other fields have their Go names, such as "PodIP".

var (
	internalStart = lazy.Regexp(`\A\{\s*"name":`)
	// firstWord captures the capitals of a name's first word: "P" in PodIP, and "DNS" in DNSPolicy.
	firstWord = lazy.Regexp(`^(?:([A-Z]+)[A-Z][a-z]|([A-Z]+))`)

	renamedFields = map[string]string{"LastTerminationState": "lastState"}
	// keyedByUser holds the fields whose keys are data, and must keep their case.
	keyedByUser = map[string]bool{"Selector": true, "NodeSelector": true}
)

// inAPIForm rewrites the items of such a list as an API server would send them. It returns other items as they are.
func inAPIForm(items [][]byte) [][]byte {
	if len(items) == 0 || !internalStart.Match(items[0]) || !bytes.Contains(items[0], []byte(`"selfLink"`)) {
		return items
	}
	converted := make([][]byte, len(items))
	for i, item := range items {
		converted[i] = item
		if checkObjectSize(item) != nil {
			continue
		}
		fields := unstructuredOf(item)
		link, _ := fields["selfLink"].(string)
		if kind := kinds.OfRead(path.Base(path.Dir(link))); kind != nil {
			object := withMetadata(fields)
			object["kind"] = kind.Name
			converted[i], _ = json.Marshal(object) // it was just decoded
		}
	}
	return converted
}

// withMetadata converts an object or a pod template. Only the fields of its metadata start in lower case.
func withMetadata(fields map[string]any) map[string]any {
	metadata := map[string]any{}
	for name, value := range fields {
		if strings.IndexFunc(name, unicode.IsLower) == 0 {
			metadata[name] = value
			delete(fields, name)
		}
	}
	object := withAPINames(fields)
	object["metadata"] = metadata
	return object
}

func withAPINames(fields map[string]any) map[string]any {
	renamed := map[string]any{}
	for name, value := range fields {
		template, isMap := value.(map[string]any)
		switch {
		case isMap && name == "Template":
			value = withMetadata(template)
		case !keyedByUser[name]:
			value = withAPINamesIn(value)
		}
		renamed[cmp.Or(renamedFields[name], apiName(name))] = value
	}
	return renamed
}

func withAPINamesIn(value any) any {
	switch value := value.(type) {
	case map[string]any:
		return withAPINames(value)
	case []any:
		for i, item := range value {
			value[i] = withAPINamesIn(item)
		}
	}
	return value
}

func apiName(goName string) string {
	m := firstWord.FindStringSubmatch(goName)
	if m == nil {
		return goName
	}
	word := cmp.Or(m[1], m[2])
	return strings.ToLower(word) + goName[len(word):]
}
