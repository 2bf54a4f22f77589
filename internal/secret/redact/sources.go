package redact

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/tools"
)

var urlUser = lazy.Regexp(`^([a-z+]+://)([^/]*)@`)

// SourceSecrets returns the secrets in a deployer's object, under the keys that package tools lists for that deployer.
// It searches the spec, the operation and the status, since an Argo CD Application, for example, has its Helm values in
// the spec and again in the status.
func SourceSecrets(object map[string]any) []string {
	apiVersion, _ := object["apiVersion"].(string)
	tool := tools.OfGroup(kinds.GroupOf(apiVersion))
	if tool == nil || len(tool.Secrets.SettingKeys)+len(tool.Secrets.YAMLKeys) == 0 {
		return nil
	}
	var found secretList
	for _, part := range []string{"spec", "operation", "status"} {
		found.fromSources(&tool.Secrets, object[part], part)
	}
	return found.sorted()
}

// fromSources learns the secrets in a release's spec: in the fields that where names, and in the user part of URLs.
func (l *secretList) fromSources(where *tools.Secrets, v any, key string) {
	if slices.Contains(where.SettingKeys, key) {
		l.fromValues(v, key, false)
	}
	switch v := v.(type) {
	case string:
		if slices.Contains(where.YAMLKeys, key) {
			l.fromYAML(v)
		}
		if user := urlUser.FindStringSubmatch(v); user != nil {
			// A user with no password is a token, unless the path names it too.
			l.fromString(v, false)
			l.fromString(user[2], !strings.Contains(user[2], ":") && strings.Count(v, user[2]) == 1)
		}
	case []any:
		for _, item := range v {
			l.fromSources(where, item, key)
		}
	case map[string]any:
		for child, value := range v {
			l.fromSources(where, value, child)
		}
		// An Argo CD plugin parameter has its value under the name of its type: string, array or map.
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
