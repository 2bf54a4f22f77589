package images

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/inquest/inquest/internal/base/lazy"
)

// This file is the second pass over a manifest. finder.walk reads the fields that are known to hold images. This pass
// looks under any key with "image" in its name, and is strict about what it takes for a reference.

var (
	// describingKey matches the keys whose values may mention an image that nothing pulls, such as a schema's examples.
	describingKey = lazy.Regexp(`(?i)^metadata$|(annotations|labels|schema)$`)
	// pushKey matches the keys that say where an image is pushed. Unlike the pattern "written", it must match the whole
	// key, because a key may be the name of an image, such as push-gateway.
	pushKey     = lazy.Regexp(`(?i)^(images?[-_]?)?(destination|dest|output|push|cache-?to)s?([-_]?image.*)?$`)
	passwordKey = lazy.Regexp(`(?i)pass(word|wd|phrase)?$`)
	// partKeys are the keys that can hold the repository when a reference is split up, as in {repository: web, tag: v1}.
	partKeys = []string{"name", "repository", "reference"}
)

// position is where a node is in its object.
type position struct {
	path string
	// name is the key of the value. holdsSecret checks it as it would the name of an env variable.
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

// strict finds the images that walk does not. It looks at any depth below a key whose name contains "image", and takes
// only values that cannot be anything but a reference.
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
		f.strictValue(assemble(cmp.Or(textOf(node, "name"), repository), node), node, at)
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

// strictValue adds the references in one value, unless walk has already taken it or it may be a secret.
func (f *finder) strictValue(text string, node *yaml.Node, at position) {
	if !at.belowImage || f.judged[node] || holdsSecret(at.name) {
		return
	}
	for _, ref := range unmistakable(text) {
		f.add(ref, node, at.path, "")
	}
}

// isReplacement reports whether a node is an entry of a Kustomization's images. Its name is the image to be replaced, which is never pulled.
func isReplacement(node *yaml.Node) bool {
	return field(node, "newName") != nil || field(node, "newTag") != nil
}
