package joblog

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// This file parses command lines that wait, such as kubectl wait and helm install --wait.

// tool is a command that waits. Each reports its failure in different words.
type tool string

const (
	kubectlWait tool = "kubectl wait"
	rollout     tool = "kubectl rollout status"
	helm        tool = "helm"
	flux        tool = "flux reconcile"
	inquestWait tool = "inquest wait"
	loop        tool = "timeout"
	// scriptLoop is a wait written in the script, which prints its own message when it times out.
	scriptLoop tool = "script"
)

// waitCommand is a command line that waits.
type waitCommand struct {
	tool    tool
	text    string
	target  bundle.Ref
	timeout time.Duration
	// names are all the objects that the command names. target has a name only if there is just one.
	names []string
}

var (
	shellWord  = lazy.Regexp(`(?:'[^']*'|"[^"]*"|\\.|[^\s'"\\;|&])+|[;|&]+`)
	unquote    = strings.NewReplacer(`'`, "", `"`, "", `\`, "")
	objectName = lazy.Regexp(`^[a-z0-9]([a-z0-9.-]{0,251}[a-z0-9])?$`)
	kindName   = lazy.Regexp(`^[A-Za-z][A-Za-z0-9]{0,62}$`)
	loopWord   = lazy.Regexp(`\b(until|while)\b`)
	timeLimit  = lazy.Regexp(`\btimeout (?:-\S+ (?:\S+ )??)*(\d+(?:\.\d+)?[smh]?) \D`)
	// mentionOnly matches a line that may hold a command's words without running it.
	mentionOnly = lazy.Regexp(`^(#|(echo|printf|trap|local|export|log|grep|\[\[?|test) |\w+=('[^']*'|"[^"]*")$)`)
)

func set(words string) map[string]bool {
	members := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		members[word] = true
	}
	return members
}

var (
	// shownFlags say what was waited for. Other flags can hold credentials or Helm values, and are left out.
	shownFlags = set("-n --namespace -A --all-namespaces --all -l --selector --for --timeout --wait --atomic --rollback-on-failure --install --with-source --fail-fast")
	// switches are the flags that take no value.
	switches = set(`-A --all-namespaces --all --wait --wait-for-jobs --atomic --rollback-on-failure -i --install --create-namespace --debug --devel --force
		--cleanup-on-fail --reuse-values --reset-values --reset-then-reuse-values --dependency-update --no-hooks --skip-crds --take-ownership --dry-run
		-g --generate-name --plain-http --insecure-skip-tls-verify --disable-openapi-validation --with-source --reset --fail-fast --verbose -w --watch -R --no-headers`)
)

// kindOf turns a resource as kubectl takes or prints it into a kind. An unfamiliar one stays as it was typed.
func kindOf(resource string) string {
	if kind := kinds.Spelled(resource); kind != nil {
		return kind.Name
	}
	resource, _, _ = strings.Cut(resource, ".")
	return kindName.FindString(resource)
}

// literal returns its argument if that is a valid object name. It returns "" for a variable such as $name, or a masked value.
func literal(name string) string { return objectName.FindString(name) }

// invocation is one call of a program that talks to the cluster.
type invocation struct {
	program string
	args    []string
	flags   map[string]string
	shown   []string
}

// invoked finds the first such call in a command line, behind whatever wraps it: sudo, env, docker exec, retry.
func invoked(line string) (call invocation, ok bool) {
	words := shellWord.FindAllString(line, -1)
	start := slices.IndexFunc(words, func(word string) bool {
		return slices.Contains([]string{"kubectl", "helm", "flux", "inquest"}, path.Base(word))
	})
	if start < 0 {
		return call, false
	}
	call = invocation{program: path.Base(words[start]), flags: map[string]string{}}
	call.shown = []string{call.program}
	for i := start + 1; i < len(words) && !endsCommand(words[i]); i++ {
		from, word := i, unquote.Replace(words[i])
		flag, value, joined := strings.Cut(word, "=")
		if !strings.HasPrefix(word, "-") {
			// Helm's third argument is the chart, and any more are the pieces of a value that the trace did not quote.
			if call.args = append(call.args, word); call.program != "helm" || len(call.args) <= 2 {
				call.shown = append(call.shown, word)
			}
			continue
		}
		needsValue := !joined && !switches[flag]
		if needsValue && i+1 < len(words) && !strings.HasPrefix(words[i+1], "-") {
			i++
			value = unquote.Replace(words[i])
		}
		if call.flags[flag] = value; shownFlags[flag] {
			call.shown = append(call.shown, words[from:i+1]...)
		}
	}
	return call, true
}

// endsCommand reports whether a word of a command line is an operator, a redirection or a comment.
func endsCommand(word string) bool {
	return strings.ContainsAny(word[:1], ";|&<>#") || strings.HasPrefix(word, "2>")
}

func (c invocation) is(program string, verbs ...string) bool {
	return c.program == program && len(c.args) >= len(verbs) && slices.Equal(c.args[:len(verbs)], verbs)
}

func (c invocation) has(flags ...string) bool {
	return slices.ContainsFunc(flags, func(flag string) bool {
		value, given := c.flags[flag]
		return given && value != "false"
	})
}

// parseWait parses a command line that waits. It returns nil for any other line.
func parseWait(line string) *waitCommand {
	if mentionOnly.MatchString(line) {
		return nil
	}
	limit := timeLimit.FindStringSubmatch(line)
	if limit != nil && loopWord.MatchString(line) {
		return parseLoop(line, parseDuration(limit[1]))
	}
	call, ok := invoked(line)
	if !ok {
		return nil
	}
	w := call.wait()
	if w != nil && limit != nil {
		if outer := parseDuration(limit[1]); w.timeout == 0 || outer < w.timeout {
			w.timeout = outer
		}
	}
	return w
}

// parseLoop reads "timeout N sh -c 'until ...'". The loop has a target if it asks whether an object is ready.
func parseLoop(line string, timeout time.Duration) *waitCommand {
	w := &waitCommand{tool: loop, text: line, timeout: timeout}
	call, _ := invoked(strings.NewReplacer("$(", " ", ")", " ; ").Replace(unquote.Replace(line)))
	if inner := call.wait(); inner != nil {
		w.target, w.names = inner.target, inner.names
	} else if call.is("kubectl", "get") && strings.Contains(strings.ToLower(line), "ready") {
		w.setTarget(call.args[1:], call.namespace())
	}
	return w
}

func (c invocation) namespace() string { return literal(cmp.Or(c.flags["-n"], c.flags["--namespace"])) }

func (c invocation) wait() *waitCommand {
	w := &waitCommand{text: strings.Join(c.shown, " "), timeout: 5 * time.Minute}
	switch {
	case c.is("kubectl", "wait"):
		w.tool, w.timeout = kubectlWait, 30*time.Second
		w.setTarget(c.args[1:], c.namespace())
	case c.is("kubectl", "rollout", "status"):
		w.tool, w.timeout = rollout, 0
		w.setTarget(c.args[2:], c.namespace())
	case (c.is("helm", "install") || c.is("helm", "upgrade")) && c.has("--wait", "--atomic", "--rollback-on-failure"):
		w.tool = helm
		w.setTarget(append([]string{"Release"}, c.args[1:min(2, len(c.args))]...), c.namespace())
		if c.has("-g", "--generate-name") {
			w.target.Name, w.names = "", nil
		}
	case c.is("flux", "reconcile"):
		w.tool = flux
		if !c.is("flux", "reconcile", "source") && !c.is("flux", "reconcile", "image") {
			w.setTarget(c.args[1:], cmp.Or(c.namespace(), "flux-system"))
		}
	case c.is("inquest", "wait"):
		w.tool = inquestWait
		w.setInquestTarget(c)
	default:
		return nil
	}
	if c.has("--timeout") {
		w.timeout = parseDuration(c.flags["--timeout"])
	}
	return w
}

// setInquestTarget reads the arguments of inquest wait. Only the cluster could tell TYPE/NAME from NAMESPACE/RELEASE
// for certain. So the first word counts as a kind if it is a known one, as in deploy/web, or if the flags leave no
// other reading.
func (w *waitCommand) setInquestTarget(c invocation) {
	args, kind := c.args[1:], cmp.Or(c.flags["--resource"], "hr")
	if len(args) == 0 {
		if !c.has("-f", "--filename") {
			w.target.Kind = kindOf(kind)
		}
		return
	}
	word, _, isPair := strings.Cut(args[0], "/")
	isFamiliar := kinds.Spelled(word) != nil || kinds.SpellsCustom(word) || strings.Contains(word, ".")
	isNoNamespace := isPair && c.namespace() != "" && c.namespace() != word
	selects := c.has("--all", "-l", "--selector", "--field-selector")
	hasName := isPair || len(args) > 1
	isTypeAndName := isFamiliar && hasName
	isKind := selects || isNoNamespace || isTypeAndName
	switch {
	case isKind && !c.has("--resource"):
		w.setTarget(args, c.namespace())
	case len(args) == 1:
		namespace, name := path.Split(args[0])
		w.setTarget([]string{kind, name}, cmp.Or(literal(path.Clean(namespace)), c.namespace()))
	default:
		w.target.Kind = kindOf(kind)
	}
}

// setTarget reads kubectl's "KIND NAME..." or "KIND/NAME...".
func (w *waitCommand) setTarget(args []string, namespace string) {
	w.target.Namespace = namespace
	for i, arg := range args {
		resource, name, both := strings.Cut(arg, "/")
		if i == 0 {
			w.target.Kind = kindOf(resource)
		} else if !both {
			name = arg
		}
		if literal(name) != "" {
			w.names = append(w.names, name)
		}
	}
	if len(w.names) == 1 {
		w.target.Name = w.names[0]
	}
}

// parseDuration reads Go's durations and bare seconds. Anything else is 0, which stands for unknown.
func parseDuration(text string) time.Duration {
	d, err := time.ParseDuration(text)
	if err != nil {
		d, _ = time.ParseDuration(text + "s")
	}
	return max(d, 0)
}
