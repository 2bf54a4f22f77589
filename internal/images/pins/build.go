package pins

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/inquest/inquest/internal/images/pins/recipe"
	"github.com/inquest/inquest/internal/images/registry"
)

// This file parses the commands that build an image.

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
var switches = strings.Fields("--push --load --no-cache --pull --pull-always -q --quiet --rm --force-rm " +
	"--squash --squash-all --compress --layers --check -D --debug --reproducible")

// readBuild parses a command that builds an image, such as docker build or flux push artifact. It returns nil for any
// other command.
func readBuild(c command) *build {
	b := &build{command: c, settings: map[string]string{}}
	program, args := path.Base(c.Args[0]), c.Args[1:]
	artifact := program == "flux" && len(args) > 2 && slices.Equal(args[:2], []string{"push", "artifact"})
	if artifact {
		args = args[2:]
	} else if verb := buildVerb(program, args); verb >= 0 {
		args = args[verb+1:]
	} else {
		return nil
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

// buildVerb returns the index of "build" in the arguments of a command that builds an image, or -1 for any other command.
func buildVerb(program string, args []string) int {
	verb := slices.IndexFunc(args, func(arg string) bool { return arg == "build" || arg == "bud" })
	// A program that is computed, as by $(shell which podman), is known by its options.
	hasTag := slices.Contains(args, "-t") || slices.Contains(args, "--tag")
	isBuilder := slices.Contains([]string{"docker", "podman", "buildah", "nerdctl"}, program) || !recipe.Known(program) && hasTag
	if !isBuilder || verb < 0 {
		return -1
	}
	// "docker buildx build" and "docker image build" count, but "docker run build" does not.
	mayPrecedeVerb := args[0] == "buildx" || args[0] == "image" || strings.HasPrefix(args[0], "-")
	if verb > 0 && !mayPrecedeVerb {
		return -1
	}
	return verb
}

// isOption reports whether an argument is an option. A dash alone stands for the standard input.
func isOption(arg string) bool { return strings.HasPrefix(arg, "-") && arg != "-" }

// readOptions notes the options of a build that matter here, and returns the one argument that is not an option.
func (b *build) readOptions(args []string) (operand string) {
	for ; len(args) > 0; args = args[1:] {
		option, value, hasValue := strings.Cut(args[0], "=")
		if !isOption(option) {
			// What is wholly computed is more often a list of options than the operand.
			if operand == "" || args[0] != recipe.Unknown {
				operand = args[0]
			}
			continue
		}
		needsValue := !hasValue && !slices.Contains(switches, option)
		if needsValue && len(args) > 1 && !isOption(args[1]) {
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

// repositoryOf returns the repository of a reference that may hold an Unknown.
func repositoryOf(tag string) string {
	if colon := strings.LastIndex(tag, ":"); colon > strings.LastIndex(tag, "/") {
		tag = tag[:colon]
	}
	if parsed, err := registry.Parse(tag); err == nil {
		return parsed.Repository()
	}
	return tag
}

// image returns the name to show for what is built.
func (b *build) image() string {
	if len(b.pins) > 0 {
		return b.pins[0].Repository()
	}
	return strings.TrimPrefix(strings.ReplaceAll(b.repository, recipe.Unknown, "*"), "/")
}
