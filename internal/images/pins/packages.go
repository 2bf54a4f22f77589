package pins

import (
	"path"
	"slices"
	"strings"

	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/images/pins/recipe"
)

// This file finds the folders that build images, and the files into which their builds write the new references.

// imagePackage is a folder whose Makefile has an image target.
type imagePackage struct {
	dir    string
	traces map[string]recipe.Trace
	builds []*build
	// publishes is also true with a tool whose inputs are not understood.
	publishes bool
	stamps    []stamp
}

// stamp is a command that writes a reference into a file.
type stamp struct {
	// glob is the file, with * for what is computed at run time.
	glob string
	// edits is set if the file must be there already.
	edits bool
	command
}

// command is a command that a make target runs, with the commands that the target runs before it.
type command struct {
	recipe.Command
	target  string
	earlier []recipe.Command
}

// findPackages finds every folder whose Makefile has an image target, except vendored code.
func (s *survey) findPackages() {
	for _, name := range s.tree.names {
		dir := path.Dir(name)
		if !slices.Contains(recipe.MakefileNames, path.Base(name)) {
			continue
		}
		isThirdParty := inFolder(name, "vendor", "node_modules", "testdata") || s.tree.vendored(name)
		if isThirdParty || slices.ContainsFunc(s.packages, func(p *imagePackage) bool { return p.dir == dir }) {
			continue
		}
		if p := readPackage(s.tree, dir, s.config.ImageTargets); len(p.traces) > 0 {
			s.packages = append(s.packages, p)
		}
	}
	// A Makefile that only calls those of other packages builds nothing of its own.
	owner := map[recipe.Position]*imagePackage{}
	for _, p := range s.packages {
		for _, b := range p.builds {
			if b.Dir == p.dir {
				owner[b.Position] = p
			}
		}
	}
	for _, p := range s.packages {
		before := len(p.builds)
		p.builds = slices.DeleteFunc(p.builds, func(b *build) bool { return b.Dir != p.dir && owner[b.Position] != nil })
		if before > 0 && len(p.builds) == 0 {
			p.publishes, p.stamps = false, nil
		}
	}
	s.Checked.Packages = len(s.packages)
}

// readPackage follows the image targets of the Makefile in dir, and notes their builds and stamps.
func readPackage(files recipe.Files, dir string, targets []string) *imagePackage {
	p := &imagePackage{dir: dir, traces: map[string]recipe.Trace{}}
	for _, target := range targets {
		trace := recipe.Follow(files, dir, target)
		if trace.Rule.File == "" {
			continue
		}
		p.traces[target] = trace
		for i, step := range trace.Commands {
			c := command{step, target, trace.Commands[:i]}
			if b := readBuild(c); b != nil && !slices.ContainsFunc(p.builds, func(other *build) bool { return sameCommand(other.Command, step) }) {
				p.builds = append(p.builds, b)
			}
			p.publishes = p.publishes || len(p.builds) > 0 || publishes(step)
			p.stamps = append(p.stamps, readStamps(c)...)
		}
	}
	return p
}

func sameCommand(a, b recipe.Command) bool {
	return a.Position == b.Position && a.Dir == b.Dir && slices.Equal(a.Args, b.Args)
}

var otherBuilders = lazy.Regexp(`^(ko (build|publish|resolve)|(docker|podman|buildah) (buildx bake|push|compose build)|` +
	`skopeo copy|crane (append|copy|cp|push|mutate)|buildctl .*build|oras push|apko publish|pack build|earthly)\b`)

// publishes reports whether a command builds or pushes an image with a tool whose inputs are not understood, such as
// ko.
func publishes(c recipe.Command) bool {
	return otherBuilders.MatchString(path.Base(c.Args[0]) + " " + strings.Join(c.Args[1:], " "))
}

var (
	aboutImages = lazy.Regexp(`(?i)image|digest|sha256|repository|registry|tag\b|ref\b|img\b`)
	inPlace     = lazy.Regexp(`^(-[a-zA-Z]*i|-i\.\w+|--in-?place(=.*)?)$`)
	// fileName tells a file from an expression of yq or sed.
	fileName = lazy.Regexp(`^(\.\.?/|[\w/\pC])[\w./\pC-]*\w$`)
)

// readStamps returns the files into which a command writes an image reference, as in `yq -i '.image = ...' values.yaml`
// or `echo $REF > web.tag`.
func readStamps(c command) []stamp {
	var stamps []stamp
	add := func(name string, edits bool) {
		if !strings.HasPrefix(name, recipe.Unknown) {
			stamps = append(stamps, stamp{strings.ReplaceAll(name, recipe.Unknown, "*"), edits, c})
		}
	}
	text := strings.Join(c.Args, " ")
	if strings.HasSuffix(c.Output, ".tag") || holdsReferences(c.Output) && strings.Contains(text, "@") {
		add(c.Output, false)
	}
	switch program := path.Base(c.Args[0]); {
	case program == "tee" && strings.HasSuffix(text, ".tag"):
		add(recipe.Resolve(c.Dir, c.Args[len(c.Args)-1]), false)
	case program == "kustomize" && strings.Contains(text, " edit set image "):
		add(recipe.Resolve(c.Dir, "kustomization.yaml"), false)
	case slices.Contains([]string{"yq", "sed", "gsed", "perl"}, program) && slices.ContainsFunc(c.Args, inPlace.MatchString) && aboutImages.MatchString(c.Script):
		// The files come last, and after at least an option and an expression.
		for _, arg := range slices.Backward(c.Args[min(3, len(c.Args)):]) {
			if !fileName.MatchString(arg) || path.Ext(arg) == "" && arg != c.Args[len(c.Args)-1] {
				break
			}
			add(recipe.Resolve(c.Dir, arg), true)
		}
	}
	return stamps
}

// stamped reports whether the package's build writes a reference into a file.
func (p *imagePackage) stamped(name string) bool {
	return slices.ContainsFunc(p.stamps, func(s stamp) bool { return covers(s.glob, name) })
}

// stampGlobs returns the patterns of all files into which any build writes a reference.
func (s *survey) stampGlobs() []string {
	var globs []string
	for _, p := range s.packages {
		for _, stamp := range p.stamps {
			globs = append(globs, stamp.glob)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(globs)))
}
