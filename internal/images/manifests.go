package images

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/images/registry"
)

// This file finds the images in Kubernetes manifests, by the names of the fields that are known to hold them.
// manifests_strict.go makes a second pass for all other fields.

var (
	// podKinds hand their containers to the kubelet as they are. Any other kind may fill in or match patterns.
	podKinds = []string{"Pod", "PodTemplate", "ReplicationController", "Deployment", "DaemonSet", "StatefulSet", "ReplicaSet", "Job", "CronJob"}
	// silentKinds name images only as examples, or must not be quoted.
	silentKinds = []string{"CustomResourceDefinition", "Secret"}

	containerKey = lazy.Regexp(`^(.*[cC]ontainers?|sidecars|steps)$`)
	imageKey     = lazy.Regexp(`^(image|imageName|.*[a-z0-9]Image|.*[-_]image)$`)
	// withHost matches a reference that starts with a registry. It is loose, so that it also matches a misspelt one.
	withHost = lazy.Regexp(`^(localhost|[\w-]+(\.[\w-]+)+|[\w.-]+:\d+)/[\w./:@+-]*$`)
)

// finder walks the objects of one file.
type finder struct {
	file     string
	mentions []Mention
	err      error

	// object is the object that is being walked.
	object Use
	// walked stops aliases from multiplying the work.
	walked map[visit]bool
	// judged are the nodes that have given a mention.
	judged map[*yaml.Node]bool
}

// visit identifies a node as reached under one key. An alias can lead to the same node under several.
type visit struct {
	node *yaml.Node
	key  string
	// strict and belowImage keep the visits of the strict walk apart.
	strict, belowImage bool
}

// document reads an object or a list of them. The API leaves the kind off the items of a typed list.
func (f *finder) document(node *yaml.Node, itemKind string) {
	kind := cmp.Or(textOf(node, "kind"), itemKind)
	list := items(node)
	if strings.HasSuffix(kind, "List") {
		list = items(field(node, "items"))
	}
	for _, item := range list {
		if item.Kind != yaml.AliasNode {
			f.document(item, strings.TrimSuffix(kind, "List"))
		}
	}
	if len(list) > 0 || slices.Contains(silentKinds, kind) {
		return
	}
	if strings.HasPrefix(textOf(node, "apiVersion"), "kustomize.config.k8s.io/") && field(node, "images") != nil {
		f.err = fmt.Errorf("%s replaces images, so render it first: kubectl kustomize FOLDER | inquest images check -", f.file)
	}
	metadata := field(node, "metadata")
	f.object = Use{Kind: kind, Namespace: textOf(metadata, "namespace"), File: f.file}
	f.object.Name = cmp.Or(textOf(metadata, "name"), textOf(metadata, "generateName"))
	f.walked, f.judged = map[visit]bool{}, map[*yaml.Node]bool{}
	if kind == "ConfigMap" {
		f.variables(field(node, "data"), "data.")
		return
	}
	f.walk(node, "", "")
	f.strict(node, position{})
}

// walk finds the images at and below a node. The node is the value of key, or an item of that value, and path leads to it from the object.
func (f *finder) walk(node *yaml.Node, key, path string) {
	node = unalias(node)
	if node.Kind == yaml.ScalarNode || f.walked[visit{node: node, key: key}] {
		return
	}
	f.walked[visit{node: node, key: key}] = true
	if isAction(node) {
		f.err = cmp.Or(f.err, fmt.Errorf("%s:%d has a {{ }} in place of a value; %w", f.file, node.Line, errTemplate))
	}
	for _, item := range items(node) {
		f.walk(item, key, path)
	}
	for name, value := range fields(node) {
		at := strings.TrimPrefix(path+"."+name, ".")
		switch {
		case name == "metadata", at == "status":
			continue
		case name == "image" && containerKey.MatchString(key) && value.Kind == yaml.ScalarNode:
			f.container(node, key, value)
		case name == "image" && key == "volumes" && field(value, "reference") != nil:
			ref := textOf(value, "reference")
			f.add(ref, value, "volume "+textOf(node, "name"), whyNotPulled(ref, textOf(value, "pullPolicy")))
		case imageKey.MatchString(name) && value.Kind == yaml.ScalarNode:
			ref := scalar(value)
			if name == "image" { // a tag beside initImage belongs to another image
				ref = assemble(ref, node)
			}
			f.custom(ref, value, at)
		case imageKey.MatchString(name) && value.Kind == yaml.MappingNode:
			if field(value, "image") == nil {
				f.parts(assemble(cmp.Or(textOf(value, "name"), textOf(value, "repository")), value), value, at)
			}
		case holdsVariables(name):
			f.variables(value, "env ")
			continue
		case holdsArguments(name):
			f.arguments(value)
		}
		f.walk(value, name, at)
	}
}

func holdsVariables(key string) bool { return key == "env" || strings.HasPrefix(key, "extraEnv") }

func holdsArguments(key string) bool { return key == "args" || key == "command" || key == "extraArgs" }

// add records an image. where names its field for the reader. skip says why the image is not to be checked, or is "".
func (f *finder) add(ref string, node *yaml.Node, where, skip string) {
	f.judged[node] = true
	use := f.object
	use.Field, use.Line = strings.TrimSpace(where), node.Line
	f.mentions = append(f.mentions, Mention{Ref: ref, Use: use, skip: skip})
}

// container records the image of an entry in a list such as containers or initContainers, which key names.
func (f *finder) container(container *yaml.Node, key string, image *yaml.Node) {
	ref, where := scalar(image), "container "+textOf(container, "name")
	if key == "initContainers" {
		where = "init " + where
	}
	if _, err := registry.Parse(ref); err != nil && !slices.Contains(podKinds, f.object.Kind) {
		f.custom(ref, image, where)
		return
	}
	f.add(ref, image, where, whyNotPulled(ref, textOf(container, "imagePullPolicy")))
}

// custom judges an image field whose meaning is up to a controller: it may be a disk image, an icon or a pattern.
func (f *finder) custom(ref string, node *yaml.Node, where string) {
	parsed, err := registry.Parse(ref)
	switch {
	case ref == "" || strings.Contains(ref, "://") || strings.HasPrefix(ref, "data:"):
	case err != nil && !withHost.MatchString(ref):
		f.add(ref, node, where, "not a reference, and not in a pod's container")
	case err == nil && parsed.Tag == "" && parsed.Digest == "":
		f.add(ref, node, where, "no tag, which a chart or controller may add")
	default:
		f.add(ref, node, where, "")
	}
}

// parts judges a reference that was assembled from chart values, as in image: {repository: web, tag: v1}.
// The chart's defaults are not in the file, and may add a registry.
func (f *finder) parts(ref string, node *yaml.Node, where string) {
	if ref != "" && !withHost.MatchString(ref) {
		f.add(ref, node, where, "no registry, which a chart or controller may add")
		return
	}
	f.custom(ref, node, where)
}

// assemble completes a repository with the registry, tag and digest beside it.
func assemble(ref string, siblings *yaml.Node) string {
	if ref == "" {
		return ref
	}
	for _, key := range []string{"repository", "registry"} {
		if prefix := textOf(siblings, key); prefix != "" && prefix != ref && !withHost.MatchString(ref) {
			// Some charts repeat the name at the end of the repository.
			ref = strings.TrimSuffix(strings.TrimSuffix(prefix, "/"), "/"+ref) + "/" + ref
		}
	}
	if tag := textOf(siblings, "tag"); tag != "" && !strings.ContainsAny(ref[strings.LastIndex(ref, "/")+1:], ":@") {
		ref += ":" + tag
	}
	if digest := textOf(siblings, "digest"); digest != "" && !strings.Contains(ref, "@") {
		ref += "@" + digest
	}
	return ref
}

// variables finds the images in env variables or a ConfigMap's data. node is a list of names and values, or a mapping.
func (f *finder) variables(node *yaml.Node, prefix string) {
	variable := func(name string, value *yaml.Node) {
		for _, ref := range referencesIn(name, scalar(value)) {
			f.add(ref, value, prefix+name, "")
		}
	}
	for _, item := range items(node) {
		variable(textOf(item, "name"), field(item, "value"))
	}
	for name, value := range fields(node) {
		variable(name, value)
	}
}

// arguments finds the images in a command's arguments, as in --sidecar-image=REF.
func (f *finder) arguments(node *yaml.Node) {
	previous := ""
	for _, item := range items(node) {
		where, refs := referencesInArgument(previous, scalar(item))
		for _, ref := range refs {
			f.add(ref, item, where, "")
		}
		previous = scalar(item)
	}
}
