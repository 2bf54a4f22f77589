package recipe

import (
	"io"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/inquest/inquest/internal/base/lazy"
)

// This file reads the shell commands of a recipe without running them.

// recipePrefix is make's @, - and + at the start of a line that continues no other.
var recipePrefix = lazy.Regexp(`(^|[^\\]\n)[ \t]*[@+-]+`)

// shell records every command of a script, including those in branches that might not run.
type shell struct {
	*tracer
	dir       string
	variables map[string]string
	overrides map[string]string
	at        Position
	script    string
}

// run parses a script and records its commands, all at the position at.
func (sh *shell) run(at Position, script string) {
	parsed, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		if strings.Contains(script, "make") {
			sh.opaque(at, "the line is not a complete shell command")
		}
		return
	}
	sh.at, sh.script = at, script
	syntax.Walk(parsed, sh.visit)
}

func (sh *shell) visitAll(statements []*syntax.Stmt) {
	for _, statement := range statements {
		syntax.Walk(statement, sh.visit)
	}
}

func (sh *shell) subshell() *shell {
	inner := *sh
	inner.variables = maps.Clone(sh.variables)
	return &inner
}

// visit follows the constructs that decide which commands there are: subshells, assignments and for loops. It reports
// whether syntax.Walk should go on below the node.
func (sh *shell) visit(node syntax.Node) bool {
	switch node := node.(type) {
	case *syntax.Subshell:
		sh.subshell().visitAll(node.Stmts)
		return false
	case *syntax.CmdSubst:
		sh.subshell().visitAll(node.Stmts)
		return false
	case *syntax.Assign:
		if node.Name != nil && !node.Naked {
			sh.variables[node.Name.Value] = sh.word(node.Value)
		}
	case *syntax.ForClause:
		if loop, overWords := node.Loop.(*syntax.WordIter); overWords {
			for _, item := range sh.loopItems(loop) {
				sh.variables[loop.Name.Value] = item
				sh.visitAll(node.Do)
			}
			return false
		}
	case *syntax.Stmt:
		if call, simple := node.Cmd.(*syntax.CallExpr); simple && len(call.Args) > 0 {
			sh.call(sh.fields(call.Args), node.Redirs)
		}
	}
	return true
}

// loopItems returns the values that a for loop takes, with globs expanded.
func (sh *shell) loopItems(loop *syntax.WordIter) []string {
	if !loop.InPos.IsValid() {
		return []string{Unknown}
	}
	var items []string
	for _, item := range sh.fields(loop.Items) {
		if strings.ContainsAny(item, "*?[") {
			items = append(items, glob(sh.files, sh.dir, item)...)
		} else {
			items = append(items, item)
		}
	}
	return items
}

// config says how to expand words. It reads no folder and starts no program: an unset variable and a command
// substitution give Unknown.
func (sh *shell) config() *expand.Config {
	return &expand.Config{
		Env: expand.FuncEnviron(func(name string) string {
			if value, isSet := sh.variables[name]; isSet || name == "IFS" {
				return value
			}
			if name == "PWD" {
				return absolute(sh.dir)
			}
			return Unknown
		}),
		CmdSubst: func(out io.Writer, _ *syntax.CmdSubst) error {
			_, err := io.WriteString(out, Unknown)
			return err
		},
		ProcSubst: func(*syntax.ProcSubst) (string, error) { return Unknown, nil },
	}
}

// word expands a word into one string, as for an assignment.
func (sh *shell) word(word *syntax.Word) string {
	value, err := expand.Literal(sh.config(), word)
	if err != nil {
		return Unknown
	}
	return value
}

// fields expands words into the arguments of a command.
func (sh *shell) fields(words []*syntax.Word) []string {
	var all []string
	for _, word := range words {
		fields, err := expand.Fields(sh.config(), word)
		if err != nil {
			fields = []string{Unknown}
		}
		all = append(all, fields...)
	}
	return all
}

// wrappers are the programs that only run the command after them.
var wrappers = strings.Fields("env sudo time exec nice")

// call records a simple command. It follows a cd, a call of make, and a script of the repository.
func (sh *shell) call(args []string, redirects []*syntax.Redirect) {
	for len(args) > 0 && (slices.Contains(wrappers, args[0]) || strings.Contains(args[0], "=")) {
		args = args[1:]
	}
	if len(args) == 0 {
		return
	}
	command := Command{Position: sh.at, Dir: sh.dir, Args: args, Script: sh.script}
	for _, redirect := range redirects {
		writesFile := redirect.Op == syntax.RdrOut || redirect.Op == syntax.AppOut
		isOfStdout := redirect.N == nil || redirect.N.Value == "1"
		if writesFile && isOfStdout {
			command.Output = Resolve(sh.dir, sh.word(redirect.Word))
		}
	}
	sh.Commands = append(sh.Commands, command)
	program := path.Base(args[0])
	isShell := program == "sh" || program == "bash"
	hasCommandOption := len(args) > 2 && strings.HasPrefix(args[1], "-") && strings.HasSuffix(args[1], "c") // as in sh -ec '...'
	onlyMentions := program == "echo" || program == "printf" || program == "command"
	switch {
	case program == "cd" && len(args) > 1:
		sh.dir = Resolve(sh.dir, args[1])
	case program == "make" || program == "gmake":
		sh.subMake(command, sh.overrides)
	case isShell && hasCommandOption:
		sh.subshell().run(sh.at, args[2])
	case isShell && len(args) > 1:
		sh.runScript(args[1:])
	case strings.Contains(args[0], "/"):
		sh.runScript(args)
	case !onlyMentions && slices.Contains(args, "make"):
		sh.opaque(sh.at, "make is called through "+program)
	}
}

var shellShebang = lazy.Regexp(`^#!.*\b(ba|da)?sh\b`)

// runScript follows a shell script of the tree. Its commands are reported at the line that calls it.
func (sh *shell) runScript(args []string) {
	file := Resolve(sh.dir, args[0])
	text, found := sh.files.Text(file)
	isScript := found && (strings.HasSuffix(file, ".sh") || shellShebang.MatchString(text))
	if !isScript || !sh.firstVisit(sh.at, sh.dir, args) {
		return
	}
	sh.depth++
	defer func() { sh.depth-- }()
	inner := sh.subshell()
	for i, arg := range args {
		inner.variables[strconv.Itoa(i)] = arg
	}
	inner.run(sh.at, text)
}
