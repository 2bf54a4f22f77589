package suite

import (
	"slices"
	"strings"
	"time"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// This file tells a refusal that ended a test from one that the test provoked, as when it checks that a policy rejects
// a privileged pod, and then failed on something else.

var (
	// denial matches a request that the API server judged and rejected. A webhook that cannot be reached is not one.
	denial = lazy.Regexp(`is forbidden|is invalid|denied (?:the )?request`)
	// calledExpected matches a test's own words before the refusal that it quotes: "got the expected error: ...".
	calledExpected = lazy.Regexp(`(?i)\b(?:(?:got|received|saw|with) (?:the |an )?expected|expected (?:error|refusal|rejection|denial|failure):)`)
	// gotOther matches an assertion that failed on the refusal: "expected error: <nil>, got: ...".
	gotOther = lazy.Regexp(`(?i)\bexpected \w+:.*\b(?:got|actual|received)\b`)
	// announcesDenial matches a step such as "checking that a privileged pod is refused".
	announcesDenial = lazy.Regexp(`(?i)\b(?:should|must|expect\w*|check\w*|verif\w+|ensur\w+|step)\b.*\b(?:is|are|be|gets?) (?:refused|rejected|denied|forbidden|blocked)\b|` +
		`\b(?:should|must|expect\w*(?: \w+)? to) fail\b|\bexpecting (?:an? )?(?:error|refusal|rejection|denial|failure|403)\b`)
	isNegated = lazy.Regexp(`(?i)\b(?:not|never|no longer|nothing|no)\b`)

	// nextStep matches the line with which a script begins a step.
	nextStep = lazy.Regexp(`(?i)^\W*(?:step\b|checking|verifying|testing)`)
	// lastWords matches the line in which a script gives up, with or without a reason.
	lastWords = lazy.Regexp(`^\W{0,4}(?:FAIL|FAILED|FAILURE)\b`)
	// comparison matches a failed assertion, such as "expected 3 items, got 2".
	comparison = lazy.Regexp(`(?i)\b(?:expected|want(?:ed)?)\b.*\b(?:got|found|was)\b|\bgot\b.*\b(?:expected|want(?:ed)?)\b`)
)

// splitAfterProvokedRefusal moves the start of the failed step past a refusal that did not end the test.
func (t *Test) splitAfterProvokedRefusal(lines []line, start int) (earlier, step []line) {
	for i := start; i < len(lines) && !isWait(lines[i].text); i++ {
		if !denial.MatchString(lines[i].text) {
			continue
		}
		switch {
		case wasAnnounced(lines[:i+1]):
			start = i + 1
		case t.createdMoreAfter(lines[i].time) || failsOnSomethingElse(lines[i], lines[i+1:]):
			start, t.WentOnFrom = i+1, new(t.newError(lines[i].text, lines[i].time))
		}
	}
	return lines[:start], lines[start:]
}

// wasAnnounced reports whether the test says that it wants the refusal in the last of the lines.
func wasAnnounced(lines []line) bool {
	last := len(lines) - 1
	if calledExpected.MatchString(lines[last].text) {
		return !gotOther.MatchString(lines[last].text)
	}
	return last > 0 && announcesDenial.MatchString(lines[last-1].text) && !isNegated.MatchString(lines[last-1].text)
}

// createdMoreAfter reports whether a workload, a Service or a custom resource was created in the test's namespaces after
// a time, and not by a controller. A bare pod does not count, since tests start one to gather evidence of a failure.
func (t *Test) createdMoreAfter(at time.Time) bool {
	return !at.IsZero() && slices.ContainsFunc(t.suite.ix.Objects(), func(o *cluster.Object) bool {
		isDeployed := o.MakesPods() || o.Is(kinds.Service) || o.IsCustom()
		hasNoOwner := o.Meta != nil && len(o.Meta.OwnerReferences) == 0
		if !isDeployed || !hasNoOwner || !slices.Contains(t.Namespaces, o.Namespace) {
			return false
		}
		created := o.Meta.CreationTimestamp.Time
		return created.After(at) && created.Before(t.Span.End)
	})
}

// failsOnSomethingElse reports whether a script went on from a command's refusal, and gave up in words that have
// nothing to do with it. A "FAIL" that follows at once is the script's reaction to the refusal.
func failsOnSomethingElse(refused line, later []line) bool {
	const reactionTime = 2 * time.Second
	i := slices.IndexFunc(later, func(l line) bool { return lastWords.MatchString(l.text) })
	if i < 0 || !byCommand.MatchString(refused.text) {
		return false
	}
	if said := later[i].text; isWait(said) || sharesAWord(said, refused.text) {
		return false
	}
	// A script that prints while it takes its time is probably gathering evidence.
	workedSilently := i == 0 && later[0].time.Sub(refused.time) >= reactionTime
	beganAStep := slices.ContainsFunc(later[:i], func(l line) bool { return nextStep.MatchString(l.text) })
	return workedSilently || beganAStep || comparison.MatchString(later[i].text)
}

// sharesAWord reports whether a script's last words name something in a refusal, as "FAIL: no lamp" does for "lamps is forbidden".
func sharesAWord(said, refusal string) bool {
	const shortestTelling = 3
	commonWords := []string{"the", "and", "for", "not", "got", "error", "fail", "failed", "from", "with"}
	inRefusal := slices.Collect(wordsOf(refusal))
	for word := range wordsOf(said) {
		beginsWithIt := func(other string) bool { return strings.HasPrefix(other, word) }
		if len(word) >= shortestTelling && !slices.Contains(commonWords, word) && slices.ContainsFunc(inRefusal, beginsWithIt) {
			return true
		}
	}
	return false
}
