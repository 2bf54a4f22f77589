// Package phrase words the parts of a result, so that every format says the same thing.
package phrase

import (
	"iter"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/internal/base/texts"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/record"
)

// A Fact is one labelled line of a report, such as a root's culprit. Every format shows the same ones.
type Fact struct {
	Label, Text string
	// Lines is how many lines it may take on a screen.
	Lines int
}

// The labels of the facts that are commands.
const checkLabel, serveLabel = "check with", "look with"

// IsCommand reports whether a fact is to be copied, and so is never wrapped or cut on a screen.
func (f Fact) IsCommand() bool { return f.Label == checkLabel || f.Label == serveLabel }

// Name returns how an object is called in a heading. The default kind of release is left out.
func Name(ref analyze.Ref) string {
	if ref.Kind == kinds.DefaultRelease.Name {
		return ref.String()
	}
	return ref.Kind + " " + ref.String()
}

// Plural formats a count with its noun, such as "1 pod" or "2 pods".
func Plural(n int, noun string) string { return texts.Counted(n, noun) }

// JoinWords joins the words that are not empty with spaces.
func JoinWords(words ...string) string {
	return strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), " ")
}

func clock(t metav1.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.TimeOnly)
}

// Clauses joins the parts that are not empty with semicolons.
func Clauses(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "; ")
}

// FirstFew lists the first items, each formatted by call, and counts the others: "a, b, and 3 others".
func FirstFew[T any](items []T, shown int, call func(T) string) string {
	var parts []string
	for _, item := range items[:min(shown, len(items))] {
		parts = append(parts, call(item))
	}
	if len(items) > shown {
		parts = append(parts, "and "+Plural(len(items)-shown, "other"))
	}
	return strings.Join(parts, ", ")
}

// Duration formats whole seconds, such as 9m58s. It writes 10m for 10m0s.
func Duration(seconds float64) string {
	text := (time.Duration(seconds) * time.Second).String()
	if strings.HasSuffix(text, "m0s") {
		return strings.TrimSuffix(text, "0s")
	}
	return text
}

// Elide shortens text to about limit characters by dropping whole words from its middle.
// It keeps an error's innermost cause whole if there is room for it.
func Elide(text string, limit int) string {
	// shortestHead is the room that is kept for the first words.
	const shortestHead = 16
	// A word longer than longestName cannot be a name, a host or an image, and may be cut.
	const longestName = 200
	if utf8.RuneCountInString(text) <= limit {
		return text
	}
	words, tailRoom := strings.Fields(text), limit*2/5
	for i, word := range words {
		if letters := []rune(word); len(letters) > max(limit, longestName) {
			words[i] = string(letters[:limit/2]) + "…"
		}
	}
	if cause := utf8.RuneCountInString(record.Innermost(text)); cause <= limit-shortestHead {
		tailRoom = max(tailRoom, cause)
	}
	inTail := wordsThatFit(slices.Backward(words), tailRoom)
	tail := strings.Join(words[len(words)-inTail:], " ")
	inHead := max(wordsThatFit(slices.All(words), limit-utf8.RuneCountInString(tail)), 1)
	if inHead+inTail >= len(words) {
		return strings.Join(words, " ")
	}
	return strings.TrimSpace(strings.Join(words[:inHead], " ") + " … " + tail)
}

func wordsThatFit(words iter.Seq2[int, string], room int) (count int) {
	for _, word := range words {
		if room -= utf8.RuneCountInString(word) + len(" "); room < -len(" ") {
			break
		}
		count++
	}
	return count
}

// Wrap breaks text between words. A long word overflows instead, so that an image or a URL can be copied.
func Wrap(text string, width int) []string {
	lines := []string{""}
	for _, word := range strings.Fields(text) {
		last := &lines[len(lines)-1]
		switch {
		case *last == "":
			*last = word
		case utf8.RuneCountInString(*last)+1+utf8.RuneCountInString(word) <= width:
			*last += " " + word
		default:
			lines = append(lines, word)
		}
	}
	return lines
}

// Labelled puts the verdict's label before a text, so that the jobs of a CI matrix can be told apart.
func Labelled(v *analyze.Verdict, text string) string {
	if v.Label == "" {
		return text
	}
	return "[" + v.Label + "] " + text
}

// Finding returns a finding's text, after the name of its object if it is about one.
func Finding(f analyze.Finding) string {
	if isShownWithoutName(f) {
		return f.Text
	}
	return Name(f.Ref) + ": " + f.Text
}

func isShownWithoutName(f analyze.Finding) bool {
	// Cluster is also a kind of several operators, whose objects have a namespace.
	isOfTheWhole := f.Name == "" || f.Kind == "Cluster" && f.Namespace == ""
	return isOfTheWhole || f.Code == "blocked"
}
