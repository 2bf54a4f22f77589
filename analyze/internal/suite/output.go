package suite

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/kube/message"
)

// This file splits the command's output into tests, by the lines with which a test runner marks them.

// line is a line of output. Its time is zero if it comes from a report.
type line struct {
	time time.Time
	text string
}

func linesOf(output *bundle.Log) []line {
	if output == nil {
		return nil
	}
	var lines []line
	for _, l := range linesIn(output.Text) {
		if l.text = unwrapGoEvent(l.text); strings.TrimSpace(l.text) != "" {
			lines = append(lines, l)
		}
	}
	return lines
}

// unwrapGoEvent returns the Output field of a line of go test -json, which may be empty. Any other line is returned
// unchanged.
func unwrapGoEvent(text string) string {
	var event struct{ Action, Output string }
	if !strings.HasPrefix(text, `{"Time":`) || json.Unmarshal([]byte(text), &event) != nil || event.Action == "" {
		return text
	}
	return strings.TrimRight(event.Output, "\r\n")
}

func linesIn(text string) (lines []line) {
	for raw := range strings.Lines(text) {
		if at, rest := message.SplitTimestamp(strings.TrimRight(raw, "\r\n")); strings.TrimSpace(rest) != "" {
			lines = append(lines, line{at, rest})
		}
	}
	return lines
}

func textOf(lines []line) string {
	var text strings.Builder
	for _, l := range lines {
		text.WriteString(l.text + "\n")
	}
	return text.String()
}

// section is a test as the output shows it.
type section struct {
	bundle.Test
	lines []line
}

// sections collects the tests of an output in order, and the lines that belong to none.
type sections struct {
	all    []*section
	byName map[string]*section
	// current takes the lines that follow. It is nil between tests.
	current *section
	rest    []line
}

func (s *sections) named(name string) *section {
	if s.byName[name] == nil {
		s.byName[name] = &section{Test: bundle.Test{Name: name}}
		s.all = append(s.all, s.byName[name])
	}
	return s.byName[name]
}

func (s *sections) add(l line) {
	if s.current == nil {
		s.rest = append(s.rest, l)
		return
	}
	s.current.lines = append(s.current.lines, l)
}

// runners are tried in order. Ginkgo comes first, because its whole suite is one Go test.
var runners = []func(*sections, []line){splitGinkgo, splitGo, splitChainsaw, splitTAP, splitPytest, splitScript}

// split returns the tests of the first runner that shows a failed one, and the lines that belong to no test.
func split(output []line) (tests []*section, rest []line) {
	for _, runner := range runners {
		s := &sections{byName: map[string]*section{}}
		runner(s, output)
		if slices.ContainsFunc(s.all, func(test *section) bool { return test.Status == bundle.TestFailed }) {
			return slices.DeleteFunc(s.all, func(test *section) bool { return test.Status == "" }), s.rest
		}
	}
	return nil, output
}

func seconds(text string) time.Duration {
	value, _ := strconv.ParseFloat(text, 64) // zero if the runner gave none
	return time.Duration(value * float64(time.Second))
}

var results = map[string]bundle.TestResult{
	"PASS": bundle.TestPassed, "PASSED": bundle.TestPassed, "XFAIL": bundle.TestPassed, "XPASS": bundle.TestPassed, "ok": bundle.TestPassed, "✓": bundle.TestPassed,
	"FAIL": bundle.TestFailed, "FAILED": bundle.TestFailed, "ERROR": bundle.TestFailed, "not ok": bundle.TestFailed, "✗": bundle.TestFailed,
	"SKIP": bundle.TestSkipped, "SKIPPED": bundle.TestSkipped,
}

var (
	goSwitch = lazy.Regexp(`^=== (RUN|CONT|NAME|PAUSE) +(\S+)`)
	goResult = lazy.Regexp(`^\s*--- (PASS|FAIL|SKIP): (\S+)(?: \(([\d.]+)s\))?`)
	goEnd    = lazy.Regexp(`^(?:FAIL|PASS|ok)(?:$|\s*\t)`)
)

// splitGo reads go test, and the tools that are built on it, such as kuttl and Chainsaw.
func splitGo(s *sections, output []line) {
	isPaused := map[*section]bool{}
	// Without -v, no "=== RUN" line announces a test. For such a test, printed holds the lines since the previous
	// result.
	printed, seen := map[*section][]line{}, 0
	for _, l := range output {
		if m := goSwitch.FindStringSubmatch(l.text); m != nil {
			s.current = s.named(m[2])
			if m[1] == "RUN" || m[1] == "CONT" && isPaused[s.current] {
				s.current.Start = l.time
			}
			isPaused[s.current] = m[1] == "PAUSE"
		} else if m := goResult.FindStringSubmatch(l.text); m != nil {
			if s.byName[m[2]] == nil {
				printed[s.named(m[2])], seen = slices.Clone(s.rest[seen:]), len(s.rest)
			}
			s.current = s.named(m[2])
			s.current.endGoTest(results[m[1]], l.time, seconds(m[3]))
		} else if goEnd.MatchString(l.text) {
			s.current = nil
		} else {
			s.add(l)
		}
	}
	// Without -v, a test's own messages follow its result, and only what its commands printed comes before.
	for test, lines := range printed {
		if len(test.lines) == 0 {
			test.lines = lines
		}
	}
	s.dropParents()
}

// endGoTest records a test's result. It prefers the reported duration to the time when the result was printed, because
// Go prints a subtest's result only when its parent ends.
func (test *section) endGoTest(status bundle.TestResult, printed time.Time, took time.Duration) {
	if test.Status != bundle.TestFailed {
		test.Status = status
	}
	test.End = printed
	// With several packages, go test buffers all output until a package ends. The lines' timestamps are then
	// meaningless.
	const rounding = 2 * time.Second
	switch end := test.Start.Add(took); {
	case test.Start.IsZero() || took == 0:
	case end.After(printed.Add(rounding)):
		test.Start = time.Time{}
	case end.Before(printed.Add(-rounding)):
		test.End = end
	}
}

// dropParents leaves out the tests that only sum up their subtests. What they printed counts as setup.
func (s *sections) dropParents() {
	isSummary := map[*section]bool{}
	for _, test := range s.all {
		for name := test.Name; strings.Contains(name, "/"); {
			name = name[:strings.LastIndexByte(name, '/')]
			if parent := s.byName[name]; parent != nil && (parent.Status != bundle.TestFailed || test.Status == bundle.TestFailed) {
				isSummary[parent] = true
			}
		}
	}
	for _, test := range s.all {
		if isSummary[test] {
			s.rest, test.Status = append(s.rest, test.lines...), ""
		}
	}
}

var chainsawRow = lazy.Regexp(`\| \d\d:\d\d:\d\d \| (\S+) +\| [^|]*\| [A-Z]+ +\| ([A-Z]+)`)

// splitChainsaw reads Chainsaw's rows, each of which names its test.
func splitChainsaw(s *sections, output []line) {
	for _, l := range output {
		if m := chainsawRow.FindStringSubmatch(l.text); m != nil {
			s.current = s.named(m[1])
			if s.current.Status == "" {
				s.current.Status, s.current.Start = bundle.TestPassed, l.time
			}
			if s.current.End = l.time; m[2] == "ERROR" {
				s.current.Status = bundle.TestFailed
			}
		}
		s.add(l)
	}
}

var (
	tapPlan   = lazy.Regexp(`^1\.\.\d+$`)
	tapResult = lazy.Regexp(`^(?:(ok|not ok) \d+(?: -)?| ?([✓✗])) (.+?)(?: in \d+ ?ms| \[\d+\])?( # (?i:skip|todo).*)?(?: # .*)?$`)
	// kindStep matches the progress of kind create cluster, which has the same marks as bats.
	kindStep = lazy.Regexp(`^ ?[✓✗] (?:Ensuring node image|Preparing nodes|Writing configuration|Configuring the external load balancer|` +
		`Starting control-plane|Installing (?:CNI|StorageClass)|Joining (?:more control-plane|worker) nodes|Waiting ≤ )`)
)

// splitTAP reads bats and other programs that print TAP. A test's output stands before its result, or after it as a comment.
func splitTAP(s *sections, output []line) {
	var before []line
	start := firstTime(output)
	for _, l := range output {
		m := tapResult.FindStringSubmatch(l.text)
		switch isComment := strings.HasPrefix(l.text, "#") || strings.HasPrefix(l.text, "  "); {
		case tapPlan.MatchString(l.text):
			start, s.rest, before = l.time, append(s.rest, before...), nil
		case m != nil && !kindStep.MatchString(l.text):
			s.current = s.named(m[3])
			s.current.Status, s.current.Start, s.current.End, s.current.lines = results[m[1]+m[2]], start, l.time, before
			if m[4] != "" {
				s.current.Status = bundle.TestSkipped
			}
			start, before = l.time, nil
		case isComment && s.current != nil && len(before) == 0:
			s.add(line{l.time, strings.TrimPrefix(strings.TrimPrefix(l.text, "#"), " ")})
		default:
			before = append(before, l)
		}
	}
}

func firstTime(output []line) time.Time {
	if len(output) == 0 {
		return time.Time{}
	}
	return output[0].time
}

var scriptResult = lazy.Regexp(`^\W{0,4}(PASS|FAIL)(?:ED)?(?::|\]| -) +(\S.*)$`)

// splitScript reads a script that ends each of its tests with a line such as "PASS: checkout". If none passed, there is only one test.
func splitScript(s *sections, output []line) {
	hasPassed := func(l line) bool {
		m := scriptResult.FindStringSubmatch(l.text)
		return m != nil && m[1] == "PASS"
	}
	if !slices.ContainsFunc(output, hasPassed) {
		return
	}
	start, first := firstTime(output), 0
	for i, l := range output {
		if m := scriptResult.FindStringSubmatch(l.text); m != nil {
			test := s.named(m[2])
			test.Status, test.Start, test.End, test.lines = results[m[1]], start, l.time, output[first:i+1]
			start, first = l.time, i+1
		}
	}
}

var (
	ginkgoRule    = lazy.Regexp(`^[•SP]*-{30}$`)
	ginkgoResult  = lazy.Regexp(`^(?:•|(\[\w+Suite\]))(?: \[?(FAILED|TIMEDOUT|PANICKED|INTERRUPTED|PASSED)[^\]\[]*\]?)? \[([\d.]+) seconds\]`)
	ginkgoFailure = lazy.Regexp(`(?s)\[(?:FAILED|TIMEDOUT|PANICKED)\] ([^\[i].*?)\n\s*In \[`)
	ginkgoNode    = lazy.Regexp(`\[(?:It|(?:Just)?(?:Before|After)(?:Each|All))\] ?`)
)

// splitGinkgo reads the blocks between Ginkgo's lines of dashes. A block with a result is a test, and any other is
// setup.
func splitGinkgo(s *sections, output []line) {
	for len(output) > 0 {
		end := slices.IndexFunc(output, func(l line) bool { return ginkgoRule.MatchString(l.text) })
		if end < 0 {
			end = len(output)
		}
		s.addGinkgoBlock(output[:end])
		output = output[min(end+1, len(output)):]
	}
}

// addGinkgoBlock reads one block of Ginkgo's output as a test. A block without a result, or of a setup step that
// passed, belongs to no test.
func (s *sections) addGinkgoBlock(block []line) {
	i := slices.IndexFunc(block, func(l line) bool { return ginkgoResult.MatchString(l.text) })
	if i < 0 {
		s.rest = append(s.rest, block...)
		return
	}
	m := ginkgoResult.FindStringSubmatch(block[i].text)
	hasPassed := m[2] == "" || m[2] == "PASSED"
	if isSetup := m[1] != ""; isSetup && hasPassed {
		s.rest = append(s.rest, block...)
		return
	}
	// With -v a block starts with the test's name. Otherwise the name follows the result.
	title := block[0].text
	if i+1 < len(block) && (i == 0 || !hasPassed) {
		title = block[i+1].text
	}
	test := s.named(strings.TrimSpace(ginkgoNode.ReplaceAllString(title, "")))
	test.Status, test.Start, test.End, test.lines = bundle.TestPassed, block[i].time.Add(-seconds(m[3])), block[i].time, block
	if hasPassed {
		return
	}
	test.Status = bundle.TestFailed
	if failure := ginkgoFailure.FindStringSubmatch(textOf(block[i+1:])); failure != nil {
		test.Message = failure[1]
	}
}

var (
	pytestStart   = lazy.Regexp(`^\S+\.py::(\S+)(?: |$)`)
	pytestResult  = lazy.Regexp(`(?:^| )(PASSED|FAILED|ERROR|SKIPPED|XFAIL|XPASS)(?: \(.*\))?(?: +\[ *\d+%\])?$`)
	pytestFailure = lazy.Regexp(`^_{3,} (?:ERROR at \w+ of )?(\S+) _{3,}$`)
	pytestPart    = lazy.Regexp(`^={3,} .* ={3,}$`)
	// pytestArgument matches the values of a test's fixtures, one of which is often its namespace.
	pytestArgument = lazy.Regexp(`^\w+ += \S`)
	pytestCapture  = lazy.Regexp(`^-{3,} Captured .* -{3,}$`)
)

// splitPytest reads the lines of pytest -v, which begin when a test does, and the failures at the end.
func splitPytest(s *sections, output []line) {
	inTraceback := false
	for i, l := range output {
		if m := pytestFailure.FindStringSubmatch(l.text); m != nil {
			s.current, inTraceback = s.named(m[1]), true
			s.current.Status = bundle.TestFailed
			continue
		}
		if m := pytestStart.FindStringSubmatch(l.text); m != nil && !inTraceback {
			s.current = s.named(strings.ReplaceAll(m[1], "::", "."))
			s.current.Start = l.time
		}
		result := pytestResult.FindStringSubmatch(l.text)
		switch raised, isRaised := strings.CutPrefix(l.text, "E  "); {
		case pytestPart.MatchString(l.text):
			s.current, inTraceback = nil, false
		case pytestCapture.MatchString(l.text):
			inTraceback = false
		case inTraceback && isRaised:
			s.current.Message = strings.TrimSpace(s.current.Message + "\n" + strings.TrimSpace(raised))
		case inTraceback && pytestArgument.MatchString(l.text):
			s.add(l)
		case inTraceback: // the test's source code
		case result != nil && s.current != nil && s.current.Status == "":
			s.current.Status, s.current.End = results[result[1]], output[min(i+1, len(output)-1)].time
		default:
			s.add(l)
		}
	}
}
