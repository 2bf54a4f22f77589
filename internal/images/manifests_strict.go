package images

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

var (
	// describingKey holds text about images, such as a schema's examples, that nothing pulls.
	describingKey = regexp.MustCompile(`(?i)^metadata$|(annotations|labels|schema)$`)
	// pushKey is narrower than written, as a key may be an image's own name, such as push-gateway.
	pushKey     = regexp.MustCompile(`(?i)^(images?[-_]?)?(destination|dest|output|push|cache-?to)s?([-_]?image.*)?$`)
	passwordKey = regexp.MustCompile(`(?i)pass(word|wd|phrase)?$`)
	// partKeys name the repository in a mapping that spells a reference in parts.
	partKeys = []string{"name", "repository", "reference"}
)

// position is where a node is in its object.
type position struct {
	path string
	// name is what the value would be called if it were an env variable.
	name string
	// belowImage is set at and below a key whose name contains "image".
	belowImage bool
}

func (p position) child(key string) position {
	child := position{strings.TrimPrefix(p.path+"."+key, "."), key, p.belowImage || strings.Contains(strings.ToLower(key), "image")}
	// In images: {externalSecrets: REF}, the key names an image and not a secret.
	if strings.HasSuffix(strings.ToLower(p.name), "images") && !passwordKey.MatchString(key) {
		child.name += "Image"
	}
	return child
}

// strict finds what walk leaves: unmistakable references at any depth below a key whose name contains "image".
func (f *finder) strict(node *yaml.Node, at position) {
	node = unalias(node)
	if node.Kind == yaml.ScalarNode {
		f.strictValue(scalar(node), node, at)
		return
	}
	step := visit{node: node, key: at.name, strict: true, belowImage: at.belowImage}
	if f.walked[step] {
		return
	}
	f.walked[step] = true
	for _, item := range items(node) {
		f.strict(item, at)
	}
	if repository := textOf(node, "repository"); at.belowImage && repository != "" && field(node, "image") == nil {
		f.strictValue(assemble(cmp.Or(textOf(node, "name"), repository), node, true), node, at)
	}
	for key, value := range fields(node) {
		switch {
		case describingKey.MatchString(key), pushKey.MatchString(key), at.path == "" && key == "status":
		case holdsVariables(key), holdsArguments(key), f.judged[node] && slices.Contains(partKeys, key):
		case key == "name" && isReplacement(node):
		default:
			f.strict(value, at.child(key))
		}
	}
}

func (f *finder) strictValue(text string, node *yaml.Node, at position) {
	if !at.belowImage || f.judged[node] || holdsSecret(at.name) {
		return
	}
	for _, ref := range unmistakable(text) {
		f.add(ref, node, at.path, "")
	}
}

// isReplacement recognises an entry of a Kustomization's images, whose name is the image that is not pulled.
func isReplacement(node *yaml.Node) bool {
	return field(node, "newName") != nil || field(node, "newTag") != nil
}
