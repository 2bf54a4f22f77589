package redact

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/inquest/inquest/internal/base/lazy"
)

const argoGroup = "argoproj.io/"

var (
	// settingKeys hold the settings of an Application's sources, and what an ApplicationSet makes them from.
	settingKeys = wordSet(`helm plugin jsonnet kustomize elements values info`)
	// yamlKeys hold more of them, as YAML in a string.
	yamlKeys = wordSet(`values patch templatePatch elementsYaml manifests`)
	urlUser  = lazy.Regexp(`^([a-z+]+://)([^/]*)@`)
)

// SourceSecrets returns the secrets in the sources of an Argo CD Application or ApplicationSet, wherever it
// repeats them. Any other object has none.
func SourceSecrets(object map[string]any) []string {
	if apiVersion, _ := object["apiVersion"].(string); !strings.HasPrefix(apiVersion, argoGroup) {
		return nil
	}
	var found secretList
	for _, part := range []string{"spec", "operation", "status"} {
		found.fromSources(object[part], part)
	}
	return found.sorted()
}

func (l *secretList) fromSources(v any, key string) {
	if settingKeys[key] {
		l.fromValues(v, key, false)
	}
	switch v := v.(type) {
	case string:
		if yamlKeys[key] {
			l.fromYAML(v)
		}
		if user := urlUser.FindStringSubmatch(v); user != nil {
			// A user with no password is a token, unless the path names it too.
			l.fromString(v, false)
			l.fromString(user[2], !strings.Contains(user[2], ":") && strings.Count(v, user[2]) == 1)
		}
	case []any:
		for _, item := range v {
			l.fromSources(item, key)
		}
	case map[string]any:
		for child, value := range v {
			l.fromSources(value, child)
		}
		// A plugin's parameter has its value under the name of its type.
		if name, _ := v["name"].(string); key == "parameters" {
			l.fromValues([]any{v["string"], v["array"], v["map"]}, name, classifyKey(name) != plainKey)
		}
	}
}

func (l *secretList) fromYAML(text string) {
	l.fromString(text, false)
	var document yaml.Node
	if yaml.Unmarshal([]byte(text), &document) == nil {
		l.fromValues(stringsOf(&document), "", false)
	}
}

// stringsOf decodes YAML with every scalar as a string. It follows no alias, so a small text stays small.
func stringsOf(node *yaml.Node) any {
	switch node.Kind {
	case yaml.ScalarNode:
		return node.Value
	case yaml.MappingNode:
		members := map[string]any{}
		for i := 0; i+1 < len(node.Content); i += 2 {
			members[node.Content[i].Value] = stringsOf(node.Content[i+1])
		}
		return members
	default:
		var items []any
		for _, item := range node.Content {
			items = append(items, stringsOf(item))
		}
		return items
	}
}

func withoutUser(url string) string { return urlUser.ReplaceAllString(url, "$1") }
