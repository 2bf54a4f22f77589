package paste

import (
	"slices"
	"strings"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/ingest/text/output"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/message"
)

// command is what a typed command says about the output that follows it.
type command struct {
	// target's kind is "" if the command names none or several.
	target bundle.Ref
	// resource is the kind as kubectl get was given it.
	resource string
	// filtered is set if the output may lack some objects.
	filtered bool
	// waits is set if it waits for its target, and goal is then kubectl wait's --for.
	waits bool
	goal  string
	// arguments are those of a kubectl apply of files. They are used to recognise a second run of the same command.
	arguments string
	// deletes is set for kubectl delete.
	deletes bool
	// readsStatus is set for helm status.
	readsStatus bool
	// columns is the value of -o custom-columns.
	columns string
	// log is set for kubectl logs. It has no pod if the command names a workload.
	log *bundle.Log
	// logOf is the pod or workload whose log it prints. A selector such as app=web gives the workload web.
	logOf bundle.Ref
	// isTraced is set if set -x printed the command.
	isTraced bool
	// number is the command's position among the commands of the text.
	number int
}

var (
	typedCommand = lazy.NewSieve(`(?:^|[\s$#%>+*\['"` + "`" + `/])(kubectl|kubecolor|kc|k|oc|flux|helm)3?(?:\.exe|\.sh)?[ \t]\s*([^` + "`" + `]*)`)
	// The flux CLI announces the object that its later errors are about.
	fluxAnnounces = lazy.Regexp(`(?:waiting for|annotating) (HelmRelease|Kustomization) (?:"([^"/]+)/([^"]+)"|(\S+) in (\S+) namespace)`)
	podMention    = lazy.Regexp(`\b(?:Successfully assigned |[Pp]od(?:/|=\\?"| \\?"| ` + "`" + `))(?:([a-z0-9][-a-z0-9]*)/)?([a-z0-9][-a-z0-9.]*[a-z0-9])`)

	flagsWithValue = []string{
		"-n", "--namespace", "-o", "--output", "-l", "--selector", "--field-selector", "--kubeconfig", "--context", "--kube-context",
		"-f", "--values", "--set", "--set-string", "--version", "--timeout", "--for", "--sort-by", "--repo", "-c", "--container", "--tail", "--max", "--status-selector",
		"--history-max", "--set-file", "--set-json", "--description", "--post-renderer", "--username", "--password",
	}
)

// kindOf returns the kind for any of kubectl's spellings of a resource. An unknown resource is returned in lower case,
// without its API group.
func kindOf(resource string) string {
	if kind := kinds.Spelled(resource); kind != nil {
		return kind.Name
	}
	name, _, _ := strings.Cut(strings.ToLower(resource), ".")
	return name
}

func (r *reader) readCommand(text string) {
	if m := submatchIfAny(fluxAnnounces, text, "waiting for ", "annotating "); m != nil {
		r.command = command{target: bundle.Ref{Kind: m[1], Namespace: m[2] + m[5], Name: m[3] + m[4]}, waits: true, number: r.command.number + 1}
		return
	}
	if m := submatchIfAny(podMention, text, "pod", "Pod", " assigned "); m != nil {
		r.mention(bundle.Ref{Kind: "Pod", Namespace: m[1], Name: m[2]})
	}
	if name := message.AnnouncedRelease(text); name != "" && r.found.helmTarget.Name != name {
		r.setHelmTarget(bundle.Ref{Kind: "Release", Namespace: r.command.target.Namespace, Name: name})
		r.command.target = r.found.helmTarget
	}
	for rest := withoutArgumentList(text); typedCommand.Admits(strings.ToLower(rest)); {
		at := typedCommand.FindStringSubmatchIndex(rest)
		if at == nil {
			return
		}
		if parsed, ok := parseCommand(rest[at[2]:at[3]], rest[at[4]:at[5]]); ok {
			r.closeTable()
			parsed.number, parsed.isTraced = r.command.number+1, strings.HasPrefix(text, "+")
			r.command, r.subject = parsed, bundle.Ref{}
			if parsed.target.Kind == "Release" && parsed.target.Name != "" {
				r.setHelmTarget(parsed.target)
			} else if parsed.target.Name != "" {
				r.mention(parsed.target)
			}
			r.clocks.startBlock()
			return
		}
		rest = rest[at[3]:]
	}
}

// withoutArgumentList turns Terratest's "kubectl with args [get pods]" into a form that parses as a command.
func withoutArgumentList(text string) string { return strings.Replace(text, " with args [", " ", 1) }

var listedArgument = lazy.Regexp(`^\d+: (.*) \(\d+ bytes\)$`)

// readArguments reads a command that helmfile lists with one argument to a line. Only that list gives the namespace of
// the failed release.
func (r *reader) readArguments(text string) int {
	if !strings.HasPrefix(text, "0: ") {
		return 0
	}
	var arguments []string
	for _, line := range r.lines[r.at:] {
		m := listedArgument.FindStringSubmatch(strings.TrimSpace(line.Text))
		if m == nil {
			break
		}
		arguments = append(arguments, m[1])
	}
	r.readCommand(strings.Join(arguments, " "))
	return len(arguments)
}

// submatchIfAny runs the pattern only if the text contains one of the words, which every match must. That saves running
// a slow, unanchored pattern on most lines of a long log.
func submatchIfAny(pattern *lazy.Pattern, text string, words ...string) []string {
	if !slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) }) {
		return nil
	}
	return pattern.FindStringSubmatch(text)
}

func parseCommand(tool, arguments string) (c command, ok bool) {
	arguments, pipeline, _ := strings.Cut(arguments, "|")
	c.filtered = pipeline != ""
	var words []string
	var log bundle.Log
	var selector string
	fields := strings.Fields(arguments)
	for i := 0; i < len(fields); i++ {
		field := strings.Trim(fields[i], `*"':;]`)
		flag, value, joined := strings.Cut(field, "=")
		if !strings.HasPrefix(field, "-") {
			words = append(words, field)
			continue
		}
		follows := flag == "-f" && slices.Contains(words, "logs")
		if hasValue := !joined && !follows && slices.Contains(flagsWithValue, flag); hasValue && i+1 < len(fields) {
			i++
			value = strings.Trim(fields[i], `*"':;,.]`)
		}
		switch {
		case (flag == "-n" || flag == "--namespace") && output.IsName(value):
			c.target.Namespace = value
		case flag == "-l" || strings.HasSuffix(flag, "selector"):
			c.filtered, selector = true, value
		case flag == "--for" && tool != "helm" && strings.Contains(value, "/"):
			words = append(words, value)
		case strings.Contains(field+value, "custom-columns"):
			c.columns = field + value
		case flag == "-c" || flag == "--container":
			log.Container = value
		case flag == "-p" || flag == "--previous":
			log.Previous = true
		case flag == "--for":
			c.goal = value
		}
	}
	if len(words) == 0 {
		return c, false
	}
	if tool == "helm" {
		return c.ofHelm(words)
	}
	if words[0] == "logs" && tool != "flux" {
		log.Namespace, c.log, c.logOf = c.target.Namespace, &log, loggerOf(words[1:], selector, c.target.Namespace)
		if len(words) > 1 && output.IsName(strings.TrimPrefix(words[1], "pod/")) {
			log.Pod = strings.TrimPrefix(words[1], "pod/")
		}
	}
	if readsStdin := slices.Contains(fields, "-"); words[0] == "apply" && !readsStdin {
		c.arguments = strings.Join(fields, " ")
	}
	c, ok = c.ofKubectl(words)
	if tool == "flux" {
		c.resource = ""
	}
	return c, ok
}

// nameLabel matches a selector by one of the labels that usually hold a workload's name.
var nameLabel = lazy.Regexp(`(?:^|,)(?:app|k8s-app|name|app\.kubernetes\.io/name)=([-a-z0-9]+)`)

// loggerOf returns the pod or workload that the arguments of kubectl logs name, or the zero Ref.
func loggerOf(arguments []string, selector, namespace string) bundle.Ref {
	if m := nameLabel.FindStringSubmatch(selector); m != nil {
		return bundle.Ref{Kind: kinds.Pod.Name, Namespace: namespace, Name: m[1]}
	}
	if len(arguments) == 0 {
		return bundle.Ref{}
	}
	resource, name, hasKind := strings.Cut(arguments[0], "/")
	if !hasKind {
		resource, name = kinds.Pod.Name, resource
	}
	if !output.IsName(name) || slices.Contains(proseWords, name) {
		return bundle.Ref{}
	}
	return bundle.Ref{Kind: kindOf(resource), Namespace: namespace, Name: name}
}

func (c command) ofHelm(words []string) (command, bool) {
	c.target.Kind, c.readsStatus = "Release", words[0] == "status"
	switch words[0] {
	case "install", "upgrade", "history", "hist", "status", "rollback", "test":
		if len(words) > 1 && output.IsName(words[1]) {
			c.target.Name = words[1]
		}
		return c, true
	}
	return c, words[0] == "list" || words[0] == "ls"
}

func (c command) ofKubectl(words []string) (command, bool) {
	if words[0] == "run" && len(words) > 1 {
		words = []string{"get", "pod", words[1]}
	} else if words[0] == "logs" && len(words) > 1 && !strings.Contains(words[1], "/") && !strings.Contains(words[1], "-controller") {
		words = []string{"get", "pod", words[1]}
	} else if words[0] == "rollout" && len(words) > 1 && words[1] == "status" {
		words = append([]string{"wait"}, words[2:]...)
	}
	if slices.Contains([]string{"apply", "create", "replace", "patch", "delete"}, words[0]) {
		c.deletes = words[0] == "delete"
		return c, true
	}
	if !slices.Contains([]string{"get", "describe", "events", "logs", "reconcile", "resume", "wait"}, words[0]) {
		return c, false
	}
	c.waits = words[0] == "wait" || words[0] == "reconcile" || words[0] == "resume"
	words = words[1:]
	if len(words) > 1 && (words[0] == "source" || words[0] == "sources") {
		words = append([]string{map[string]string{"git": "gitrepo", "helm": "helmrepo", "oci": "ocirepo", "chart": "hc", "bucket": "bucket"}[words[1]]}, words[2:]...)
	}
	if len(words) == 0 || words[0] == "all" || strings.Contains(words[0], ",") {
		return c, true
	}
	resource, name, slashed := strings.Cut(words[0], "/")
	if !slashed && len(words) > 1 {
		name = words[1]
	}
	if !slices.Contains(proseWords, resource) {
		c.resource = resource
	}
	// In a sentence, the word after the resource is seldom a name.
	if c.target.Kind = kindOf(resource); output.IsName(name) && !slices.Contains(proseWords, name) {
		c.target.Name, c.filtered = name, true
	}
	return c, true
}

// proseWords are the words that follow a command in a sentence, as in "the kubectl logs are empty". None of them is taken for a name.
var proseWords = strings.Fields(`shows prints gives returns says reports outputs output show lists yields showed gave returned said looks results command
	is are was were has have had does do did will would can could should the a an this that these i it we you they there which
	and or but so if when then as because to in on for of from with at by after before below above also only still just not no`)
