package pins

import (
	"cmp"
	"errors"
	"io"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/inquest/inquest/internal/images/registry"
)

// This file finds image references that are split over several YAML keys, as in {repository: web, tag: v1}.

// structuredReferences finds the references that are spread over several keys.
func structuredReferences(files *tree, name, text string) ([]reference, error) {
	hasKey := func(key string) bool { return strings.Contains(text, key+":") || strings.Contains(text, key+`":`) }
	if !slices.ContainsFunc([]string{"tag", "digest", "newTag", "registry"}, hasKey) && !strings.Contains(text, "oci://") {
		return nil, nil
	}
	reader := valuesReader{files: files, name: name}
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); err != nil {
			// Any other file may be a template, which is not YAML and is left to literalReferences.
			if errors.Is(err, io.EOF) || path.Base(name) != "values.yaml" || strings.Contains(text, "{{") {
				err = nil
			}
			return reader.refs, err
		}
		reader.walk(&document, "")
	}
}

// valuesReader gathers the references in one YAML file.
type valuesReader struct {
	files *tree
	name  string
	refs  []reference
}

// field returns the node under a key of a mapping, or an empty node.
func field(mapping *yaml.Node, key string) *yaml.Node {
	for i := 0; mapping.Kind == yaml.MappingNode && i+1 < len(mapping.Content); i += 2 {
		if value := mapping.Content[i+1]; mapping.Content[i].Value == key {
			return cmp.Or(value.Alias, value)
		}
	}
	return &yaml.Node{}
}

// scalar returns the value under a key as it was written, so that the tag 1.10 does not become 1.1.
func scalar(mapping *yaml.Node, key string) string {
	if value := field(mapping, key); value.Kind == yaml.ScalarNode && value.Tag != "!!null" {
		return value.Value
	}
	return ""
}

// walk finds the references at and below a node. address is the nearest registry.address above it, which some charts
// set for all their images.
func (v *valuesReader) walk(node *yaml.Node, address string) {
	if node.Kind == yaml.MappingNode {
		address = cmp.Or(scalar(field(node, "registry"), "address"), address)
		v.readImage(node, address)
		v.readArtifacts(node)
	}
	for _, child := range node.Content {
		v.walk(child, address)
	}
}

// readImage reads a mapping with a repository and a tag or digest, or an entry of a Kustomization's images.
func (v *valuesReader) readImage(node *yaml.Node, address string) {
	repository, tagKey := cmp.Or(scalar(node, "repository"), scalar(node, "image")), "tag"
	if path.Base(v.name) == "kustomization.yaml" && repository == "" {
		repository, tagKey = cmp.Or(scalar(node, "newName"), scalar(node, "name")), "newTag"
	}
	if repository == "" {
		return
	}
	tag, digest := scalar(node, tagKey), scalar(node, "digest")
	line := field(node, tagKey).Line
	if before, after, holdsDigest := strings.Cut(tag, "@"); holdsDigest {
		tag, digest = before, after
	} else if digest != "" {
		line = field(node, "digest").Line
	} else if tag == "" && line > 0 {
		tag = v.appVersion()
	}
	line = cmp.Or(line, field(node, "repository").Line, field(node, "image").Line)
	first, _, isPath := strings.Cut(repository, "/")
	if host := cmp.Or(scalar(node, "registry"), address); host != "" && (!isPath || !strings.ContainsAny(first, ".:")) {
		repository = strings.TrimSuffix(host, "/") + "/" + repository
	}
	v.add(repository, tag, digest, line, false)
}

// appVersion returns the appVersion of the chart beside the file. An empty tag in a chart's values stands for it.
func (v *valuesReader) appVersion() string {
	var chart struct {
		AppVersion string `yaml:"appVersion"`
	}
	text, _ := v.files.Text(path.Join(path.Dir(v.name), "Chart.yaml"))
	if yaml.Unmarshal([]byte(text), &chart) != nil {
		return ""
	}
	return chart.AppVersion
}

// readArtifacts reads `xUrl: oci://...` with `xRef: digest=...` or `tag=...`, and Flux's url with ref.
func (v *valuesReader) readArtifacts(node *yaml.Node) {
	for i := 0; i+1 < len(node.Content); i += 2 {
		repository, isArtifact := strings.CutPrefix(node.Content[i+1].Value, "oci://")
		if !isArtifact {
			continue
		}
		ref := field(node, strings.NewReplacer("Url", "Ref", "URL", "Ref", "url", "ref").Replace(node.Content[i].Value))
		parts := map[string]string{"tag": scalar(ref, "tag"), "digest": scalar(ref, "digest")}
		for part := range strings.SplitSeq(ref.Value, ",") {
			key, value, _ := strings.Cut(part, "=")
			parts[key] = value
		}
		v.add(repository, parts["tag"], parts["digest"], cmp.Or(field(ref, "digest").Line, ref.Line, node.Content[i].Line), true)
	}
}

// add records a reference, if its parts make a valid one with a tag or a digest.
func (v *valuesReader) add(repository, tag, digest string, line int, artifact bool) {
	if tag != "" {
		repository += ":" + tag
	}
	if digest != "" {
		repository += "@" + digest
	}
	if parsed, err := registry.Parse(repository); err == nil && parsed.Tag+parsed.Digest != "" && !strings.HasPrefix(repository, "sha256:") {
		v.refs = append(v.refs, reference{parsed, v.name, line, artifact})
	}
}
