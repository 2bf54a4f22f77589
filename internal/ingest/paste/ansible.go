package paste

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/kube/message"
)

// This file turns the result of a failed Ansible task into the lines that a terminal would have shown.

// failedTask matches what stands before such a result: "fatal: [node-1]: FAILED! => " or "failed: [node-1] (item=a) => ".
var failedTask = lazy.Regexp(`^(.*?\b(?:fatal|failed): \[.*?) => (\{(?:".*)?)$`)

// taskResult holds the fields in which a module says what it ran and what went wrong.
type taskResult struct {
	Command      words `json:"cmd"`
	Message      words `json:"msg"`
	Stdout       words `json:"stdout"`
	Stderr       words `json:"stderr"`
	ModuleStderr words `json:"module_stderr"`
}

// words is a JSON string, or a list of strings joined by spaces. Any other value is empty.
type words string

func (w *words) UnmarshalJSON(data []byte) error {
	var list []string
	if json.Unmarshal(data, &list) == nil || json.Unmarshal(slices.Concat([]byte("["), data, []byte("]")), &list) == nil {
		*w = words(strings.TrimRight(strings.Join(list, " "), "\r\n"))
	}
	return nil
}

// unfoldTask returns the output of the failed task whose result starts in the first line, and how many lines that result takes.
// It takes none if there is no such result, or if it was cut off.
func unfoldTask(lines []Line) (output []Line, taken int) {
	m := submatchIfAny(failedTask, lines[0].Text, " => {")
	if m == nil {
		return nil, 0
	}
	heading, document, taken := m[1], m[2], 1
	if document == "{" { // ansible-playbook -vvv indents the result
		const longestResult = 2000
		below := lines[1:min(len(lines), longestResult)]
		end := slices.IndexFunc(below, func(line Line) bool { return indentOf(line.Text) <= indentOf(heading) }) + 1
		document, taken = document+joinLines(below[:end], 0), 1+end
	}
	var result taskResult
	if json.Unmarshal([]byte(document), &result) != nil {
		return nil, 0
	}
	said := []string{string(result.Stdout), string(result.Stderr), string(result.ModuleStderr)}
	if result.Command != "" {
		said = slices.Insert(said, 0, "$ "+string(result.Command))
	}
	said = slices.Insert(said, 0, heading+" "+result.reason())
	return splitLines(strings.Join(slices.DeleteFunc(said, func(text string) bool { return text == "" }), "\n")), taken
}

// reason returns the module's message. The modules that run a command only say that it failed, so the last line of stderr
// takes the message's place, unless stderr has an error that will be found anyway.
func (t taskResult) reason() string {
	stderr := strings.Split(string(cmp.Or(t.Stderr, t.ModuleStderr)), "\n")
	isGeneric := t.Message == "" || t.Message == "non-zero return code" || strings.HasPrefix(string(t.Message), "MODULE FAILURE")
	switch {
	case !isGeneric:
		return string(t.Message)
	case slices.ContainsFunc(stderr, message.ShowsError):
		return ""
	}
	return stderr[len(stderr)-1]
}

// span is a range of line numbers that includes both ends.
type span struct{ first, last int }

// ignoredTasks returns the tasks whose failure the playbook ignored. Ansible prints "...ignoring" below such a failure.
func ignoredTasks(lines []Line) (tasks []span) {
	start := 0
	for _, line := range lines {
		switch {
		case strings.Contains(line.Text, "fatal: ["), strings.Contains(line.Text, "TASK ["):
			start = line.number
		case start > 0 && strings.HasSuffix(line.Text, "...ignoring"):
			tasks = append(tasks, span{start, line.number})
		}
	}
	return tasks
}
