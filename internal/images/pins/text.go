package pins

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/base/texts"
	"github.com/inquest/inquest/internal/images/screen"
)

// This file writes the result of the checks for a terminal.

// advice says what a check's findings mean and what to do about them.
var advice = map[Check]struct{ meaning, next string }{
	Unbuilt:       {"the root build never rebuilds these, so fixes to them never ship", "call each from the root target, or allow it with a reason in " + ConfigName},
	DeadTarget:    {"these targets need something that is gone", "restore what is missing, or remove the target"},
	Stale:         {"build inputs changed after the digest was pinned", "rebuild each image and commit its new digest"},
	Split:         {"copies of one image disagree", "make the copies equal, and have the build stamp every one"},
	Behind:        {"exact pins differ from their source of truth", "advance each pin, or allow it with a reason in " + ConfigName},
	MisleadingTag: {"the tag does not name a release", "pin each image under the version that it ships in"},
	Platform:      {"these pins do not run on every required platform", "build each image for all of the platforms and pin the index"},
	ObsoleteAllow: {"these allow entries match nothing", "delete them"},
}

const (
	shownCommits = 5
	shownPins    = 3
)

var longDigest = lazy.Regexp(`(@sha256:[0-9a-f]{12})[0-9a-f]+`)

type printer struct {
	screen.Screen
	// cut is set when something was left out that verbose would show.
	cut bool
}

// WriteText writes the result for a person. Verbose lists every commit, pin and allowed finding.
func (r *Result) WriteText(w io.Writer, style screen.Style) error {
	p := &printer{Screen: screen.Screen{Style: style}}
	p.headline(r)
	for _, check := range append(slices.Clip(Checks), ObsoleteAllow) {
		p.section(check, r.Findings)
	}
	if len(r.Unchecked) > 0 {
		p.Blank()
		p.Labelled(0, screen.Yellow, "could not check", "")
	}
	for _, gap := range r.Unchecked {
		what := ""
		if gap.Path != "." {
			what = place(gap.Path, gap.Line) + ": "
		}
		if gap.Check != "" {
			what += string(gap.Check) + " is unknown: "
		}
		p.Line(2, what+gap.Why)
	}
	if p.Verbose && len(r.Allowed) > 0 {
		p.Blank()
		p.Labelled(0, screen.Green, "allowed", "")
		for _, a := range r.Allowed {
			p.Labelled(2, screen.Bold, place(a.Path, a.Line)+"  ", string(a.Check)+": "+a.Reason)
		}
	}
	p.footer(r)
	return p.Flush(w)
}

// headline writes the outcome, with the number of findings of each check. The findings are already sorted by check.
func (p *printer) headline(r *Result) {
	var tally []string
	for findings := r.Findings; len(findings) > 0; {
		n := 1
		for n < len(findings) && findings[n].Check == findings[0].Check {
			n++
		}
		tally, findings = append(tally, fmt.Sprintf("%d %s", n, findings[0].Check)), findings[n:]
	}
	switch {
	case len(tally) > 0:
		p.Labelled(0, screen.Red, "FAILED  ", texts.Counted(len(r.Findings), "finding")+": "+strings.Join(tally, ", "))
	case len(r.Unchecked) > 0:
		p.Labelled(0, screen.Yellow, "UNKNOWN  ", "no finding, but this is not a pass")
	default:
		p.Labelled(0, screen.Green, "OK  ", "no finding")
	}
}

// section writes the findings of one check, and the advice for them.
func (p *printer) section(check Check, all []Finding) {
	findings := slices.DeleteFunc(slices.Clone(all), func(f Finding) bool { return f.Check != check })
	if len(findings) == 0 {
		return
	}
	p.Blank()
	p.Labelled(0, screen.Red, string(check)+": ", advice[check].meaning)
	// First what no release will fix, then what is certain. What only may be stale takes a line each.
	urgency := func(f Finding) int {
		switch {
		case len(f.NotShipped) == 0:
			return 0
		case slices.ContainsFunc(all, func(other Finding) bool { return other.Check == Unbuilt && other.Path == f.Path }):
			return 2
		}
		return 1
	}
	slices.SortStableFunc(findings, func(a, b Finding) int { return urgency(b) - urgency(a) })
	for _, f := range findings {
		p.Labelled(2, screen.Bold, place(f.Path, f.Line)+"  ", f.Text)
		if !p.Verbose && len(f.NotShipped) == 0 && len(f.MayAffect) > 0 {
			p.cut = true
			continue
		}
		p.pins(f)
		if f.PinnedIn != nil {
			p.commits("pinned in", []Commit{*f.PinnedIn})
		}
		p.commits("not shipped", f.NotShipped)
		if p.Verbose {
			p.commits("may affect", f.MayAffect)
		} else if len(f.MayAffect) > 0 {
			p.cut = true
		}
	}
	p.Labelled(2, screen.Dim, "next: ", advice[check].next)
}

func (p *printer) pins(f Finding) {
	for i, pin := range f.Pins {
		if i == shownPins && !p.Verbose && f.Check != Split {
			p.Line(4, fmt.Sprintf("and %d more", len(f.Pins)-i))
			p.cut = true
			return
		}
		if !p.Verbose {
			pin.Ref = longDigest.ReplaceAllString(pin.Ref, "$1")
		}
		if len(f.Pins) == 1 && pin.Path == f.Path {
			p.Line(4, pin.Ref)
		} else {
			p.Line(4, pin.Ref+"  in "+place(strings.TrimPrefix(pin.Path, f.Path+"/"), pin.Line))
		}
	}
}

func (p *printer) commits(label string, commits []Commit) {
	const longestSubject, labelWidth, indent = 62, 13, 4
	for i, commit := range commits {
		if i == shownCommits && !p.Verbose {
			p.Line(indent+labelWidth, fmt.Sprintf("and %d more", len(commits)-i))
			p.cut = true
			return
		}
		if subject := []rune(commit.Subject); len(subject) > longestSubject && !p.Verbose {
			commit.Subject = string(subject[:longestSubject-len("...")]) + "..."
		}
		p.Labelled(indent, screen.Dim, fmt.Sprintf("%-*s", labelWidth, label), fmt.Sprintf("%.9s %s %s", commit.ID, commit.Date, commit.Subject))
		label = ""
	}
}

func (p *printer) footer(r *Result) {
	p.Blank()
	summary := fmt.Sprintf("read %s, %s and %s",
		texts.Counted(r.Checked.Packages, "package"), texts.Counted(r.Checked.Pins, "image pin"), texts.Counted(len(r.Checked.Rules), "rule"))
	if len(r.Allowed) > 0 {
		summary += fmt.Sprintf("; %s allowed", texts.Counted(len(r.Allowed), "finding"))
	}
	if len(r.Skipped) > 0 {
		summary += "; skipped " + list(r.Skipped, "and")
	}
	if p.cut {
		summary += "; -v lists every commit and pin"
	}
	p.Line(0, summary)
	for _, rule := range r.Checked.Rules {
		p.Line(2, fmt.Sprintf("%s: %d of %s at %s", rule.Name, rule.Pins-rule.Behind, texts.Counted(rule.Pins, "exact pin"), rule.Expected))
	}
}

// place formats a file's name with its line, if that is known.
func place(name string, line int) string {
	if line == 0 {
		return name
	}
	return fmt.Sprintf("%s:%d", name, line)
}

// list joins items as in "a, b and c", with the given conjunction.
func list[T ~string](items []T, conjunction string) string {
	var text strings.Builder
	for i, item := range items {
		if i > 0 && i == len(items)-1 {
			text.WriteString(" " + conjunction + " ")
		} else if i > 0 {
			text.WriteString(", ")
		}
		text.WriteString(string(item))
	}
	return text.String()
}
