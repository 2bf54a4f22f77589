package suite

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/when"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/message"
	"github.com/inquest/inquest/internal/kube/record"
)

// This file picks the errors that ended a failed test from all that it printed.

// Error is an error that a failed test printed or reported.
type Error struct {
	// Text is redacted, and may have several lines.
	Text string
	// Time is when the test printed it, or else when the test ended.
	Time   time.Time
	Origin bundle.Origin
	// About are the objects that it names, which need not exist.
	About []cluster.Key
	// IsGuessed is set if About was found only by matching the error's words against object names, as in "orders never
	// answered".
	IsGuessed bool
	// Waited is set if the test gave up waiting for those objects, and Deleting if it waited for them to go.
	Waited, Deleting bool

	// before is the line before it, which often says what the test was doing.
	before string
}

const (
	// searchedLines is how much of the end of a test's output is searched for errors.
	searchedLines = 2000
	maxErrors     = 10
	// sameCommand is how far apart one command's stdout and stderr may arrive.
	sameCommand = 20 * time.Millisecond
)

var (
	// gaveUp matches a wait that ran out, in the words of kubectl, Helm, Gomega, testify, kuttl, Chainsaw or a script.
	gaveUp = lazy.Regexp(`(?i)timed? ?out (?:after|waiting|while|exceeded|reached|expired)|timeout(?:error|expired)|elapsed\(\(\)\)|wait\w* .*(?:timed out|timeout$)|` +
		`deadline exceeded|exceed(?:ed its|s the| context) (?:progress )?deadline|did not complete within|` +
		`\b(?:never|did ?n[o']t|failed to) (?:bec[ao]me|g[eo]t|reach|turn|finish|satisf|c[ao]me up)|\bgave up\b|\bgiving up\b|\btimed out\W*$|` +
		`\bnever (?:ready|available|bound|appear|start|complet|created|deleted|went|rolled|reconciled|show)|\bnot \w+ in time\b|` +
		`\b(?:still|not) \w+ (?:after|within) \d|resource \w+:\S*/\S*: |\| (?:ASSERT|WAIT|DELETE|CLEANUP|ERROR) +\| ERROR\b`)
	// slowCall matches one request that ran out of time, which is not a wait for an object.
	slowCall = lazy.Regexp(`curl: \(28\)|Client\.Timeout|download timed out|i/o timeout|(?:Read|Connect)Timeout|failed calling webhook`)
	// cameUp matches a wait that succeeded.
	cameUp = lazy.Regexp(`condition met$|successfully rolled out|roll ?out complete|^STATUS: deployed|test step completed|\| ASSERT +\| DONE`)
	// progress matches a line which shows that a step succeeded.
	progress = lazy.Regexp(`^\s*[a-z][a-z0-9.]*/\S+ (?:created|configured|unchanged|serverside-applied|patched|replaced|scaled|condition met)$|` +
		`successfully rolled out|roll ?out complete|^STATUS: deployed|test step completed|\| (?:APPLY|CREATE|ASSERT|PATCH|UPDATE) +\| DONE|` +
		`(?i:\bas expected\b|\bcorrectly\b|^\s*(?:ok|pass(?:ed)?|✓|✔)(?:[: ]|$))`)
	// ownFailure matches an error that ends a step by itself, as opposed to a summary such as "FAIL: checkout" or "exit status 1".
	ownFailure = lazy.Regexp(`Error from server|^\s*(?:error|Error): \S+ |\b(?:curl: \(\d+\)|wget: )|dial tcp|is forbidden|is invalid|webhook "|no matches for kind|` +
		`connection to the server|Unable to connect to the server`)
	// byCommand matches the error with which kubectl, Helm, curl or wget exits.
	byCommand = lazy.Regexp(`^\s*(?:Error from server|(?:error|Error): |curl: |wget: )`)
	refusal   = lazy.Regexp(`is forbidden|is invalid|webhook "|denied request`)
	// summary matches what only says that something failed.
	summary = lazy.Regexp(`^\s*(?:FAIL\b\s*(?:\S+\s+[\d.]+s)?$|g?make(?:\[\d+\])?: |(?i:(?:error: )?exit (?:status|code) \d+$)|` +
		`(?i:(?:some|\d+(?: of \d+)?) (?:tests?|cases?|checks?) failed\W*$)|\(?in test file|\(?from function|\++ )|' failed(?: with status \d+)?$|` +
		`^(?:error: (?:test failed|script \S+ exited|[Rr]ecipe \S+ failed)|error Command failed|npm (?:error|ERR!) |task: Failed to run|Error: running ")`)
	// cleanup matches a line that a test prints when it tidies up.
	cleanup = lazy.Regexp(`\| (?:CATCH|FINALLY|CLEANUP) +\| (?:RUN|BEGIN)|[Dd]eleting namespace|events from ns `)

	chainsawError = lazy.Regexp(`\| [A-Z]+ +\| ERROR\b`)
	goPrefix      = lazy.Regexp(`(?m)^\s*\w+\.go:\d+: (?:\d\d:\d\d:\d\d \| \S+ \| )?`)
)

// findErrors sets the test's Errors and FailedAt, and its message if it has none.
func (t *Test) findErrors() {
	lines := t.lines
	if len(lines) == 0 {
		lines = linesIn(cmp.Or(t.Detail, t.Message))
	}
	lines = untilCleanup(lines[max(0, len(lines)-searchedLines):])
	earlier, step := t.splitAtFailedStep(lines)
	earlier, lines = t.splitAfterProvokedRefusal(lines[:len(earlier)+len(step)], len(earlier))
	lines = t.untilTeardown(lines)
	t.Errors, t.FailedAt, t.cameUpAt = t.errorsIn(lines), t.Span.End, lastCameUp(earlier)
	t.Errors = slices.Concat(t.refusalsBehind(earlier), t.Errors)
	if n := len(t.Errors); n > 0 {
		t.FailedAt = t.Errors[n-1].Time
	}
	// Prefer the test runner's own failure message, unless it says as little as "exit status 1".
	switch reported := t.newError(t.Message, t.FailedAt); {
	case t.Message == "":
		t.Test = t.withMessage(t.bestMessage(lines))
	case t.hasTranscript() || summary.MatchString(t.Message):
		t.Headline = t.bestMessage(lines)
	case reported.IsSpecific():
		if withoutEnvelope(t.Message) != t.Message {
			t.Headline = reported.Text
		}
		if n := len(t.Errors); n > 0 {
			reported.before = t.Errors[n-1].before
		}
		t.Errors = append(slices.DeleteFunc(t.Errors, func(e Error) bool { return !e.Waited || !reported.Waited }), reported)
	default:
		t.Errors = append(t.Errors, reported)
	}
}

// hasTranscript reports whether a test's failure message is really its whole output, as in reports from bats or a
// script. Such a message does not begin with the failure, and has a command's error further down.
func (t *Test) hasTranscript() bool {
	first, rest, _ := strings.Cut(t.Message, "\n")
	isInRest := func(e Error) bool { return e.IsSpecific() && strings.Contains(rest, e.Text) }
	beginsWithFailure := isWait(first) || message.HasErrorLine(first)
	isOfCommands := slices.ContainsFunc(linesIn(rest), func(l line) bool { return byCommand.MatchString(l.text) })
	isFromBats := strings.Contains(t.Message, "in test file ")
	isFromScript := !beginsWithFailure && isOfCommands && slices.ContainsFunc(t.Errors, isInRest)
	return isFromBats || isFromScript
}

func (t *Test) newError(text string, at time.Time) Error {
	text = strings.TrimSpace(t.suite.ix.Scrub(withoutEnvelope(text)))
	return Error{Text: text, Time: when.Earliest(at, t.Span.End), Origin: t.Origin, Waited: isWait(text)}
}

func isWait(text string) bool { return gaveUp.MatchString(text) && !slowCall.MatchString(text) }

func lastCameUp(lines []line) time.Time {
	for _, l := range slices.Backward(lines) {
		if cameUp.MatchString(l.text) {
			return l.time
		}
	}
	return time.Time{}
}

// RanOnInto reports whether something that ran from start to end, such as a container, was running when the test's
// last wait succeeded.
func (t *Test) RanOnInto(start, end time.Time) bool {
	return !t.cameUpAt.IsZero() && start.Before(t.cameUpAt) && end.After(t.cameUpAt)
}

// refusalsBehind returns the API server's earlier rejection of an object that the test later waited for in vain or did
// not find. A test that carries on after a rejection may have expected it, but not if it then asks for that object.
func (t *Test) refusalsBehind(earlier []line) []Error {
	if len(t.Errors) == 0 {
		return nil
	}
	last := t.Errors[len(t.Errors)-1]
	if !last.Waited && !notFound.MatchString(last.Text) {
		return nil
	}
	for _, l := range slices.Backward(earlier) {
		switch {
		case progress.MatchString(l.text) && namesSameObject(l.text, last.Text):
			return nil
		case refusal.MatchString(l.text) && namesSameObject(l.text, last.Text):
			return []Error{t.newError(l.text, l.time)}
		}
	}
	return nil
}

func namesSameObject(a, b string) bool {
	return slices.ContainsFunc(spelled(a), func(one record.Name) bool {
		return slices.ContainsFunc(spelled(b), func(other record.Name) bool {
			return one.Name == other.Name && kinds.Spelled(one.Kind) == kinds.Spelled(other.Kind)
		})
	})
}

// IsSpecific reports whether the error says what failed, unlike a summary such as "FAIL: checkout".
func (e Error) IsSpecific() bool {
	return e.Waited || ownFailure.MatchString(e.Text) || slowCall.MatchString(e.Text)
}

var notReady = lazy.Regexp(`(?i)(?:\bnot |n't |\bun)(?:ready|reachable|available|healthy)\b|\bstill pending\b`)

// SaysNotReady reports whether the error says that its objects do not work at all, as in "storefront is not reachable".
func (e Error) SaysNotReady() bool { return notReady.MatchString(e.Text) }

var failedCall = lazy.Regexp(`(?i)curl: \((?:7|18|28|52|56)\)|connection (?:refused|reset|aborted|closed)|can't connect|failed to connect|\bEOF\b|dial tcp|` +
	`empty reply|ECONNRE|RemoteDisconnected|no route to host|no endpoints available|\b50[234]\b|download timed out|` +
	`Client\.Timeout|(?:Read|Connect)Timeout|bad address|could not resolve host|bad gateway|service unavailable`)

// IsFailedCall reports whether the error is that of a call which its server did not answer.
func (e Error) IsFailedCall() bool { return failedCall.MatchString(e.Text) }

// FailedOnACallAt reports whether one of the test's network calls failed at about the given time. If the test's errors
// are not known, any failure at that time counts.
func (t *Test) FailedOnACallAt(at time.Time) bool {
	const near = 5 * time.Second
	if len(t.Errors) == 0 && len(t.lines) == 0 {
		return t.FailedAt.Sub(at).Abs() <= when.SameMoment
	}
	return slices.ContainsFunc(t.Errors, func(e Error) bool { return e.IsFailedCall() && e.Time.Sub(at).Abs() <= near })
}

// untilCleanup drops what a runner prints after a failure, such as the events of the test's namespace.
func untilCleanup(lines []line) []line {
	hasFailed := false
	for i, l := range lines {
		if hasFailed && cleanup.MatchString(l.text) {
			return lines[:i]
		}
		hasFailed = hasFailed || statesFailure(l.text)
	}
	return lines
}

// statesFailure reports whether a line of a test's output says that a wait, a command or a step failed.
func statesFailure(line string) bool {
	return gaveUp.MatchString(line) || ownFailure.MatchString(line) || chainsawError.MatchString(line)
}

func splitAtLastProgress(lines []line) (earlier, later []line) {
	i := afterLastProgress(lines)
	return lines[:i], lines[i:]
}

// afterLastProgress returns the index of the first line after the last step that succeeded.
func afterLastProgress(lines []line) int {
	for i, l := range slices.Backward(lines) {
		if !progress.MatchString(l.text) || message.HasErrorLine(l.text) && gaveUp.MatchString(l.text) {
			continue
		}
		// kubectl apply prints its errors last, but stderr may arrive just before stdout. Lines with identical times
		// do not count, since a test runner buffered them.
		overtook := i > 0 && l.time.After(lines[i-1].time) && l.time.Sub(lines[i-1].time) < sameCommand
		if overtook && strings.HasPrefix(lines[i-1].text, "Error from server") {
			return i - 1
		}
		return i + 1
	}
	return 0
}

// errorsIn returns the errors of the last step that failed: the last specific error, and those like it that came with it.
// If there is no specific error, it returns the last few of any kind.
func (t *Test) errorsIn(lines []line) (errors []Error) {
	next, hasFailed := 0, false
	for r := range record.Split(textOf(lines)) {
		first, end := r.Line-1, r.Line-1+r.Lines
		text := lines[first].text
		isError := r.IsError() || statesFailure(text)
		if first < next || !isError {
			continue
		}
		if summary.MatchString(text) || isTableRow(text) {
			continue
		}
		// After a failure many tests print their pods' logs, whose errors are not the test's own.
		isStructured := len(r.Fields) > 0 || r.Error != "" || !r.Time.IsZero()
		if isLogged := r.Level != record.Unstated && isStructured; isLogged && hasFailed {
			continue
		}
		hasFailed = hasFailed || byCommand.MatchString(text)
		for chainsawError.MatchString(text) && end < len(lines) && !chainsawRow.MatchString(lines[end].text) {
			end++
		}
		e := t.newError(goPrefix.ReplaceAllString(textOf(lines[first:end]), ""), lines[first].time)
		if first > 0 {
			e.before = lines[first-1].text
		}
		errors, next = append(errors, e), end
	}
	if slices.ContainsFunc(errors, Error.IsSpecific) {
		errors = lastStep(slices.DeleteFunc(errors, func(e Error) bool { return !e.IsSpecific() }))
	}
	return errors[max(0, len(errors)-maxErrors):]
}

var (
	notFound   = lazy.Regexp(`NotFound|" not found`)
	quotedName = lazy.Regexp(`(?:"|on \w+/)([a-z0-9][-a-z0-9.]*)(?:"|$)`)
)

// lastStep keeps the last error and the earlier ones that belong with it: those for other objects of the same wait,
// and those about the same object, as when a rejected Pod is then not found. The test carried on after any other
// error, and so may have expected it.
func lastStep(errors []Error) []Error {
	errors = withoutLaterLookups(errors)
	last := errors[len(errors)-1]
	names := quotedName.FindAllStringSubmatch(last.Text, -1)
	retried := retriedUntil(errors)
	return slices.DeleteFunc(errors, func(e Error) bool {
		sharesName := slices.ContainsFunc(names, func(m []string) bool { return strings.Contains(e.Text, `"`+m[1]+`"`) })
		isSameCommand := last.Time.Sub(e.Time) < sameCommand && refusedTogether(e, last)
		isSameStep := e.Waited == last.Waited && (e.Waited || isSameCommand)
		isRepeat := e.Text == last.Text || e.Text == retried
		return !isRepeat && !sharesName && !isSameStep
	})
}

func refusedTogether(a, b Error) bool {
	return strings.HasPrefix(a.Text, "Error from server") && strings.HasPrefix(b.Text, "Error from server")
}

// bestMessage returns a one-line reason for a failed test whose runner gave no useful message.
func (t *Test) bestMessage(lines []line) string {
	if n := len(t.Errors); n > 0 && t.Errors[n-1].IsSpecific() {
		return t.withLastWords(t.Errors[n-1].Text, lines)
	}
	said := slices.DeleteFunc(slices.Clone(lines), func(l line) bool { return summary.MatchString(l.text) || deleted.MatchString(l.text) })
	if telling := message.TellingLines(t.suite.ix.Scrub(goPrefix.ReplaceAllString(textOf(said), "")), 1); len(telling) > 0 {
		return telling[0].Text
	}
	return t.failedCommand()
}

var (
	deleted = lazy.Regexp(`^\s*\S+ "\S+" deleted\b`)
	// batsCommand matches the line in which bats quotes the command that failed.
	batsCommand = lazy.Regexp("^\\s*(`.*' failed(?: with status \\d+)?)$")
)

// failedCommand returns the line in which bats quotes the command that failed, or "". It is the fallback for a test
// that printed no error.
func (t *Test) failedCommand() string {
	for _, l := range t.allLines() {
		if m := batsCommand.FindStringSubmatch(l.text); m != nil {
			return t.suite.ix.Scrub(m[1])
		}
	}
	return ""
}

// ownVerdict matches the line in which a script says what failed.
var ownVerdict = lazy.Regexp(`^\W{0,4}(?:FAIL|FAILED|FAILURE)\b\W+\w`)

// withLastWords prefixes a command's error with the failure message that the script printed after it, such as "FAIL:
// checkout never returned 200".
func (t *Test) withLastWords(err string, lines []line) string {
	for _, l := range slices.Backward(lines) {
		said := strings.TrimSpace(t.suite.ix.Scrub(l.text))
		if strings.Contains(err, said) {
			break
		}
		if ownVerdict.MatchString(said) && !summary.MatchString(said) && t.IsWholeCommand() {
			return said + "; " + err
		}
	}
	return err
}

var tableRow = lazy.Regexp(`^(?:\S|  (?:Warning|Normal))[^|]*?\S? {2,}[^|\s][^|]*? {2,}[^|\s][^|]*$`)

// isTableRow recognises the output of kubectl get, which lists the objects of other tests too, and the events of kubectl describe.
func isTableRow(text string) bool { return strings.Contains(text, "  ") && tableRow.MatchString(text) }
