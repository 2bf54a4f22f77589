package joblog

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/ingest/paste"
)

// This file removes the timestamps and markers that CI runners add to a log, and classifies each line.

// kind is what a line of the log is.
type kind int

const (
	output kind = iota
	// traced is a command that set -x printed.
	traced
	// prompted is a line of script, printed after "$ " as it is run.
	prompted
	// quoted is a line of a step's script, printed beforehand. It may never have run.
	quoted
	// fatal is the command at which a test harness says the test failed.
	fatal
	// stepBegan and testBegan start a script; the text of testBegan is the title.
	stepBegan
	testBegan
	// cleanupBegan starts what a runner does between a script's end and its report of that end, such as GitLab's after_script.
	cleanupBegan
	// ended closes a script with a status.
	ended
	// killed closes a script that the runner stopped.
	killed
)

// entry is a line without the timestamp and prefixes that the runner added. The text of a command has no prompt.
type entry struct {
	paste.Line
	kind   kind
	status int
	// flagged is set if the runner marked the line as an error.
	flagged bool
}

func (e entry) isCommand() bool { return e.kind == traced || e.kind == prompted }

func (e entry) as(k kind, text string) entry {
	e.kind, e.Text = k, text
	return e
}

func (e entry) ending(status string) entry {
	e.status, _ = strconv.Atoi(status)
	return e.as(ended, "")
}

var (
	// GitHub writes seven fractional digits, and GitLab six followed by a stream ID. That tells them from a container's
	// own timestamps.
	githubStamp = lazy.Regexp(`^(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{7}Z)(?: |$)`)
	gitlabStamp = lazy.Regexp(`^(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{6}Z) [0-9a-f]{2}[OE]([+ ]|$)`)
	// ghColumns matches the job and the step that `gh run view --log` prints before each line.
	ghColumns  = lazy.Regexp(`^([^\t]+\t[^\t]*\t|\S.*?  +\S.*?  +)\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{7}Z`)
	otherStamp = lazy.Regexp(`^\[?(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:\d\d))\]?(?: |$)`)

	tracePrefix   = lazy.Regexp(`^\++ `)
	githubCommand = lazy.Regexp(`^(?:##\[(\w+)\]|::(group|endgroup)::)`)
	stepSettings  = lazy.Regexp(`^\s*(shell: \S|with:$)`)
	gitlabSection = lazy.Regexp(`^section_(start|end):\d+:([\w.-]+)`)
	exitLine      = lazy.Regexp(`^(?:(?:##\[error\]|Error: )Process completed with|ERROR: Job failed.*) exit (?:code|status) (\d{1,3})\.?$`)
	killLine      = lazy.Regexp(`^(?:(?:##\[error\]|Error: )The (?:operation was canceled|(?:job|action) .*(?:exceeded the maximum execution time|has timed out))|ERROR: Job failed)`)
)

// unwrap takes off what a CI runner adds to a log, and reports whether there was any of that.
func unwrap(lines []paste.Line) (entries []entry, marked bool) {
	lines, marked = stripStamps(lines)
	// A test harness's line prefixes show where its tests begin and end, so they must not be stripped.
	if !slices.ContainsFunc(lines, func(line paste.Line) bool { return isHarnessLine(line.Text) }) {
		lines = paste.StripPrefixes(lines)
	}
	entries = make([]entry, 0, len(lines))
	for i := 0; i < len(lines); i++ {
		e := entry{Line: lines[i]}
		if step := stepHeader(lines[i:]); step > 0 {
			entries = append(entries, e.as(stepBegan, ""))
			entries = append(entries, quotedScript(lines[i+1:i+step])...)
			i, marked = i+step-1, true
		} else if mark, ok := runnerMark(e); ok {
			entries, marked = append(entries, mark), true
		} else {
			entries = append(entries, classify(e))
		}
	}
	return entries, marked
}

// classify tells a command from output by its prompt.
func classify(e entry) entry {
	if prefix := tracePrefix.FindString(e.Text); prefix != "" {
		return e.as(traced, e.Text[len(prefix):])
	}
	if command, ok := strings.CutPrefix(e.Text, "$ "); ok {
		return e.as(prompted, command)
	}
	return e.as(output, e.Text)
}

// runnerMark reads a line that the runner wrote. One that only decorates becomes an empty line.
func runnerMark(e entry) (entry, bool) {
	if match := exitLine.FindStringSubmatch(e.Text); match != nil {
		return e.ending(match[1]), true
	}
	section, command := gitlabSection.FindStringSubmatch(e.Text), githubCommand.FindStringSubmatch(e.Text)
	switch {
	case killLine.MatchString(e.Text):
		return e.as(killed, e.Text), true
	case e.Text == "Job succeeded":
		return e.ending("0"), true
	case e.Text == "Running after_script", section != nil && section[1] == "end" && section[2] == "step_script":
		return e.as(cleanupBegan, ""), true
	case command != nil && (command[1] == "error" || command[1] == "warning"):
		e.flagged = command[1] == "error"
		return e.as(output, e.Text[len(command[0]):]), true
	case command != nil, section != nil, strings.HasPrefix(e.Text, "Running with gitlab-runner "):
		return e.as(output, ""), true
	}
	return e, false
}

// stepHeader returns the number of lines in GitHub's "Run ..." header of a step, or 0 if the lines do not start with
// one. A script's own group may be called "Run ..." too, but it has no "shell:" or "with:" line. In a log copied from a
// browser, the header has no ##[group] marker and its body is only indented.
func stepHeader(lines []paste.Line) int {
	grouped := strings.HasPrefix(lines[0].Text, "##[group]Run ")
	if !grouped && !strings.HasPrefix(lines[0].Text, "Run ") {
		return 0
	}
	length, isStep := 1, false
	for ; length < len(lines); length++ {
		text := lines[length].Text
		isUnindented := text != "" && text[0] != ' '
		if strings.HasPrefix(text, "##[") || !grouped && isUnindented {
			break
		}
		isStep = isStep || stepSettings.MatchString(text)
	}
	if !isStep {
		return 0
	}
	return length
}

// quotedScript returns the script in a step's header, with continued lines joined.
func quotedScript(header []paste.Line) (script []entry) {
	var pending []string
	for _, line := range header {
		if stepSettings.MatchString(line.Text) {
			break
		}
		text, continued := strings.CutSuffix(line.Text, `\`)
		if pending = append(pending, strings.TrimSpace(text)); !continued {
			script, pending = append(script, entry{Line: line}.as(quoted, strings.Join(pending, " "))), nil
		}
	}
	return script
}

// stripStamps moves each line's timestamp into its Time. A line without one keeps the time of the line before.
func stripStamps(lines []paste.Line) (stripped []paste.Line, byRunner bool) {
	stripped = make([]paste.Line, 0, len(lines))
	stampedThroughout := mostlyStamped(lines)
	var now time.Time
	// A program that trims trailing zeros sometimes prints seven digits too. The log is a runner's only if most timestamps have its form.
	var runners, others int
	for _, line := range lines {
		text := line.Text
		timed := otherStamp.MatchString(text)
		if !timed && strings.Contains(text, "Z") {
			if columns := ghColumns.FindStringSubmatch(text); columns != nil {
				text = text[len(columns[1]):]
			}
		}
		match := githubStamp.FindStringSubmatch(text)
		if match == nil {
			match = gitlabStamp.FindStringSubmatch(text)
		}
		if match != nil {
			runners++
		} else if timed {
			if others++; stampedThroughout {
				match = otherStamp.FindStringSubmatch(text)
			}
		}
		if match != nil {
			if at, err := time.Parse(time.RFC3339Nano, match[1]); err == nil {
				now = at.UTC()
			}
			text = text[len(match[0]):]
		}
		isGitLabContinuation := len(match) > 2 && match[2] == "+"
		if last := len(stripped) - 1; isGitLabContinuation && last >= 0 && continues(stripped[last].Text, text) {
			stripped[last].Text += text
		} else {
			line.Text, line.Time = text, now
			stripped = append(stripped, line)
		}
	}
	return stripped, runners > others
}

// continues reports whether a piece that GitLab marks as a continuation belongs to the line before.
func continues(before, piece string) bool {
	const longestLine = 64 << 10
	return len(before) < longestLine && !gitlabSection.MatchString(before) && !gitlabSection.MatchString(piece)
}

// mostlyStamped reports whether over 90% of the lines start with a timestamp. That recognises other CI runners, and
// ts(1).
func mostlyStamped(lines []paste.Line) bool {
	var stamped, bare int
	for _, line := range lines {
		if otherStamp.MatchString(line.Text) {
			stamped++
		} else if line.Text != "" {
			bare++
		}
	}
	return stamped > 9*bare
}
