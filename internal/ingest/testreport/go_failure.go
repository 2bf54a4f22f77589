package testreport

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/lazy"
)

// goMain is the test name given to a package that failed outside its tests, either in TestMain or because it did not build.
const goMain = "TestMain"

func goName(pkg, test string) string {
	if pkg == "" {
		return test
	}
	return path.Base(pkg) + "." + test
}

func goFullName(pkg, test string) string { return strings.TrimPrefix(pkg+"."+test, ".") }

// goCase is one run of a Go test, from JSON or from XML.
type goCase struct {
	*bundle.Test
	// name is Go's own, such as TestPay/card.
	name, output string
	isUnfinished bool
}

func (c goCase) hasFailed() bool { return hasFailed(c.Test) }

// goTests turns the cases of one run of a package into tests. A test that ran several times has failed if it failed once.
// A test that failed only because a subtest did is left out.
func goTests(cases []goCase, packageOutput string) (tests []*bundle.Test) {
	ending := cmp.Or(goPanic.FindString(packageOutput), "the test did not finish")
	cases = afterTimeout(cases, packageOutput)
	for _, c := range cases {
		if c.hasFailed() {
			c.Message, c.Detail = goFailure(c.output), c.output
		}
	}
	for _, c := range withoutFailedParents(worstOfEach(cases)) {
		if c.isUnfinished && c.Message == "" {
			c.Message, c.Detail = ending, c.Detail+packageOutput
		}
		tests = append(tests, c.Test)
	}
	return tests
}

// afterTimeout gives the panic of go test -timeout to each test that it lists as running. Go prints it under one test, or under none.
// Parallel tests that were still waiting for their turn never ran, and are left out.
func afterTimeout(cases []goCase, packageOutput string) []goCase {
	timeout := goTimeout.FindString(packageOutput)
	for _, c := range cases {
		if timeout == "" && c.hasFailed() {
			timeout = goTimeout.FindString(c.output)
		}
	}
	wasRunning := map[string]bool{}
	for line := range strings.Lines(timeout) {
		if name, _, isListed := strings.Cut(strings.TrimSpace(line), " ("); isListed {
			wasRunning[name] = true
		}
	}
	if !slices.ContainsFunc(cases, func(c goCase) bool { return c.hasFailed() && wasRunning[c.name] }) {
		return cases
	}
	var kept []goCase
	for _, c := range cases {
		switch {
		case !c.hasFailed():
		case wasRunning[c.name] && !strings.Contains(c.output, timeout):
			c.output += "\n" + timeout
		case wasRunning[c.name]:
		case c.name == goMain, c.isUnfinished && goFailure(c.output) == "":
			continue
		}
		kept = append(kept, c)
	}
	return kept
}

// worstOfEach keeps one case of a test that ran several times: its first failure, or else its last run that was not
// skipped.
func worstOfEach(cases []goCase) (worst []goCase) {
	places := map[string]int{}
	for _, c := range cases {
		i, isKnown := places[c.name]
		switch {
		case !isKnown:
			places[c.name], worst = len(worst), append(worst, c)
		case !worst[i].hasFailed() && c.Status != bundle.TestSkipped:
			worst[i] = c
		}
	}
	return worst
}

// withoutFailedParents drops each test that has a failed subtest, unless the test itself panicked.
// Its output goes to the last failed subtest, because Go prints a subtest's panic under the parent.
func withoutFailedParents(cases []goCase) []goCase {
	lastFailed := map[string]goCase{}
	for _, c := range cases {
		for name := c.name; c.hasFailed() && strings.Contains(name, "/"); {
			name = name[:strings.LastIndexByte(name, '/')]
			lastFailed[name] = c
		}
	}
	return slices.DeleteFunc(cases, func(parent goCase) bool {
		subtest, isParent := lastFailed[parent.name]
		if !isParent || parent.panickedItself() {
			return false
		}
		if goPanic.MatchString(parent.output) || subtest.Message == "" {
			subtest.Message = parent.Message
		}
		subtest.Detail += parent.output
		return true
	})
}

// panickedItself reports whether the goroutine that panicked ran the test's own function, and not a subtest's.
func (c goCase) panickedItself() bool {
	return strings.Contains(panickedStack(c.output), "."+c.name+"(")
}

func panickedStack(output string) string {
	_, stacks, _ := strings.Cut(output, " [running]:\n")
	stack, _, _ := strings.Cut(stacks, "\n\n")
	return stack
}

var (
	goFrame   = lazy.Regexp(`(?m)^\s*(?:=== [A-Z]+ |--- [A-Z]+: |(?:FAIL|PASS|ok)(?:$|\s)|exit status \d+$|# \S+(?: \[\S+\])?$).*\n?`)
	goPanic   = lazy.Regexp(`(?m)^(?:panic|fatal error): .*`)
	goTimeout = lazy.Regexp(`panic: test timed out after .*\n\s*running tests:\n(?:[ \t]+\S+ \(.*\)\n?)+`)
	goUnbuilt = lazy.Regexp(`\[(?:build|setup) failed\]`)
	goEntry   = lazy.Regexp(`(?m)^\s+\S+\.go:\d+: `)
	testify   = lazy.Regexp(`(?s)Error Trace:.*?\n\s*Error:\s*`)

	assertionWords = lazy.Regexp(`Error Trace:|\bgot\b.*\b(?:want|expected)|\b(?:want|expected)\b.*\bgot\b|[,;] want `)
	failureWords   = lazy.Regexp(`(?i)err|fail|\b(?:got|want|wanted|not|no|never|still|cannot|unable)\b|n't|expect|timed? ?out|deadline`)
	cleanupWords   = lazy.Regexp(`(?i)\b(?:delet|remov|clean|tear|torn|stop|clos|shut|uninstall|destroy|terminat|restor|releasing|dump|collect|sav(?:ed|ing))`)
)

// goFailure picks the failure message from a test's output. t.Error prints just as t.Log does, but the error is usually the last entry.
func goFailure(output string) string {
	if panicked := goPanic.FindString(output); panicked != "" {
		return panicked
	}
	said := goFrame.ReplaceAllString(output, "")
	said = testify.ReplaceAllString(said[failureStart(said):], "")
	return cmp.Or(strings.TrimSpace(said), goUnbuilt.FindString(output))
}

// failureStart returns where the last log entry starts, skipping entries that t.Cleanup or a deferred call seems to have logged.
// For example, if "deleting namespace shop" follows "the cart is empty", the message starts at "the cart is empty".
func failureStart(output string) int {
	start, end := 0, len(output)
	for _, entry := range slices.Backward(goEntry.FindAllStringIndex(output, -1)) {
		said := output[entry[1]:end]
		start, end = entry[0], entry[0]
		if failureWords.MatchString(said) {
			return start
		}
		if !cleanupWords.MatchString(said) {
			break
		}
	}
	// This entry does not sound like a failure, so prefer an earlier assertion if there is one.
	for _, entry := range slices.Backward(goEntry.FindAllStringIndex(output[:start], -1)) {
		if assertionWords.MatchString(output[entry[1]:end]) {
			return entry[0]
		}
		end = entry[0]
	}
	return start
}
