package describe

import (
	"slices"
	"strings"

	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/kube/columns"
)

var (
	start     = lazy.Regexp(`^(Name:\s+\S+|(Status|Conditions|Spec|Containers|Init Containers):|(Last )?State:\s+(Waiting|Terminated|Running)|Last Transition Time:\s+\S+|Message:\s+\S.*)$`)
	fieldLine = lazy.Regexp(`^([\w./-]+(?: [\w()/-]+){0,6}):(?:\s+(.*))?$`)
	topField  = lazy.Regexp(`^[A-Z][\w-]+(?: [\w()/-]+){0,6}:(\s{2}|\t|$)`)
	underline = lazy.Regexp(`^(-{3,}(\s+-{3,})*|====)$`)
	// remark is a line that kubectl prints at the margin of a Namespace's or a ResourceQuota's description.
	remark = lazy.Regexp(`^(No (resource quota|LimitRange resource)\.|Resource (Quotas|Limits))$`)
)

// sectionKey is the made-up key of an unindented table, such as a ResourceQuota's.
const sectionKey = "(table)"

// Text gives the lines of a text, from the one at which a description may start.
type Text interface {
	// Line returns a line with its indentation. ok is false past the end.
	Line(i int) (line string, ok bool)
	// IsOther reports whether a line starts other output, such as a fence or a row of events.
	IsOther(line string) bool
	// IsCommand reports whether a line is a typed command.
	IsCommand(line string) bool
	// IsElision reports whether a line stands for lines that were left out.
	IsElision(line string) bool
}

// Starts reports whether a line, without its indentation, starts a description or a fragment of one.
func Starts(line string) bool { return start.MatchString(line) }

// IsField reports whether a line, without its indentation, has the form "Key: value".
func IsField(line string) bool { return fieldLine.MatchString(line) }

// IsTopField reports whether a line is a field at the margin of a description: a heading such as "Conditions:", or a key and its aligned value.
func IsTopField(line string) bool { return topField.MatchString(line) }

// brokenRoute matches what the description of an Ingress says in place of a backend's addresses.
var brokenRoute = lazy.Regexp(`\(<error: (?:services|endpoints) "([^"]+)" not found>\)`)

// ShowsBrokenRoute reports whether a line of an Ingress's description routes to a Service that does not exist. An older
// kubectl says so of default-http-backend for every Ingress that has no default backend.
func ShowsBrokenRoute(line string) bool {
	m := brokenRoute.FindStringSubmatch(line)
	return m != nil && m[1] != "default-http-backend"
}

type parser struct {
	text   Text
	margin int
	// stack leads from the root to the last field.
	stack []*field
}

// Parse reads a description up to its events, and returns how many lines that took.
func Parse(text Text) (d Description, taken int) {
	first, _ := text.Line(0)
	d.root = &field{indent: -1}
	p := &parser{text: text, margin: indentOf(first), stack: []*field{d.root}}
	for i := 0; ; {
		line, ok := text.Line(i)
		if !ok {
			return d, taken
		}
		if trimmed := strings.TrimSpace(line); trimmed == "" || text.IsElision(trimmed) {
			i++
			continue
		}
		lines := p.take(i, line)
		if lines == 0 {
			return d, taken
		}
		i += lines
		taken = i
	}
}

// take adds a line to the fields, and returns how many lines it took. It takes none of what follows the description.
func (p *parser) take(i int, line string) int {
	text, indent := strings.TrimSpace(line), indentOf(line)
	m, last := fieldLine.FindStringSubmatch(text), p.stack[len(p.stack)-1]
	isAtMargin := indent <= p.margin
	startsNext := isAtMargin && m != nil && endsDescription(m[1], i)
	if startsNext || p.text.IsOther(text) {
		return 0
	}
	isAtKnownIndent := slices.ContainsFunc(p.stack, func(f *field) bool { return f.indent == indent })
	isField := m != nil && isAtKnownIndent && text[0] < 'a'
	switch {
	// The later lines of a message are printed with no added indentation, so only a field at a known indentation ends it.
	case last.key == "Message" && !isField && (m == nil || indent != last.indent):
		if indent <= last.indent && !p.messageGoesOn(i, last.indent) {
			return 0
		}
		last.value += "\n" + text
	// The same goes for an Application's Helm values. Their keys rarely begin with a capital, as those of a description do.
	case last.key == "Values" && last.value != "" && !isField:
		last.value += "\n" + line
	case isAtMargin && (m == nil || text[0] > 'Z'):
		return p.takeSection(i, text)
	case m != nil:
		if m[1] == "Containers" {
			p.margin = min(p.margin, indent) // the copy may have begun inside an init container
		}
		p.push(&field{key: m[1], value: m[2], indent: indent})
	default:
		p.push(&field{value: text, indent: indent})
	}
	return 1
}

// endsDescription reports whether a key at the margin begins the events, or the next object.
func endsDescription(key string, line int) bool { return key == "Events" || key == "Name" && line > 0 }

func (p *parser) push(entry *field) {
	for p.stack[len(p.stack)-1].indent >= entry.indent {
		p.stack = p.stack[:len(p.stack)-1]
	}
	parent := p.stack[len(p.stack)-1]
	parent.children, p.stack = append(parent.children, entry), append(p.stack, entry)
}

// takeSection takes what kubectl prints at the margin below an underlined heading: a table, or a ConfigMap's or Secret's data.
func (p *parser) takeSection(at int, heading string) int {
	if remark.MatchString(heading) {
		return 1
	}
	switch below := p.trimmed(at + 1); {
	case !underline.MatchString(below):
		return 0
	case below == "====":
		return p.endOfData(at+2) - at
	}
	table := &field{key: sectionKey, indent: p.margin, children: []*field{{value: heading}}}
	p.push(table)
	end := at + 2
	for ; columns.Gap.MatchString(p.trimmed(end)) && !IsField(p.trimmed(end)); end++ {
		table.children = append(table.children, &field{value: p.trimmed(end)})
	}
	return end - at
}

// endOfData returns the line after a Data section. A ConfigMap's data is any text up to "BinaryData".
// A Secret's is one size for each key.
func (p *parser) endOfData(from int) int {
	if p.stack[0].has("Type") {
		for strings.HasSuffix(p.trimmed(from), " bytes") {
			from++
		}
		return from
	}
	for i := from; ; i++ {
		line, ok := p.text.Line(i)
		text := strings.TrimSpace(line)
		if !ok || p.text.IsCommand(text) && indentOf(line) <= p.margin {
			return from // it was cut, so its end is not known
		}
		if indentOf(line) <= p.margin && (text == "BinaryData" || strings.HasPrefix(text, "Events:")) {
			return i
		}
	}
}

// messageGoesOn reports whether a condition's next field is still to come.
func (p *parser) messageGoesOn(from, indent int) bool {
	const longestMessage = 40
	for i := from; i < from+longestMessage; i++ {
		line, _ := p.text.Line(i)
		text := strings.TrimSpace(line)
		if p.text.IsOther(text) {
			break
		}
		if indentOf(line) == indent && (strings.HasPrefix(text, "Reason:") || strings.HasPrefix(text, "Observed Generation:")) {
			return true
		}
	}
	return false
}

func (p *parser) trimmed(i int) string {
	line, _ := p.text.Line(i)
	return strings.TrimSpace(line)
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
