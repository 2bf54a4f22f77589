package pins

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/inquest/inquest/internal/images/pins/recipe"
)

// This file is the "unbuilt" check: it finds images that a package can build and pin, but that the root Makefile never
// builds.

// rootBuild is what the root targets run.
type rootBuild struct {
	commands        map[callSite][]recipe.Command
	missing, opaque []recipe.Problem
	// absent are the targets that do not exist.
	absent []string
}

// callSite identifies a command by its line and its folder, since several packages can include one recipe.
type callSite struct {
	recipe.Position
	dir string
}

// traceRoot works out which commands the targets of the root Makefile would run.
func traceRoot(files *tree, targets []string) rootBuild {
	root := rootBuild{commands: map[callSite][]recipe.Command{}}
	for _, target := range targets {
		trace := recipe.Follow(files, ".", target)
		if trace.Rule.File == "" {
			root.absent = append(root.absent, target)
		}
		for _, c := range trace.Commands {
			site := callSite{c.Position, c.Dir}
			root.commands[site] = append(root.commands[site], c)
		}
		root.missing, root.opaque = append(root.missing, trace.Missing...), append(root.opaque, trace.Opaque...)
	}
	return root
}

// reaches reports whether the root targets run a package's build. They may pass it another registry or tag. If one line
// of a recipe builds several images, the image's name must match too.
func (r rootBuild) reaches(p *imagePackage, b *build) bool {
	shared := slices.ContainsFunc(p.builds, func(other *build) bool { return other != b && other.Position == b.Position })
	return slices.ContainsFunc(r.commands[callSite{b.Position, b.Dir}], func(c recipe.Command) bool {
		reached := readBuild(command{Command: c})
		return reached != nil && (!shared || path.Base(reached.repository) == path.Base(b.repository))
	})
}

func (s *survey) checkUnbuilt(context.Context) {
	for _, p := range s.packages {
		missed := slices.DeleteFunc(slices.Clone(p.builds), func(b *build) bool { return s.reportedDead(b) || s.root.reaches(p, b) })
		stampReached := slices.ContainsFunc(p.stamps, func(st stamp) bool { return len(s.root.commands[callSite{st.Position, st.Dir}]) > 0 })
		isRebuilt := len(missed) == 0 && (len(p.builds) > 0 || stampReached)
		if !p.publishes || len(p.stamps) == 0 || isRebuilt {
			continue
		}
		switch {
		case len(s.root.absent) > 0:
			why := fmt.Sprintf("no Makefile here has the target %s; name the right one under rootTargets in %s", list(s.root.absent, "or"), s.config.name)
			s.unknown(Unchecked{Check: Unbuilt, Path: ".", Why: why})
		case len(s.root.opaque) > 0:
			at := s.root.opaque[0]
			s.unknown(Unchecked{Check: Unbuilt, Path: p.dir, Why: fmt.Sprintf("it may be built by %s:%d, where %s", at.File, at.Line, at.Text)})
		default:
			s.reportUnbuilt(p, missed)
		}
	}
}

// reportUnbuilt reports a package of which the root never runs the builds in missed.
func (s *survey) reportUnbuilt(p *imagePackage, missed []*build) {
	target, what := p.stamps[0].target, ""
	var pins []reference
	var images []string
	for _, b := range missed {
		target, pins, images = b.target, append(pins, b.pins...), append(images, path.Base(b.image()))
	}
	if len(missed) < len(p.builds) {
		what = "the build of " + list(images, "and") + " in "
	}
	finding := Finding{Check: Unbuilt, Path: p.dir, Pins: pinsOf(pins),
		Text: fmt.Sprintf("`make %s` never reaches %s`make -C %s %s`", strings.Join(s.config.RootTargets, " "), what, p.dir, target)}
	if len(missed) == 1 {
		finding.Image = missed[0].image()
	}
	s.report(finding)
}
