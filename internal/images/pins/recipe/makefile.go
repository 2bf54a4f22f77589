// Package recipe works out which commands a make target would run, by reading alone.
// Running make is not an option: even `make -n` executes $(shell ...), which may fetch or write.
package recipe

import (
	"path"
	"slices"
	"strings"

	"github.com/inquest/inquest/internal/base/lazy"
)

// Unknown stands for text that only running something would give, such as the output of $(shell ...).
const Unknown = "\uE000"

// Known reports whether text holds no Unknown.
func Known(text string) bool { return !strings.Contains(text, Unknown) }

// Files is the tree that is read. Paths are slash-separated and relative to its root.
type Files interface {
	Text(name string) (string, bool)
	Exists(name string) bool
	Glob(pattern string) []string
}

// Position is a line of a Makefile or script.
type Position struct {
	File string
	Line int
}

type sourceLine struct {
	Position
	text string
}

type rule struct {
	Position
	targets []string
	// stemPattern is the middle part of a static pattern rule.
	stemPattern   string
	prerequisites []string
	recipe        []sourceLine
}

// makefile is a parsed Makefile, with the files that it includes.
type makefile struct {
	files     Files
	dir       string
	variables map[string]string
	overrides map[string]string
	// targetVariables are the assignments that hold while a target is made.
	targetVariables map[string][]string
	rules           []*rule
	read            []string
	// incomplete is set when an include could not be read, so that any rule may exist.
	incomplete bool
	// expansions bounds the work on variables that refer to themselves.
	expansions int
}

var (
	assignment = lazy.Regexp(`(?s)^(?:(?:export|override|private)\s+)*([^\s:=?+!]+)\s*(:{0,3}=|[?+!]=)\s*(.*)$`)
	definition = lazy.Regexp(`^(?:(?:export|override)\s+)*define\s+([^\s:=?+]+)`)
	lineJoint  = lazy.Regexp(`\s*\\\n\s*`)
	comment    = lazy.Regexp(`(^|[^\\])#.*`)
)

// logicalLines keeps a continued line together, with its backslashes.
func logicalLines(file, text string) []sourceLine {
	var lines []sourceLine
	physical := strings.Split(text, "\n")
	for i := 0; i < len(physical); i++ {
		first := i
		for strings.HasSuffix(physical[i], `\`) && i+1 < len(physical) {
			i++
		}
		lines = append(lines, sourceLine{Position{file, first + 1}, strings.Join(physical[first:i+1], "\n")})
	}
	return lines
}

// parse reads a Makefile's variables and rules, and reports whether the file exists. Conditionals apply only to
// variables. Rules and recipes count in every branch, since CI may set what the Makefile leaves unset.
func (m *makefile) parse(file string) bool {
	text, found := m.files.Text(file)
	if !found || slices.Contains(m.read, file) {
		return found
	}
	m.read = append(m.read, file)
	m.variables["MAKEFILE_LIST"] += " " + absolute(file)
	var current *rule
	var branches conditionals
	for lines := logicalLines(file, text); len(lines) > 0; lines = lines[1:] {
		line := lines[0]
		if command, isRecipe := strings.CutPrefix(line.text, "\t"); isRecipe && current != nil {
			current.recipe = append(current.recipe, sourceLine{line.Position, strings.ReplaceAll(command, "\n\t", "\n")})
			continue
		}
		statement := strings.TrimSpace(comment.ReplaceAllString(lineJoint.ReplaceAllString(line.text, " "), "$1"))
		if statement == "" || branches.follow(statement, m) {
			continue
		}
		current = nil
		switch word, rest := firstWord(statement); {
		case definition.MatchString(statement):
			var body []string
			for ; len(lines) > 1 && !strings.HasPrefix(strings.TrimSpace(lines[1].text), "endef"); lines = lines[1:] {
				body = append(body, lines[1].text)
			}
			m.variables[definition.FindStringSubmatch(statement)[1]] = strings.Join(body, "\n")
		case assignment.MatchString(statement):
			if branches.active() {
				m.assign(statement)
			}
		case word == "include" || word == "-include" || word == "sinclude":
			m.include(rest, word == "include")
		default:
			current = m.addRule(line.Position, statement)
		}
	}
	return true
}

func firstWord(text string) (word, rest string) {
	if i := strings.IndexAny(text, " \t("); i >= 0 {
		return text[:i], strings.TrimSpace(text[i:])
	}
	return text, ""
}

// include parses the included files. required is false for -include, which allows a file to be missing.
func (m *makefile) include(names string, required bool) {
	for name := range strings.FieldsSeq(m.expand(names)) {
		matches := m.files.Glob(Resolve(m.dir, name))
		isMissing := required && len(matches) == 0
		m.incomplete = m.incomplete || !Known(name) || isMissing
		for _, file := range matches {
			m.parse(file)
		}
	}
}

// assign applies an assignment, with the meaning of its operator: =, ?=, +=, != or :=.
func (m *makefile) assign(statement string) {
	parts := assignment.FindStringSubmatch(strings.TrimSpace(statement))
	if parts == nil {
		return
	}
	name, value := m.expand(parts[1]), parts[3]
	old, isSet := m.variables[name]
	switch parts[2] {
	case "=":
	case "?=":
		if isSet {
			return
		}
	case "+=":
		value = strings.TrimSpace(old + " " + value)
	case "!=":
		value = Unknown
	default:
		value = literal(m.expand(value))
	}
	m.variables[name] = value
}

// literal protects text from a second expansion.
func literal(text string) string { return strings.ReplaceAll(text, "$", "$$") }

// addRule parses a line such as "image: deps". It returns nil if the line is not a rule, or only sets a variable for a
// target.
func (m *makefile) addRule(at Position, statement string) *rule {
	head, inline, hasInline := strings.Cut(statement, ";")
	head = m.expand(head)
	targets, rest, isRule := strings.Cut(head, ":")
	if !isRule {
		return nil
	}
	added := &rule{Position: at, targets: strings.Fields(targets)}
	if rest = strings.TrimSpace(strings.TrimPrefix(rest, ":")); assignment.MatchString(rest) {
		_, unexpanded, _ := strings.Cut(statement, ":")
		for _, target := range added.targets {
			m.targetVariables[target] = append(m.targetVariables[target], unexpanded)
		}
		return nil
	}
	if pattern, prerequisites, isStatic := strings.Cut(rest, ":"); isStatic {
		added.stemPattern, rest = strings.TrimSpace(pattern), prerequisites
	}
	added.prerequisites = strings.Fields(strings.ReplaceAll(rest, "|", " "))
	if hasInline {
		added.recipe = []sourceLine{{at, inline}}
	}
	m.rules = append(m.rules, added)
	return added
}

// virtualRoot makes $(CURDIR) and $(abspath ...) independent of where the tree is.
const virtualRoot = "/\uE001/\uE001/\uE001/\uE001/\uE001/\uE001"

func absolute(name string) string { return path.Join(virtualRoot, name) }

// Resolve gives the path from the tree's root of a name used in dir. A path elsewhere on the machine is Unknown.
func Resolve(dir, name string) string {
	if !Known(dir) || strings.HasPrefix(name, Unknown) {
		return Unknown
	}
	if !path.IsAbs(name) {
		return path.Join(dir, name)
	}
	name = path.Clean(name)
	for base, up := virtualRoot, "."; base != "/"; base, up = path.Dir(base), path.Join(up, "..") {
		if rest, inside := strings.CutPrefix(name, base); inside {
			return path.Join(up, rest)
		}
	}
	return Unknown
}
