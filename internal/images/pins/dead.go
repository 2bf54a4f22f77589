package pins

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/inquest/inquest/internal/images/pins/recipe"
)

// This file is the check for dead targets: image targets that cannot work, because a rule or a file that they need is
// gone.

func (s *survey) checkDeadTargets(ctx context.Context) {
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
		dead = append(dead, s.root.missing...)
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

// reportedDead reports whether a build is reported as a dead target. It is then not also called unbuilt or stale, since
// the remedies for those would not work.
func (s *survey) reportedDead(b *build) bool { return s.runs(DeadTarget) && s.missingBase(b) != "" }

// missingBase says why a build cannot even start: its context or its Dockerfile is missing. It returns "" if neither
// is.
func (s *survey) missingBase(b *build) string {
	if s.gone(b.command, b.context) {
		return "the build context " + b.context + " does not exist"
	}
	if b.dockerfile != "" && s.gone(b.command, dockerfileOf(s.tree, b)) {
		return b.dockerfile + " does not exist"
	}
	return ""
}

// missingInput is like missingBase, but also finds a file that the Dockerfile copies and that has been deleted from the
// repository.
func (s *survey) missingInput(ctx context.Context, b *build) string {
	if text := s.missingBase(b); text != "" {
		return text
	}
	for _, source := range readInputs(s.tree, b).copied {
		if strings.ContainsAny(source, "*?[") || !s.gone(b.command, source) {
			continue
		}
		// What was never committed is a product of some other step, such as a compiled binary.
		log, err := s.history(ctx)
		if err != nil {
			why := fmt.Sprintf("%s is copied but absent, and only history tells deleted from generated: %v", source, err)
			s.unknown(Unchecked{Check: DeadTarget, Path: b.File, Line: b.Line, Why: why})
		} else if log.EverHad(func(name string) bool { return within(name, source) }) {
			return fmt.Sprintf("%s copies %s, which no longer exists", b.dockerfile, source)
		}
	}
	return ""
}
