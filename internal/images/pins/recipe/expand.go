package recipe

import (
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
)

// This file expands make's variables and functions. Whatever would need a program to run, such as $(shell ...), becomes
// Unknown.

const (
	maxExpansions = 50_000
	maxText       = 1 << 20
)

// expand replaces the references to variables and functions in a text.
func (m *makefile) expand(text string) string {
	var out strings.Builder
	for {
		before, after, found := strings.Cut(text, "$")
		out.WriteString(before)
		if !found || after == "" {
			return out.String()
		}
		if m.expansions++; m.expansions > maxExpansions || out.Len() > maxText {
			m.incomplete = true
			return Unknown
		}
		switch text = after[1:]; after[0] {
		case '$':
			out.WriteByte('$')
		case '(', '{':
			end := closing(after)
			if end < 0 {
				return out.String() + Unknown
			}
			out.WriteString(m.reference(after[1:end]))
			text = after[end+1:]
		default:
			out.WriteString(m.variable(after[:1]))
		}
	}
}

// closing returns the index of the bracket that closes the one with which text starts, or -1.
func closing(text string) int {
	closer, depth := map[byte]byte{'(': ')', '{': '}'}[text[0]], 0
	for i := range len(text) {
		switch text[i] {
		case text[0]:
			depth++
		case closer:
			if depth--; depth == 0 {
				return i
			}
		}
	}
	return -1
}

// arguments splits at commas outside brackets, into at most limit parts.
func arguments(text string, limit int) []string {
	var parts []string
	start := 0
	for i := 0; i < len(text) && len(parts) != limit-1; i++ {
		switch text[i] {
		case '(', '{':
			i += max(closing(text[i:]), 0)
		case ',':
			parts, start = append(parts, text[start:i]), i+1
		}
	}
	return append(parts, text[start:])
}

// variable returns the expanded value of a variable. A value from the command line overrides the Makefile's.
func (m *makefile) variable(name string) string {
	if value, overridden := m.overrides[name]; overridden {
		return value
	}
	if !Known(name) {
		return Unknown
	}
	return m.expand(m.variables[name])
}

// with expands text while some variables have other values.
func (m *makefile) with(values map[string]string, text string) string {
	outer := m.overrides
	defer func() { m.overrides = outer }()
	m.overrides = maps.Clone(outer)
	maps.Copy(m.overrides, values)
	return m.expand(text)
}

// reference evaluates what stands between $( and ).
func (m *makefile) reference(body string) string {
	if i := strings.IndexAny(body, " \t"); i > 0 && !strings.ContainsAny(body[:i], "$:") {
		return m.function(body[:i], strings.TrimLeft(body[i:], " \t"))
	}
	name, substitution, _ := strings.Cut(m.expand(body), ":")
	from, to, substitutes := strings.Cut(substitution, "=")
	if !substitutes {
		return m.variable(name)
	}
	if !strings.Contains(from, "%") {
		from, to = "%"+from, "%"+to
	}
	return patsubst(from, to, m.variable(name))
}

// function evaluates one of make's functions. text holds its arguments, not yet expanded.
func (m *makefile) function(name, text string) string {
	argument := func(i, of int) string {
		if parts := arguments(text, of); i < len(parts) {
			return m.expand(parts[i])
		}
		return ""
	}
	switch name {
	case "if":
		if strings.TrimSpace(argument(0, 3)) != "" {
			return argument(1, 3)
		}
		return argument(2, 3)
	case "or":
		for _, part := range arguments(text, -1) {
			if value := strings.TrimSpace(m.expand(part)); value != "" {
				return value
			}
		}
		return ""
	case "call":
		values := map[string]string{}
		for i := range 10 {
			values[strconv.Itoa(i)] = argument(i, -1)
		}
		return m.with(values, m.variables[strings.TrimSpace(values["0"])])
	case "foreach":
		parts := arguments(text, 3)
		return eachWord(argument(1, 3), func(word string) string {
			return m.with(map[string]string{strings.TrimSpace(parts[0]): word}, parts[len(parts)-1])
		})
	case "eval":
		statement := strings.TrimSpace(m.expand(text))
		m.incomplete = m.incomplete || !assignment.MatchString(statement)
		m.assign(statement)
		return ""
	case "info", "warning", "error":
		return ""
	case "subst":
		return strings.ReplaceAll(argument(2, 3), argument(0, 3), argument(1, 3))
	case "patsubst":
		return patsubst(argument(0, 3), argument(1, 3), argument(2, 3))
	case "filter", "filter-out":
		return filter(argument(0, 2), argument(1, 2), name == "filter")
	case "addprefix":
		return patsubst("%", argument(0, 2)+"%", argument(1, 2))
	case "addsuffix":
		return patsubst("%", "%"+argument(0, 2), argument(1, 2))
	}
	return m.listFunction(name, m.expand(text))
}

// listFunction evaluates the functions whose one argument is a list of words.
func (m *makefile) listFunction(name, list string) string {
	words := strings.Fields(list)
	switch name {
	case "strip":
		return strings.Join(words, " ")
	case "sort":
		return strings.Join(slices.Compact(slices.Sorted(slices.Values(words))), " ")
	case "firstword":
		return strings.Join(words[:min(1, len(words))], "")
	case "lastword":
		return strings.Join(words[max(0, len(words)-1):], "")
	case "dir":
		return eachWord(list, func(word string) string { return path.Dir(word) + "/" })
	case "notdir":
		return eachWord(list, func(word string) string { return word[strings.LastIndex(word, "/")+1:] })
	case "abspath", "realpath":
		return eachWord(list, func(word string) string { return absolute(Resolve(m.dir, word)) })
	case "wildcard":
		return eachWord(list, func(word string) string { return strings.Join(glob(m.files, m.dir, word), " ") })
	}
	return Unknown
}

// glob returns the matches as seen from dir.
func glob(files Files, dir, pattern string) []string {
	resolved := Resolve(dir, pattern)
	if !Known(resolved) {
		return []string{Unknown}
	}
	var matches []string
	for _, match := range files.Glob(resolved) {
		if rest, below := strings.CutPrefix(match, dir+"/"); below || dir == "." {
			matches = append(matches, rest)
		} else {
			matches = append(matches, absolute(match))
		}
	}
	return matches
}

// eachWord applies change to each word of a list, and drops the words that become empty.
func eachWord(list string, change func(string) string) string {
	var words []string
	for word := range strings.FieldsSeq(list) {
		if changed := change(word); changed != "" {
			words = append(words, changed)
		}
	}
	return strings.Join(words, " ")
}

// stem returns what the % of a pattern stands for in word.
func stem(pattern, word string) (string, bool) {
	prefix, suffix, hasStem := strings.Cut(pattern, "%")
	if !hasStem {
		return "", pattern == word
	}
	rest, starts := strings.CutPrefix(word, prefix)
	rest, ends := strings.CutSuffix(rest, suffix)
	return rest, starts && ends
}

// patsubst is make's $(patsubst from,to,list).
func patsubst(from, to, list string) string {
	return eachWord(list, func(word string) string {
		if middle, matches := stem(strings.TrimSpace(from), word); matches {
			return strings.Replace(to, "%", middle, 1)
		}
		return word
	})
}

// filter is make's $(filter) if keep is set, and $(filter-out) otherwise. A word that is not known stays in both.
func filter(patterns, list string, keep bool) string {
	return eachWord(list, func(word string) string {
		matches := slices.ContainsFunc(strings.Fields(patterns), func(pattern string) bool {
			_, matches := stem(pattern, word)
			return matches
		})
		if matches == keep || !Known(word) {
			return word
		}
		return ""
	})
}
