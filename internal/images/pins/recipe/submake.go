package recipe

import (
	"maps"
	"path"
	"slices"
	"strings"
)

// subMake follows a call of make. Variables set on a command line pass down to further calls.
func (t *tracer) subMake(call Command, inherited map[string]string) {
	dir, names, overrides := call.Dir, MakefileNames, maps.Clone(inherited)
	var targets []string
	for args := call.Args[1:]; len(args) > 0; args = args[1:] {
		flag, value, hasValue := strings.Cut(args[0], "=")
		takesNumber := flag == "-j" || flag == "-l"
		switch {
		case len(flag) > 2 && (flag[:2] == "-C" || flag[:2] == "-f"): // as in -Cimages
			flag, value = flag[:2], args[0][2:]
		case len(args) == 1:
		case !hasValue && slices.Contains([]string{"-C", "--directory", "-f", "--file", "-I", "-o", "-W"}, flag):
			value, args = args[1], args[1:]
		case takesNumber && strings.Trim(args[1], "0123456789."+Unknown) == "":
			args = args[1:]
		}
		switch {
		case flag == "-C" || flag == "--directory":
			dir = Resolve(dir, value)
		case flag == "-f" || flag == "--file":
			names = []string{value}
		case flag == "-n" || flag == "--dry-run":
			return
		case strings.HasPrefix(flag, "-"):
		case hasValue:
			overrides[flag] = value
		default:
			targets = append(targets, flag)
		}
	}
	if !Known(dir + names[0]) {
		t.opaque(call.Position, "make is called in a folder that is computed at run time")
		return
	}
	m := load(t.files, dir, names, overrides)
	if m == nil {
		if file := Resolve(dir, names[len(names)-1]); t.files.Exists(file) || Mentions(t.Commands[:len(t.Commands)-1], dir) {
			t.opaque(call.Position, file+" cannot be read before the build runs")
		} else {
			t.Missing = append(t.Missing, Problem{call.Position, file + " does not exist"})
		}
		return
	}
	if len(targets) == 0 {
		targets = m.defaultGoal()
	}
	for _, target := range targets {
		t.make(m, target, call.Position)
	}
}

// defaultGoal returns the target that make builds when none is named.
func (m *makefile) defaultGoal() []string {
	if goal := strings.Fields(m.variable(".DEFAULT_GOAL")); len(goal) > 0 {
		return goal
	}
	for _, r := range m.rules {
		if len(r.targets) > 0 && !strings.HasPrefix(r.targets[0], ".") && !strings.Contains(r.targets[0], "%") {
			return r.targets[:1]
		}
	}
	return nil
}

// Mentions reports whether one of the commands may create a path: it names the path or, unless
// that is where the command runs, a folder above it.
func Mentions(commands []Command, name string) bool {
	return slices.ContainsFunc(commands, func(c Command) bool {
		if c.Output == name {
			return true
		}
		if len(c.Args) == 0 || !slices.Contains(creators, path.Base(c.Args[0])) {
			return false
		}
		return slices.ContainsFunc(c.Args[1:], func(arg string) bool {
			named := Resolve(c.Dir, arg[strings.LastIndex(arg, "=")+1:])
			namesFolderAbove := named != c.Dir && strings.HasPrefix(name, named+"/")
			return named == name || namesFolderAbove || strings.HasPrefix(named, name+"/")
		})
	})
}

// creators are the programs that may create the paths in their arguments.
var creators = strings.Fields("cp mv ln install rsync mkdir touch tee git tar unzip curl wget go helm")
