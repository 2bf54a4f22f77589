package analyze

import (
	"fmt"
	"strings"
	"time"
	"unicode/utf8"
)

func filter[T any](items []T, keep func(T) bool) []T {
	var kept []T
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

func compareBools(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}

// span writes a duration to the second, without zero parts: 10m, 9m58s.
func span(d time.Duration) string {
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

func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func times(n int) string {
	switch n {
	case 1:
		return "once"
	case 2:
		return "twice"
	}
	return fmt.Sprintf("%d times", n)
}

// listed joins up to limit names and counts the rest.
func listed(names []string, limit int) string {
	if len(names) > limit {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:limit], ", "), len(names)-limit)
	}
	if n := len(names); n > 1 {
		return strings.Join(names[:n-1], ", ") + " and " + names[n-1]
	}
	return strings.Join(names, "")
}

func capitalized(sentence string) string {
	if sentence == "" || sentence[0] >= utf8.RuneSelf {
		return sentence
	}
	return strings.ToUpper(sentence[:1]) + sentence[1:]
}

func title(ref Ref) string { return ref.Kind + " " + ref.String() }

func shortTitles(refs []Ref) []string {
	titles := make([]string, len(refs))
	for i, ref := range refs {
		titles[i] = ref.Kind + "/" + ref.Name
	}
	return titles
}

// shellWord quotes cluster text so that a suggested command stays one command.
func shellWord(text string) string {
	unsafe := func(r rune) bool {
		return !strings.ContainsRune("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_./:@", r)
	}
	if text != "" && !strings.ContainsFunc(text, unsafe) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// command suggests a command that takes an object's name and namespace.
func command(prefix string, ref Ref) string {
	if ref.Namespace == "" {
		return prefix + " " + shellWord(ref.Name)
	}
	return prefix + " " + shellWord(ref.Name) + " -n " + shellWord(ref.Namespace)
}

func describeCommand(ref Ref) string {
	if ref.Kind == "Release" {
		return command("helm history", ref)
	}
	return command("kubectl describe "+shellWord(strings.ToLower(ref.Kind)), ref)
}
