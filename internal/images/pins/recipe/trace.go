package recipe

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// MakefileNames are the files that make looks for, in its order.
var MakefileNames = []string{"GNUmakefile", "makefile", "Makefile"}

// Command is one simple command of a recipe, with make's and the shell's variables filled in.
type Command struct {
	Position
	Dir  string
	Args []string
	// Output is the file that standard output goes to, as a path from the root.
	Output string
	// Script is the whole recipe line that the command is part of.
	Script string
}

// Problem is a place at which a trace stopped.
type Problem struct {
	Position
	Text string
}

// Trace is what making a target would do, with prerequisites, sub-makes and the tree's shell scripts followed.
type Trace struct {
	// Rule is where the target is defined. Its File is empty if it is not.
	Rule     Position
	Commands []Command
	// Missing are the targets and Makefiles that are needed but not there.
	Missing []Problem
	// Opaque are the places that may run more than Commands shows.
	Opaque []Problem
}

const maxDepth = 50

// tracer builds a Trace. It stops following calls once they are nested more than maxDepth deep.
type tracer struct {
	Trace
	files   Files
	seen    map[string]bool
	depth   int
	endless bool
}

// Follow traces `make -C dir target`.
func Follow(files Files, dir, target string) Trace {
	t := &tracer{files: files, seen: map[string]bool{}}
	m := load(files, dir, MakefileNames, map[string]string{})
	if m == nil {
		return Trace{}
	}
	if i := slices.IndexFunc(m.rules, func(r *rule) bool { return slices.Contains(r.targets, target) }); i >= 0 {
		t.Rule = m.rules[i].Position
		t.make(m, target, t.Rule)
	}
	return t.Trace
}

// load parses the first of the named Makefiles that exists in dir, or returns nil.
func load(files Files, dir string, names []string, overrides map[string]string) *makefile {
	m := &makefile{
		files: files, dir: dir, overrides: overrides, targetVariables: map[string][]string{},
		variables: map[string]string{"MAKE": "make", "CURDIR": absolute(dir), "PWD": absolute(dir)},
	}
	if slices.ContainsFunc(names, func(name string) bool { return m.parse(Resolve(dir, name)) }) {
		return m
	}
	return nil
}

// firstVisit reports whether the step that key identifies has not been followed yet. It also stops a recursion that
// never repeats a step.
func (t *tracer) firstVisit(at Position, key ...any) bool {
	if t.depth > maxDepth && !t.endless {
		t.endless = true
		t.opaque(at, "the recipes call each other without end")
	}
	id := fmt.Sprint(key...)
	first := !t.seen[id] && !t.endless
	t.seen[id] = true
	return first
}

// opaque records a place that may run commands which cannot be worked out.
func (t *tracer) opaque(at Position, why string) { t.Opaque = append(t.Opaque, Problem{at, why}) }

// rulesFor returns the rules that name a target and, if none has a recipe, the first pattern rule that fits. middle is
// what the pattern's % stands for.
func (m *makefile) rulesFor(target string) (rules []*rule, middle string) {
	for _, r := range m.rules {
		if slices.Contains(r.targets, target) {
			rules = append(rules, r)
			if r.stemPattern != "" {
				middle, _ = stem(r.stemPattern, target)
			}
		}
	}
	if slices.ContainsFunc(rules, func(r *rule) bool { return len(r.recipe) > 0 }) {
		return rules, middle
	}
	for _, r := range m.rules {
		for _, pattern := range r.targets {
			if middle, matches := stem(pattern, target); matches && middle != "" {
				return append(rules, r), middle
			}
		}
	}
	return rules, middle
}

// make follows a target: first its prerequisites, then its recipes. from is the line that asks for it.
func (t *tracer) make(m *makefile, target string, from Position) {
	if !Known(target) {
		t.opaque(from, "a target's name is computed at run time")
		return
	}
	if !t.firstVisit(from, m.read[0], " ", m.dir, " ", target, m.overrides) {
		return
	}
	t.depth++
	defer func() { t.depth-- }()
	rules, middle := m.rulesFor(target)
	switch {
	case len(rules) > 0 || t.files.Exists(Resolve(m.dir, target)):
	case m.incomplete:
		t.opaque(from, fmt.Sprintf("the rule for %q is not in any file that could be read", target))
	default:
		t.Missing = append(t.Missing, Problem{from, fmt.Sprintf("%s has no rule for %q", m.read[0], target)})
	}
	for _, statement := range m.targetVariables[target] {
		m.assign(statement)
	}
	var prerequisites []string
	for _, r := range rules {
		for _, name := range r.prerequisites {
			name = strings.Replace(name, "%", middle, 1)
			prerequisites = append(prerequisites, name)
			t.make(m, name, r.Position)
		}
	}
	automatic := map[string]string{
		"@": target, "@D": path.Dir(target), "@F": path.Base(target), "*": middle,
		"^": strings.Join(prerequisites, " "), "<": strings.Join(prerequisites[:min(1, len(prerequisites))], ""),
	}
	for _, r := range rules {
		t.runRecipe(m, r.recipe, automatic)
	}
}

// runRecipe reads the lines of a recipe, each in a new shell unless .ONESHELL is set. automatic holds variables such as
// $@.
func (t *tracer) runRecipe(m *makefile, recipe []sourceLine, automatic map[string]string) {
	oneShell := slices.ContainsFunc(m.rules, func(r *rule) bool { return slices.Contains(r.targets, ".ONESHELL") })
	var sh *shell
	for _, line := range recipe {
		if sh == nil || !oneShell {
			sh = &shell{tracer: t, dir: m.dir, variables: map[string]string{}, overrides: m.overrides}
		}
		m.expansions = 0
		sh.run(line.Position, recipePrefix.ReplaceAllString(m.with(automatic, line.text), "$1"))
	}
}
