package record

import (
	"slices"
	"strings"
	"unicode"

	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/kube/message"
)

// routineKeys are fields that every line of a program has, or that repeat others.
var routineKeys = []string{"logger", "controller", "controllergroup", "controllerkind", "reconcileid", "pid", "hostname", "thread", "v", "source", "ctx", "c", "id"}

// A quotation shows a few short fields, since one may hold the host or the file that the error is about.
const (
	mostFieldsQuoted   = 4
	longestFieldQuoted = 120
)

// processMark matches what a server writes of itself before its message. Its groups hold the level, which stays.
var processMark = lazy.Regexp(`^\[\d+\] +` + // PostgreSQL: "[1] FATAL: "
	`|^(\[\w+\] )\d+#\d+: (?:\*\d+ )?` + // nginx: "[emerg] 1#1: "
	`|^([A-Z]+ ) *\d+ --- (?:\[[^\]]*\] +)+\S+ +: ` + // Spring Boot: "ERROR 1 --- [main] o.s.b.SpringApplication : "
	`|^\d+:[A-Z] \d\d \w{3} \d{4} [\d:.]+ [#*.-] `) // Redis: "1:M 09 Mar 2026 08:19:07.402 # "

// Quote returns what a line of a log says. Of a structured line, that is its message, its error and a few fields,
// as in "cannot connect: connection refused (addr=db:5432)". Any other line loses only its time and its process ID.
func Quote(line string) string {
	r := Parse(line)
	hasEnvelope := len(r.Fields) > 0 || r.Error != "" || isLogEntry(wholeLineFields(line)) || klogHeader.MatchString(head(line))
	if hasEnvelope && r.Text() != "" {
		return r.Quotation()
	}
	said := line[len(leadingTime.FindString(head(line))):]
	if said = processMark.ReplaceAllString(said, "$1$2"); said == "" {
		return line
	}
	return said
}

// Quotation is Text with the fields that add to it. A field that describes a failure, such as stderr, is always among them.
func (r Record) Quotation() string {
	var failures, details []string
	for _, field := range r.Fields {
		isRepeat := strings.Contains(r.Text()+strings.Join(details, " "), field.Value)
		switch pair := field.Key + "=" + field.Value; {
		case isRepeat, slices.Contains(routineKeys, strings.ToLower(field.Key)):
		case strings.Contains(field.Value, " ") && message.HasErrorLine(field.Value):
			failures = append(failures, field.Key+"="+withoutFrames(field.Value))
		case len(field.Value) <= longestFieldQuoted && len(details) < mostFieldsQuoted:
			details = append(details, pair)
		}
	}
	// Fatal is the only level worth quoting, because it shows that the error ended the program.
	if r.Level == Fatal {
		details = append(details, "level=fatal")
	}
	if len(failures)+len(details) == 0 {
		return r.Text()
	}
	return r.Text() + " (" + strings.Join(slices.Concat(failures, details), " ") + ")"
}

// IsQuotedBy reports whether a quotation was made from a line, or from a record that starts with it.
func IsQuotedBy(line, quote string) bool {
	if opening, _, isAbridged := strings.Cut(quote, ellipsis+" "); isAbridged {
		quote = opening + ellipsis
	}
	// Most lines lack the quotation's first word, and need not be parsed.
	if end := strings.IndexFunc(quote, func(r rune) bool { return !unicode.IsLetter(r) }); end > 0 && !strings.Contains(line, quote[:end]) {
		return false
	}
	if message.IsStartOf(line, quote) || message.IsStartOf(Quote(line), quote) {
		return true
	}
	said := squeezed(Parse(line).Text())
	hasOtherFields := strings.HasPrefix(quote, said+" (")
	// The exception that ends a traceback follows the message after a colon.
	isAboveTraceback := strings.HasPrefix(quote, strings.TrimRight(said, ":. ")+": ")
	return said != "" && !hasOtherFields && (isAboveTraceback || message.IsStartOf(said, quote))
}
