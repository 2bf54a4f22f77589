package pins

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/inquest/inquest/internal/images/pins/recipe"
	"github.com/inquest/inquest/internal/images/registry"
)

// build is a command that makes an image from files of the tree.
type build struct {
	command
	// repository is as the Makefile spells it, so it may lack the registry or hold an Unknown.
	repository string
	// dockerfile is empty for an artifact, which is the whole of its context.
	context, dockerfile string
	// settings are the build arguments and the stage.
	settings map[string]string
	pins     []reference
}

// switches are the options of docker, podman and buildah that take no value.
var switches = strings.Fields("--push --load --no-cache --pull --pull-always -q --quiet --rm --force-rm --squash --squash-all --compress --layers --check -D --debug --reproducible")

func readBuild(c command) *build {
	b, args := &build{command: c, settings: map[string]string{}}, c.Args[1:]
	program := path.Base(c.Args[0])
	artifact := program == "flux" && len(args) > 2 && args[0] == "push" && args[1] == "artifact"
	if artifact {
		args = args[2:]
	} else {
		verb := slices.IndexFunc(args, func(arg string) bool { return arg == "build" || arg == "bud" })
		// A program that is computed, as by $(shell which podman), is known by its options.
		isBuilder := slices.Contains([]string{"docker", "podman", "buildah", "nerdctl"}, program) ||
			!recipe.Known(program) && (slices.Contains(args, "-t") || slices.Contains(args, "--tag"))
		if !isBuilder || verb < 0 || verb > 0 && args[0] != "buildx" && args[0] != "image" && !strings.HasPrefix(args[0], "-") {
			return nil
		}
		args = args[verb+1:]
	}
	operand := b.readOptions(args)
	switch {
	case artifact:
		b.repository, b.dockerfile = repositoryOf(strings.TrimPrefix(operand, "oci://")), ""
		b.context = cmp.Or(b.context, recipe.Unknown)
	case operand == "" || operand == "-" || strings.Contains(operand, ":"):
		b.context, b.dockerfile = recipe.Unknown, recipe.Unknown
	default:
		b.context = recipe.Resolve(c.Dir, operand)
		b.dockerfile = cmp.Or(b.dockerfile, path.Join(b.context, "Dockerfile"))
	}
	return b
}

// readOptions returns the one argument that is not an option.
func (b *build) readOptions(args []string) (operand string) {
	for ; len(args) > 0; args = args[1:] {
		option, value, hasValue := strings.Cut(args[0], "=")
		if !strings.HasPrefix(option, "-") || option == "-" {
			// What is wholly computed is more often a list of options than the operand.
			if operand == "" || args[0] != recipe.Unknown {
				operand = args[0]
			}
			continue
		}
		if !hasValue && !slices.Contains(switches, option) && len(args) > 1 && (!strings.HasPrefix(args[1], "-") || args[1] == "-") {
			value, args = args[1], args[1:]
		}
		switch option {
		case "-t", "--tag":
			b.repository = cmp.Or(b.repository, repositoryOf(value))
		case "-f", "--file":
			if b.dockerfile = recipe.Resolve(b.Dir, value); value == "-" {
				b.dockerfile = recipe.Unknown
			}
		case "--path":
			b.context = recipe.Resolve(b.Dir, value)
		case "--target":
			b.settings[option] = value
		case "--build-arg":
			name, given, isGiven := strings.Cut(value, "=")
			if b.settings[name] = given; !isGiven {
				b.settings[name] = recipe.Unknown
			}
		}
	}
	return operand
}

func repositoryOf(tag string) string {
	if colon := strings.LastIndex(tag, ":"); colon > strings.LastIndex(tag, "/") {
		tag = tag[:colon]
	}
	if parsed, err := registry.Parse(tag); err == nil {
		return parsed.Repository()
	}
	return tag
}

// image is the name by which the reader knows what is built.
func (b *build) image() string {
	if len(b.pins) > 0 {
		return b.pins[0].Repository()
	}
	return strings.TrimPrefix(strings.ReplaceAll(b.repository, recipe.Unknown, "*"), "/")
}
