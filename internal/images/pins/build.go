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

// bindPins finds the references to what each build makes, wherever they are. CI often builds under another
// registry than the Makefile's default, so the files that the package stamps have the first say.
func (s *survey) bindPins() {
	s.firstParty = map[string]bool{}
	for _, prefix := range s.config.FirstParty {
		s.firstParty[strings.TrimSuffix(prefix, "/")] = true
	}
	byRepository := groupBy(s.refs, reference.Repository)
	byFile := groupBy(s.refs, func(r reference) string { return r.file })
	for _, p := range s.packages {
		var stamped []reference
		for _, stamp := range p.stamps {
			for _, name := range s.tree.Glob(stamp.glob) {
				stamped = append(stamped, byFile[name]...)
			}
		}
		for _, b := range p.builds {
			repository := cmp.Or(
				soleRepository(stamped, func(r reference) bool { return r.Repository() == b.repository }),
				soleRepository(stamped, func(r reference) bool { return path.Base(r.Path) == path.Base(b.repository) && r.Digest != "" }),
				soleRepository(stamped, func(r reference) bool { return path.Base(r.Path) == path.Base(b.repository) }),
				soleRepository(stamped, func(r reference) bool {
					return len(p.builds) == 1 && r.Digest != "" && (b.repository == "" || !recipe.Known(path.Base(b.repository)))
				}),
				b.repository)
			if b.pins = byRepository[repository]; len(b.pins) > 0 {
				s.firstParty[repository] = true
			}
			if len(b.pins) > 0 && len(s.config.FirstParty) == 0 {
				s.firstParty[owner(b.pins[0])] = true
			}
		}
	}
	for _, ref := range s.refs {
		if s.isPin(ref) {
			s.Checked.Pins++
		}
	}
}

func soleRepository(refs []reference, fits func(reference) bool) (repository string) {
	for _, ref := range refs {
		if fits(ref) {
			if repository != "" && repository != ref.Repository() {
				return ""
			}
			repository = ref.Repository()
		}
	}
	return repository
}

// owner is the registry and the account, such as ghcr.io/example.
func owner(ref reference) string {
	account, _, _ := strings.Cut(ref.Path, "/")
	if account == "library" {
		return ref.Repository()
	}
	return ref.Registry + "/" + account
}

func (s *survey) isFirstParty(ref reference) bool {
	for name := ref.Repository(); name != "."; name = path.Dir(name) {
		if s.firstParty[name] {
			return true
		}
	}
	return false
}

func (s *survey) isPin(ref reference) bool { return ref.Digest != "" || s.isFirstParty(ref) }
