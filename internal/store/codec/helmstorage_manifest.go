package codec

import (
	"encoding/base64"
	"iter"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/secret/redact"
)

// maxParsedDocument is above what the API server accepts for one object. A larger document is not parsed, and only its
// kind, namespace and name are read.
const maxParsedDocument = 2 << 20

// renderedObjects reads the names and images out of rendered manifests, and gathers their secrets.
type renderedObjects struct {
	secrets []string
}

// scan lists the objects in a release's manifest. It parses only the documents that need it, and skims the others for
// their kind and name.
func (r *renderedObjects) scan(manifest string) []bundle.ReleaseObject {
	var objects []bundle.ReleaseObject
	for doc := range manifestDocuments(manifest) {
		ref := skimRef(doc)
		// Decoding into nodes expands no aliases, and tolerates the duplicate keys that charts render.
		var root yaml.Node
		if needsParsing(ref, doc) && yaml.Unmarshal([]byte(doc), &root) == nil && len(root.Content) > 0 {
			objects = append(objects, r.read(root.Content[0])...)
		} else if ref.Kind != "" && ref.Name != "" {
			objects = append(objects, bundle.ReleaseObject{Ref: ref})
		}
	}
	return objects
}

// manifestDocuments splits a YAML stream at its "---" lines.
func manifestDocuments(stream string) iter.Seq[string] {
	return strings.SplitSeq(strings.TrimPrefix(stream, "---"), "\n---")
}

// needsParsing is false for documents that hold no images or secrets, such as CRDs and RBAC, which are most of a
// chart.
func needsParsing(ref bundle.Ref, doc string) bool {
	switch {
	case len(doc) > maxParsedDocument:
		return false
	case ref.Kind == "", ref.Name == "", ref.Kind == "Secret":
		return true
	case ref.Kind == "CustomResourceDefinition", ref.Kind == "ConfigMap":
		return false
	}
	return strings.Contains(doc, "image") || strings.Contains(doc, "env")
}

// skimRef reads kind, name and namespace from a document in block style, without parsing it.
// It leaves the name empty when the metadata needs a parser.
func skimRef(doc string) bundle.Ref {
	var ref bundle.Ref
	var inMetadata, sawMetadata, unsure bool
	indent := 0
	for line := range strings.Lines(doc) {
		text := strings.TrimLeft(line, " ")
		depth := len(line) - len(text)
		isBlankOrComment := text == "" || strings.IndexByte("#\r\n", text[0]) >= 0
		if isBlankOrComment || depth > 0 && !inMetadata {
			continue
		}
		key, value, _ := strings.Cut(text, ":")
		if depth == 0 {
			if key == "kind" {
				ref.Kind = skimScalar(value)
			}
			inMetadata = key == "metadata"
			if !inMetadata && sawMetadata && ref.Kind != "" {
				break
			}
			sawMetadata = sawMetadata || inMetadata
			continue
		}
		if indent == 0 {
			indent = depth
		}
		if depth == indent && key == "name" {
			ref.Name = skimScalar(value)
		} else if depth == indent && key == "namespace" {
			ref.Namespace = skimScalar(value)
			unsure = ref.Namespace == ""
		}
	}
	if unsure {
		ref.Name = ""
	}
	return ref
}

// skimScalar returns a one-word scalar, or "" for anything else. The result is a copy, so that it does not keep the
// whole manifest in memory.
func skimScalar(value string) string {
	value, _, _ = strings.Cut(value, " #")
	value = strings.Trim(value, " \t\r\n\"'")
	if value == "null" || strings.ContainsAny(value, ` &*!|>{[\~`) {
		return ""
	}
	return strings.Clone(value)
}

func (r *renderedObjects) read(node *yaml.Node) []bundle.ReleaseObject {
	metadata := yamlMember(node, "metadata")
	object := bundle.ReleaseObject{Ref: bundle.Ref{
		Kind:      yamlText(yamlMember(node, "kind")),
		Namespace: yamlText(yamlMember(metadata, "namespace")),
		Name:      yamlText(yamlMember(metadata, "name")),
	}}
	if items := yamlMember(node, "items"); items != nil && strings.HasSuffix(object.Kind, "List") {
		var objects []bundle.ReleaseObject
		for _, item := range items.Content {
			objects = append(objects, r.read(item)...)
		}
		return objects
	}
	switch object.Kind {
	case "Secret":
		r.readSecret(node)
	case "ConfigMap", "CustomResourceDefinition":
	default:
		r.readContainers(node, &object)
	}
	if object.Kind == "" || object.Name == "" {
		return nil
	}
	return []bundle.ReleaseObject{object}
}

// readSecret learns the values of a Secret in a manifest.
func (r *renderedObjects) readSecret(secret *yaml.Node) {
	seen := map[*yaml.Node]bool{}
	for _, field := range []string{"data", "stringData"} {
		for _, node := range yamlMembers(yamlMember(secret, field)) {
			if seen[node.Alias] {
				continue
			} else if node.Alias != nil {
				seen[node.Alias] = true
			}
			value := yamlText(node)
			if decoded, err := base64.StdEncoding.DecodeString(value); err == nil && field == "data" {
				value = string(decoded)
			}
			r.secrets = append(r.secrets, redact.EnvSecrets("secret", value)...)
		}
	}
}

// readContainers finds images and env wherever they are, as custom resources embed pod templates too.
func (r *renderedObjects) readContainers(node *yaml.Node, object *bundle.ReleaseObject) {
	if node.Kind == yaml.SequenceNode {
		for _, item := range node.Content {
			r.readContainers(item, object)
		}
	}
	for key, value := range yamlMembers(node) {
		switch text := yamlText(value); {
		case key == "image" && text != "":
			text = redact.Identifier(text)
			if isImageText(text) && !slices.Contains(object.Images, text) && len(object.Images) < maxObjectImages {
				object.Images = append(object.Images, text)
			}
		case key == "env" && value.Kind == yaml.SequenceNode:
			r.readVariables(value.Content)
		case (key == "args" || key == "command") && value.Kind == yaml.SequenceNode:
			var args []string
			for _, arg := range value.Content {
				args = append(args, yamlText(arg))
				r.readContainers(arg, object)
			}
			r.secrets = append(r.secrets, redact.ArgumentSecrets(args)...)
		default:
			r.readContainers(value, object)
		}
	}
}

// readVariables learns the secrets in the entries of a container's env.
func (r *renderedObjects) readVariables(entries []*yaml.Node) {
	for _, env := range entries {
		if literal := yamlMember(env, "value"); literal != nil && literal.Kind == yaml.ScalarNode {
			r.secrets = append(r.secrets, redact.EnvSecrets(yamlText(yamlMember(env, "name")), literal.Value)...)
		}
	}
}

const maxObjectImages = 256

// isImageText reports whether a value may be kept as an image. A misspelt image is kept, as it may be the cause of the
// failure. A URL or an inline picture is not.
func isImageText(s string) bool {
	const longestImage = 512
	return len(s) <= longestImage && !strings.Contains(s, "\n") && !strings.Contains(s, "://")
}

func yamlMembers(node *yaml.Node) iter.Seq2[string, *yaml.Node] {
	return func(yield func(string, *yaml.Node) bool) {
		if node == nil || node.Kind != yaml.MappingNode {
			return
		}
		for i := 0; i+1 < len(node.Content); i += 2 {
			if !yield(node.Content[i].Value, node.Content[i+1]) {
				return
			}
		}
	}
}

func yamlMember(node *yaml.Node, name string) (member *yaml.Node) {
	for key, value := range yamlMembers(node) {
		if key == name {
			member = value
		}
	}
	return member
}

// yamlText returns the value of a scalar, or of an alias to one.
func yamlText(node *yaml.Node) string {
	if node != nil && node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	if node == nil || node.Kind != yaml.ScalarNode || node.Tag == "!!null" {
		return ""
	}
	return node.Value
}
