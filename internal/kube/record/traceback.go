package record

import (
	"strings"

	"github.com/inquest/inquest/internal/base/lazy"
)

var (
	// frame matches a line of a stack trace in Java, Node, Python, Ruby, Rust, PHP and Go.
	frame = lazy.Regexp(`^at [\w.$<>/]+\(|^\s+(?:at .*(?:\)|\]|:\d+|:line \d+)$|at (?:[\w$]+\.){3}|File "|from \S+:\d|\.\.\. \d+ |\d+: (?:0x|\S+$)|\S+\.go:\d+)|^#\d+ |^goroutine \d+ |^created by |^\[signal |` +
		`^[\w./@-]+\.[\w.*()\[\]]+(?:\(.*\))?$`)
	// causedBy matches the start of an inner exception in Java, Node and .NET, which print the innermost exception last.
	causedBy = lazy.Regexp(`^\s*(?:Caused by: |\[cause\]: |---> )`)
	// javaException matches the line with which a Java logger begins the trace below its message.
	javaException = lazy.Regexp(`^(?:[a-z]\w*\.){2,}[\w$]*(?:Exception|Error)(?:: |$)`)
	// raisedFromAbove matches the line that Python prints between two chained exceptions. Python prints the innermost first.
	raisedFromAbove = lazy.Regexp(`^(?:The above exception was|During handling of the above)`)
)

const pythonTraceback = "Traceback (most recent call last):"

// traceback follows the stack trace below an error, to find its innermost exception.
type traceback struct {
	innermost string
	// inPython is set between Python's "Traceback" and the exception that ends it.
	inPython bool
	// isWrapper is set once Python has printed the innermost exception. The exceptions that follow only wrap it.
	isWrapper bool
}

// begins notes whether an error's first line ends in Python's "Traceback", and reports whether that is all that it says.
func (t *traceback) begins(text string) bool {
	t.inPython = strings.HasSuffix(text, pythonTraceback)
	return text == pythonTraceback
}

// absorb reads the next line, and reports whether it belongs to the trace.
func (t *traceback) absorb(text string) bool {
	switch {
	case text == pythonTraceback && (t.innermost == "" || t.isWrapper):
		t.inPython = true
	case t.inPython && indentOf(text) > 0:
	case t.inPython:
		if t.inPython = false; !t.isWrapper {
			t.innermost = text
		}
	case raisedFromAbove.MatchString(text):
		t.isWrapper = true
	case t.innermost == "" && javaException.MatchString(text):
		t.innermost = text
	case causedBy.MatchString(text):
		t.innermost = causedBy.ReplaceAllString(text, "")
	default:
		return frame.MatchString(text)
	}
	return true
}

// withoutFrames returns a field's value on one line, without the stack trace that a logger put into it.
func withoutFrames(value string) string {
	text, _ := readTrace(value)
	return text
}

// innermostOf is withoutFrames, but of a chain of exceptions it returns only the innermost.
func innermostOf(value string) string {
	text, innermost := readTrace(value)
	if innermost != "" {
		return innermost
	}
	return text
}

// readTrace splits a value of several lines into its text without the stack frames, and its innermost exception if it has one.
func readTrace(value string) (text, innermost string) {
	if !strings.Contains(value, "\n") {
		return value, ""
	}
	var trace traceback
	var said []string
	for i, text := range strings.Split(value, "\n") {
		isFirstWords := i == 0 && text != pythonTraceback
		if text = strings.TrimRight(text, "\r "); text != "" && (isFirstWords || !trace.absorb(text)) {
			said = append(said, strings.TrimSpace(text))
		}
	}
	return Record{Message: strings.Join(said, " "), Error: trace.innermost}.Text(), trace.innermost
}
