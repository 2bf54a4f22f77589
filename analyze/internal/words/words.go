// Package words puts numbers, lists and commands into a verdict's sentences.
package words

import (
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/texts"
)

// Span writes a duration to the second, without zero parts: 10m, 9m58s.
func Span(d time.Duration) string {
	if d < time.Second {
		return "under 1s"
	}
	text := d.Round(time.Second).String()
	if strings.HasSuffix(text, "m0s") {
		text = strings.TrimSuffix(text, "0s")
	}
	if strings.HasSuffix(text, "h0m") {
		text = strings.TrimSuffix(text, "0m")
	}
	return text
}

// Age formats an age in hours, or in days if it is two days or more.
func Age(d time.Duration) string {
	const day = 24 * time.Hour
	if d < 2*day {
		return texts.Counted(int(d/time.Hour), "hour")
	}
	return texts.Counted(int(d/day), "day")
}

// Times formats a count as "once", "twice" or "3 times".
func Times(n int) string {
	switch n {
	case 1:
		return "once"
	case 2:
		return "twice"
	}
	return fmt.Sprintf("%d times", n)
}

// Listed joins up to limit names and counts the rest, as in "a, b and 3 more".
func Listed(names []string, limit int) string {
	if len(names) > limit {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:limit], ", "), len(names)-limit)
	}
	if n := len(names); n > 1 {
		return strings.Join(names[:n-1], ", ") + " and " + names[n-1]
	}
	return strings.Join(names, "")
}

// Capitalized puts the first letter in upper case.
func Capitalized(sentence string) string {
	if sentence == "" || sentence[0] >= utf8.RuneSelf {
		return sentence
	}
	return strings.ToUpper(sentence[:1]) + sentence[1:]
}

const shellSafe = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_./:@"

// ShellWord quotes cluster text so that a suggested command stays one command.
func ShellWord(text string) string {
	if text != "" && strings.Trim(text, shellSafe) == "" {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// IsNamed reports whether the evidence gave a name. Pasted text may show an object without one.
func IsNamed(name string) bool { return name != "" && name != bundle.Unnamed }

// Argument returns a name for a command line, or NAME for the reader to fill in.
func Argument(name string) string {
	if !IsNamed(name) {
		return "NAME"
	}
	return ShellWord(name)
}

// Command suggests a command that takes an object's name and namespace.
func Command(prefix string, ref bundle.Ref) string {
	return InNamespace(prefix+" "+Argument(ref.Name), ref.Namespace)
}

// InNamespace adds -n to a command, if the namespace is known.
func InNamespace(command, namespace string) string {
	if !IsNamed(namespace) {
		return command
	}
	return command + " -n " + ShellWord(namespace)
}
