package pins

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// This file is the "behind" check: a version that is repeated in several files must equal the one in its source file.

// pinRule says that a pattern's group must everywhere have the value that it has in the source.
type pinRule struct {
	Name    string `yaml:"name"`
	Pattern string `yaml:"pattern"`
	Source  string `yaml:"source"`
	// SourcePattern finds the value in a source that spells it differently or holds several.
	SourcePattern string   `yaml:"sourcePattern"`
	Exclude       []string `yaml:"exclude"`

	pattern *regexp.Regexp
	truth   match
}

// match is one match of a rule's pattern. whole is all the text that matched, and value is the pattern's group.
type match struct {
	whole, value string
	line         int
}

// prepare validates a rule, compiles its pattern, and reads the expected value from its source file.
func (r *pinRule) prepare(files *tree) (err error) {
	if r.Pattern == "" || r.Source == "" {
		return errors.New("a rule needs a pattern and a source")
	}
	r.Name = cmp.Or(r.Name, r.Pattern)
	if r.pattern, err = compilePattern(r.Pattern); err != nil {
		return err
	}
	inSource, err := compilePattern(cmp.Or(r.SourcePattern, r.Pattern))
	if err != nil {
		return err
	}
	for i := range r.Exclude {
		if r.Exclude[i], err = cleanGlob(r.Exclude[i]); err != nil {
			return err
		}
	}
	if r.Source, err = cleanGlob(r.Source); err != nil {
		return err
	}
	text, found := files.Text(r.Source)
	if !found {
		return fmt.Errorf("the source %s does not exist or is not a text file", r.Source)
	}
	values := matches(inSource, text)
	if len(values) == 0 {
		return fmt.Errorf("nothing in the source %s matches '%s'", r.Source, cmp.Or(r.SourcePattern, r.Pattern))
	}
	r.truth = values[0]
	if i := slices.IndexFunc(values, func(m match) bool { return m.value != r.truth.value }); i >= 0 {
		return fmt.Errorf("the source %s has both %s (line %d) and %s (line %d); add a sourcePattern that matches only the right one",
			r.Source, r.truth.value, r.truth.line, values[i].value, values[i].line)
	}
	return nil
}

func compilePattern(text string) (*regexp.Regexp, error) {
	pattern, err := regexp.Compile(text)
	if err != nil {
		return nil, fmt.Errorf("the pattern '%s' is not valid: %s", text, strings.TrimPrefix(err.Error(), "error parsing regexp: "))
	}
	if pattern.NumSubexp() != 1 {
		return nil, fmt.Errorf("the pattern '%s' has %d groups; it needs one, around the part that must agree (write others as (?:...))", text, pattern.NumSubexp())
	}
	return regexp.Compile("(?m)" + text)
}

// matches returns the matches of a pattern in a text. It leaves out a match whose group is empty, as when an optional
// version is absent.
func matches(pattern *regexp.Regexp, text string) []match {
	var found []match
	line, counted := 1, 0
	for _, at := range pattern.FindAllStringSubmatchIndex(text, -1) {
		if at[2] < at[3] {
			line, counted = line+strings.Count(text[counted:at[2]], "\n"), at[2]
			found = append(found, match{strings.TrimSpace(text[at[0]:at[1]]), text[at[2]:at[3]], line})
		}
	}
	return found
}

// exactPin is a match of a rule outside its source.
type exactPin struct {
	match
	file string
	rule int
}

// findExactPins returns the matches of every rule in one file.
func (s *survey) findExactPins(name, text string) []exactPin {
	var found []exactPin
	for i, rule := range s.config.Pins {
		isConfig := name == s.config.name || name == ConfigName
		if isConfig || name == rule.Source || coversAny(rule.Exclude, name) {
			continue
		}
		for _, m := range matches(rule.pattern, text) {
			m.whole, m.value = strings.Clone(m.whole), strings.Clone(m.value) // or every matching file stays in memory
			found = append(found, exactPin{m, name, i})
		}
	}
	return found
}

func (s *survey) checkBehind(context.Context) {
	if len(s.config.Pins) == 0 {
		return
	}
	for _, rule := range s.config.Pins {
		s.Checked.Rules = append(s.Checked.Rules, RuleResult{Name: rule.Name, Expected: rule.truth.value})
	}
	for _, pin := range scan(s.tree, s.tree.names, s.findExactPins) {
		rule, tally := s.config.Pins[pin.rule], &s.Checked.Rules[pin.rule]
		if tally.Pins++; pin.value != rule.truth.value {
			tally.Behind++
			s.report(Finding{
				Check: Behind, Path: pin.file, Line: pin.line, Pins: []Pin{{pin.whole, pin.file, pin.line}},
				Text: fmt.Sprintf("%s is %s here, but %s in %s:%d", rule.Name, pin.value, rule.truth.value, rule.Source, rule.truth.line),
			})
		}
	}
}
