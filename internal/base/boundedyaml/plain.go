package boundedyaml

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	yamlv3 "go.yaml.in/yaml/v3"
)

// appendPlain writes a parsed node as JSON, which saves building maps only to encode them again.
// It reports false on whatever Kubernetes does not print, such as an alias, a tag, a repeated key or the number 0x1F.
// YAML's versions disagree on those, so they are left to Kubernetes's own library.
func appendPlain(json []byte, node *yamlv3.Node) (_ []byte, ok bool) {
	if node.Style&yamlv3.TaggedStyle != 0 {
		return nil, false
	}
	switch node.Kind {
	case yamlv3.DocumentNode:
		return appendPlain(json, node.Content[0])
	case yamlv3.ScalarNode:
		return appendScalar(json, node)
	case yamlv3.SequenceNode:
		return appendSequence(json, node.Content)
	case yamlv3.MappingNode:
		return appendMapping(json, node.Content)
	}
	return nil, false
}

func appendSequence(json []byte, items []*yamlv3.Node) (_ []byte, ok bool) {
	json = append(json, '[')
	for i, item := range items {
		if i > 0 {
			json = append(json, ',')
		}
		if json, ok = appendPlain(json, item); !ok {
			return nil, false
		}
	}
	return append(json, ']'), true
}

// appendMapping sorts the keys, as Kubernetes's library does.
func appendMapping(json []byte, keysAndValues []*yamlv3.Node) (_ []byte, ok bool) {
	pairs := make([][2]*yamlv3.Node, 0, 16)
	for pair := range slices.Chunk(keysAndValues, 2) {
		pairs = append(pairs, [2]*yamlv3.Node(pair))
	}
	slices.SortFunc(pairs, func(a, b [2]*yamlv3.Node) int { return strings.Compare(a[0].Value, b[0].Value) })
	json = append(json, '{')
	for i, pair := range pairs {
		key, value := pair[0], pair[1]
		if i > 0 && key.Value == pairs[i-1][0].Value {
			return nil, false
		}
		if i > 0 {
			json = append(json, ',')
		}
		start := len(json)
		if json, ok = appendPlain(json, key); !ok || json[start] != '"' {
			return nil, false
		}
		if json, ok = appendPlain(append(json, ':'), value); !ok {
			return nil, false
		}
	}
	return append(json, '}'), true
}

// appendScalar appends a scalar as JSON. ok is false for one that needs the full converter, such as a float or the old
// boolean "yes".
func appendScalar(json []byte, node *yamlv3.Node) (_ []byte, ok bool) {
	isQuotedOrBlock := node.Style != 0
	switch {
	case isQuotedOrBlock, node.Tag == "!!str" && !isOldBoolean(node.Value), node.Tag == "!!timestamp":
		json, err := jsontext.AppendQuote(json, node.Value)
		return json, err == nil
	case node.Tag == "!!null":
		return append(json, "null"...), true
	case node.Value == "true", node.Value == "false", node.Tag == "!!int" && isDecimal(node.Value):
		return append(json, node.Value...), true
	}
	return nil, false
}

// isOldBoolean recognises the words that YAML 1.1, and so Kubernetes, takes for true and false.
func isOldBoolean(word string) bool {
	switch word {
	case "y", "Y", "yes", "Yes", "YES", "on", "On", "ON", "n", "N", "no", "No", "NO", "off", "Off", "OFF":
		return true
	}
	return false
}

func isDecimal(number string) bool { return number != "-0" && jsontext.Value(number).IsValid() }
