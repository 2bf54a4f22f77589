package testreport

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/lazy"
)

// goLog is the output of go test -json, as far as it has been read.
type goLog struct {
	Source
	runs []*goRun
	// current has the latest run of each package, and builds what the compiler said of each import path.
	current map[string]*goRun
	builds  map[string]*boundedText
}

// goRun is one run of a package's test binary. gotestsum --rerun-fails adds a run for each test that it repeats.
type goRun struct {
	pkg   string
	tests []*goTest
	// whole collects the events that name no test. current has the latest run of each test, since -count repeats them.
	whole   goTest
	current map[string]*goTest
	last    time.Time
}

type goTest struct {
	name             string
	status           bundle.TestResult
	start, end       time.Time
	output           boundedText
	isSeen, isPaused bool
}

var goResults = map[string]bundle.TestResult{
	"pass": bundle.TestPassed, "bench": bundle.TestPassed, "fail": bundle.TestFailed, "skip": bundle.TestSkipped,
}

// readGoTest reads the output of go test -json. If the report was cut short, it returns the tests so far along with an
// error.
func readGoTest(text io.Reader, source Source) ([]*bundle.Test, error) {
	log := goLog{Source: source, current: map[string]*goRun{}, builds: map[string]*boundedText{}}
	var plainText boundedText
	err := eachGoEvent(text, log.take, plainText.add)
	if len(log.runs)+len(log.builds) == 0 {
		return nil, ErrNoReport
	}
	log.takeFailedBuilds(plainText.String())
	if i := slices.IndexFunc(log.runs, (*goRun).isCutShort); i >= 0 {
		err = fmt.Errorf("the report ends before the tests of %s do", cmp.Or(log.runs[i].pkg, "the package"))
	} else if len(log.runs) == 0 {
		err = errors.New("the report ends before any test has started")
	}
	return log.results(), err
}

// take routes one event to the run of its package, or to the output of a build.
func (l *goLog) take(e goEvent) {
	if e.ImportPath != "" {
		if l.builds[e.ImportPath] == nil {
			l.builds[e.ImportPath] = &boundedText{}
		}
		l.builds[e.ImportPath].add(e.Output)
		return
	}
	run := l.current[e.Package]
	// Before Go 1.20 there was no start event, and a run began with its first test.
	followsEndedRun := run != nil && e.Action == "run" && run.whole.status != ""
	if run == nil || e.Action == "start" || followsEndedRun {
		run = &goRun{pkg: e.Package, current: map[string]*goTest{}}
		l.current[e.Package], l.runs = run, append(l.runs, run)
	}
	if build := l.builds[e.FailedBuild]; build != nil {
		run.whole.output.add(build.String())
	}
	at := parseTime(e.Time, l.Zone)
	run.testOf(e).take(e, at)
	run.last = at
}

var goFailedBuild = lazy.Regexp(`FAIL\s+(\S+) \[(?:build|setup) failed\]`)

// takeFailedBuilds adds the packages that did not compile and have no event. Older versions of Go
// report those in plain text between the events, as in "FAIL example.test/cart [build failed]".
func (l *goLog) takeFailedBuilds(plainText string) {
	for _, match := range goFailedBuild.FindAllStringSubmatch(plainText, -1) {
		line, pkg := match[0], match[1]
		if l.current[pkg] == nil {
			l.take(goEvent{Action: "fail", Package: pkg, Output: compilerErrors(plainText, pkg) + line + "\n"})
		}
	}
}

// compilerErrors returns the lines under the heading "# PACKAGE", or "" if stderr was not saved with the report.
func compilerErrors(plainText, pkg string) string {
	var said strings.Builder
	isUnderHeading := false
	for line := range strings.Lines(plainText) {
		if words := strings.Fields(line); len(words) > 1 && (words[0] == "#" || words[0] == "FAIL") {
			isUnderHeading = words[0] == "#" && words[1] == pkg
		} else if isUnderHeading {
			said.WriteString(line)
		}
	}
	return said.String()
}

func (r *goRun) testOf(e goEvent) *goTest {
	if e.Test == "" {
		return &r.whole
	}
	if r.current[e.Test] == nil || e.Action == "run" {
		test := &goTest{name: e.Test}
		r.current[e.Test], r.tests = test, append(r.tests, test)
	}
	return r.current[e.Test]
}

// take applies one event to a test. A test that has failed stays failed, and only a failed test keeps its output.
func (t *goTest) take(e goEvent, at time.Time) {
	// A parallel test starts when it is resumed (the "cont" event), unless it logged something before it paused.
	if !t.isSeen || e.Action == "cont" && !strings.Contains(t.output.String(), ".go:") {
		t.start, t.isSeen = at, true
	}
	t.output.add(e.Output)
	if e.Action == "pause" || e.Action == "cont" {
		t.isPaused = e.Action == "pause"
	}
	result, ends := goResults[e.Action]
	if !ends || t.status == bundle.TestFailed {
		return
	}
	t.status, t.end = result, at
	if result != bundle.TestFailed {
		t.output = boundedText{}
	}
}

func (r *goRun) isCutShort() bool {
	if r.whole.status != "" {
		return false
	}
	return r.whole.isSeen || slices.ContainsFunc(r.tests, func(test *goTest) bool { return test.status == "" })
}

// results returns each test once. A failure stands until the test passes in a later run of its package.
func (l *goLog) results() []*bundle.Test {
	var tests []*bundle.Test
	places := map[string]int{}
	for _, run := range l.runs {
		if i, isKnown := places[goFullName(run.pkg, goMain)]; isKnown && run.whole.status == bundle.TestPassed {
			tests[i] = nil
		}
		for _, test := range run.results(l.Shortened) {
			i, isKnown := places[test.FullName]
			switch {
			case !isKnown:
				places[test.FullName], tests = len(tests), append(tests, test)
			case tests[i] == nil || test.Status != bundle.TestSkipped:
				tests[i] = test
			}
		}
	}
	return slices.DeleteFunc(tests, func(test *bundle.Test) bool { return test == nil })
}

// results returns the tests of one package's run. If the package failed but none of its tests did, the package itself
// is added as a failed test.
func (r *goRun) results(isShortened bool) []*bundle.Test {
	var cases []goCase
	for _, test := range r.tests {
		c := r.caseOf(test, test.name)
		switch {
		case test.status != "":
		case test.isPaused, isShortened: // it never ran, or its result may be in the part that is missing
			continue
		case r.whole.status == bundle.TestPassed: // a benchmark has no result of its own
			c.Status = bundle.TestPassed
		default: // a panic, a timeout or the end of the report came first
			c.Status, c.isUnfinished = bundle.TestFailed, true
		}
		cases = append(cases, c)
	}
	if r.whole.status == bundle.TestFailed && !slices.ContainsFunc(cases, goCase.hasFailed) {
		cases = append(cases, r.caseOf(&r.whole, goMain))
	}
	return goTests(cases, r.whole.output.String())
}

func (r *goRun) caseOf(test *goTest, name string) goCase {
	return goCase{name: name, output: test.output.String(), Test: &bundle.Test{
		Name: goName(r.pkg, name), FullName: goFullName(r.pkg, name),
		Status: test.status, Start: test.start, End: cmp.Or(test.end, r.whole.end, r.last),
	}}
}

// boundedText keeps the start and the end of a long test output.
// It also keeps the panic line, which a dump of all goroutines would push out.
type boundedText struct {
	text []byte
	// limit is the length at which the middle is dropped next.
	limit int
}

// add appends text. When the whole grows too long it drops the middle, but never a panic.
func (b *boundedText) add(text string) {
	const kept = 1 << 20
	b.text = append(b.text, text...)
	if len(b.text) <= max(b.limit, 2*kept) {
		return
	}
	whole := b.String()
	short := bothEnds(whole, kept)
	if panicked := goPanic.FindString(whole); !strings.Contains(short, panicked) {
		short = panicked + "\n" + short
	}
	b.text, b.limit = []byte(short), 2*len(short)
}

func (b *boundedText) String() string { return string(b.text) }
