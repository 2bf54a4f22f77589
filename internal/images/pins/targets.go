package pins

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/inquest/inquest/internal/images/pins/recipe"
)

// rootBuild joins the traces of the root targets, and names those that do not exist.
func (s *survey) rootBuild() (root recipe.Trace, absent []string) {
	for _, target := range s.config.RootTargets {
		trace := recipe.Follow(s.tree, ".", target)
		if trace.Rule.File == "" {
			absent = append(absent, target)
		}
		root.Commands = append(root.Commands, trace.Commands...)
		root.Missing = append(root.Missing, trace.Missing...)
		root.Opaque = append(root.Opaque, trace.Opaque...)
	}
	return root, absent
}

func (s *survey) checkUnbuilt(context.Context) {
	root, absent := s.rootBuild()
	type place struct {
		recipe.Position
		dir string
	}
	run := map[place][]recipe.Command{}
	for _, c := range root.Commands {
		run[place{c.Position, c.Dir}] = append(run[place{c.Position, c.Dir}], c)
	}
	for _, p := range s.packages {
		// One line of a recipe can build several images, and the root may pass it another registry or tag.
		missed := slices.DeleteFunc(slices.Clone(p.builds), func(b *build) bool {
			calls := run[place{b.Position, b.Dir}]
			shared := slices.ContainsFunc(p.builds, func(other *build) bool { return other != b && other.Position == b.Position })
			return slices.ContainsFunc(calls, func(c recipe.Command) bool {
				reached := readBuild(command{Command: c})
				return reached != nil && (!shared || path.Base(reached.repository) == path.Base(b.repository))
			})
		})
		stampReached := slices.ContainsFunc(p.stamps, func(st stamp) bool { return len(run[place{st.Position, st.Dir}]) > 0 })
		if !p.publishes || len(p.stamps) == 0 || len(missed) == 0 && (len(p.builds) > 0 || stampReached) {
			continue
		}
		switch {
		case len(absent) > 0:
			s.unknown(Unchecked{Check: Unbuilt, Path: ".", Why: fmt.Sprintf("no Makefile here has the target %s; name the right one under rootTargets in %s", list(absent, "or"), s.config.name)})
		case len(root.Opaque) > 0:
			at := root.Opaque[0]
			s.unknown(Unchecked{Check: Unbuilt, Path: p.dir, Why: fmt.Sprintf("it may be built by %s:%d, where %s", at.File, at.Line, at.Text)})
		default:
			s.reportUnbuilt(p, missed)
		}
	}
}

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

func (s *survey) checkDeadTargets(ctx context.Context) {
	root, _ := s.rootBuild()
	var dead []recipe.Problem
	for _, p := range s.packages {
		for _, target := range slices.Sorted(maps.Keys(p.traces)) {
			dead = append(dead, p.traces[target].Missing...)
		}
		for _, b := range p.builds {
			if text := s.missingInput(ctx, b); text != "" {
				dead = append(dead, recipe.Problem{Position: b.Position, Text: text})
			}
		}
		for _, st := range p.stamps {
			if st.edits && !strings.Contains(st.glob, "*") && s.gone(st.command, st.glob) {
				dead = append(dead, recipe.Problem{Position: st.Position, Text: "the file to stamp, " + st.glob + ", does not exist"})
			}
		}
	}
	if len(s.packages) > 0 {
		dead = append(dead, root.Missing...)
	}
	for i, problem := range dead {
		if !slices.ContainsFunc(dead[:i], func(other recipe.Problem) bool { return other.File == problem.File && other.Text == problem.Text }) {
			s.report(Finding{Check: DeadTarget, Path: problem.File, Line: problem.Line, Text: problem.Text})
		}
	}
}

// gone reports whether a path is neither there nor made by an earlier command.
func (s *survey) gone(c command, name string) bool {
	return recipe.Known(name) && !s.tree.Exists(name) && !recipe.Mentions(c.earlier, name)
}

func (s *survey) missingInput(ctx context.Context, b *build) string {
	if s.gone(b.command, b.context) {
		return "the build context " + b.context + " does not exist"
	}
	if b.dockerfile != "" && s.gone(b.command, dockerfileOf(s.tree, b)) {
		return b.dockerfile + " does not exist"
	}
	for _, source := range readInputs(s.tree, b).copied {
		if strings.ContainsAny(source, "*?[") || !s.gone(b.command, source) {
			continue
		}
		// What was never committed is a product of some other step, such as a compiled binary.
		log, err := s.history(ctx)
		if err != nil {
			s.unknown(Unchecked{Check: DeadTarget, Path: b.File, Line: b.Line, Why: fmt.Sprintf("%s is copied but absent, and only history tells deleted from generated: %v", source, err)})
		} else if log.EverHad(func(name string) bool { return within(name, source) }) {
			return fmt.Sprintf("%s copies %s, which no longer exists", b.dockerfile, source)
		}
	}
	return ""
}
