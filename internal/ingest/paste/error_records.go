package paste

import (
	"cmp"
	"slices"
	"strings"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/kube/columns"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/message"
	"github.com/inquest/inquest/internal/kube/record"
	"github.com/inquest/inquest/internal/kube/wording"
)

// This file splits the lines outside tables and objects into log records, and keeps those that report an error. It has
// no rules for particular tools. Analysis decides which error matters, and which object it is about.

// mostErrors bounds the distinct errors that are kept of one text. The latest are kept.
const mostErrors = 400

// printout is a run of lines that one command printed, or one line of prose by the person who pasted the text.
type printout struct {
	lines   []Line
	command command
	isProse bool
	// isLog is set if the lines are those of the log that the command asked for.
	isLog bool
	// framed is set instead of lines for an error that addError has added.
	framed *bundle.TextError
}

// addToOutput files a line that no reader of tables or objects took.
func (r *reader) addToOutput(line Line) {
	text := strings.TrimSpace(line.Text)
	next := printout{command: r.command, isLog: r.command.log != nil && !message.FailsJob(text)}
	isRow := r.table != nil && r.table.end == r.at+1 || secondColumn(text) > 0 && len(columns.Gap.FindAllStringIndex(text, 2)) == 2 || strings.Contains(text, "    ")
	isKnownOutput := r.inFence || isRow || r.continuesOutput(line)
	next.isProse = !isKnownOutput && isProse(text)
	if quoted := quotedOutput(text); next.isProse && quoted != "" {
		line.Text, next.isProse, r.outputEnded = quoted, false, true
	}
	if n := len(r.outputs); n == 0 || r.outputEnded || !next.continues(r.outputs[n-1]) {
		r.outputs = append(r.outputs, next)
	}
	last := &r.outputs[len(r.outputs)-1]
	last.lines, r.outputEnded = append(last.lines, line), false
}

// continuesOutput reports whether a line continues the program output right above it. It does if it is indented
// further, is a list item, or follows a line that announces a retry.
func (r *reader) continuesOutput(line Line) bool {
	if len(r.outputs) == 0 || r.outputEnded {
		return false
	}
	last := r.outputs[len(r.outputs)-1]
	above := last.lines[len(last.lines)-1]
	isSetOff := indentOf(line.Text) > indentOf(above.Text) || listItem.MatchString(line.Text)
	isNextAttempt := wording.WillRetry.In(above.Text) && !personal.MatchString(line.Text)
	return !last.isProse && above.number+1 == line.number && (isSetOff || isNextAttempt)
}

// readFence notes that a Markdown code block starts or ends. If a block opens and closes on one line, its content is
// added as output.
func (r *reader) readFence(text string) {
	r.inFence, r.outputEnded = !r.inFence, true
	if inner := strings.Trim(text, "`"); r.inFence && inner != "" && strings.HasSuffix(text, "```") {
		r.addAsOne(inner, 1)
		r.inFence, r.outputEnded = false, true
	}
}

// addAsOne adds whole to the output as a single line. If whole is empty, it adds that many lines of the text instead.
func (r *reader) addAsOne(whole string, lines int) {
	if whole != "" {
		r.addToOutput(Line{Text: whole, number: r.lines[r.at].number})
		return
	}
	for _, line := range r.lines[r.at : r.at+lines] {
		r.addToOutput(line)
	}
}

// addFramedError adds an error whose object is named in the lines around it and not in its message, as in Chainsaw's
// output.
func (r *reader) addFramedError(failure message.ClientError, lines int) {
	r.closeTable()
	r.leaveUnread(r.lines[r.at : r.at+lines])
	r.addError(bundle.TextError{Text: failure.Text, Voice: bundle.AsError, Subject: bundle.Ref(failure.Object), Waited: failure.Waited, Deleting: failure.Deleting})
}

// addError adds an error at the current line that needs no splitting.
func (r *reader) addError(err bundle.TextError) {
	err.Command, err.Origin = r.command.target, r.origin()
	r.outputs, r.outputEnded = append(r.outputs, printout{framed: &err}), true
}

func (b printout) continues(last printout) bool {
	isSameOutput := b.isLog == last.isLog && b.command.number == last.command.number
	return isSameOutput && !b.isProse && !last.isProse
}

var (
	markdownLead = lazy.Regexp(`^(#{1,6} |[-*] \[[ xX]\] |<(summary|details|!--))`)
	// personal matches words that people write and programs do not.
	personal = lazy.NewSieve(`(^|\s)(I|I'm|I've|i|[Ww]e|[Ww]e're|[Ww]e've|[Mm]y|[Oo]ur|me|[Aa]nyone|seems|following|below|[Hh]ere)([\s,:]|$)`)
	// plainSentence matches a line that starts with a word and has no colon. It may have an equals sign only if it is
	// long and ends with a full stop.
	plainSentence = lazy.Regexp(`^(?:\d\. |[-*] )?\pL[\pL']*,? (?:[^:=]*|(?:[^:\s]+ ){12,}\pL+\.)$`)
	programStart  = lazy.Regexp(`(?i)^\W*(err|fail|fatal|panic|unable|cannot|could not|warn|exception)`)
	listItem      = lazy.Regexp(`^\s*[-*•] `)
	// loggerStart matches where klog or logfmt starts, after what journald, stern or another program put before it.
	loggerStart = lazy.Regexp(`^.{1,160}?[ |\]]([IWEF]\d{4} \d\d:\d\d:\d\d\.\d+ |time="\d{4}-|ts=\d{4}-)`)
	inlineCode  = lazy.Regexp("`+([^`]{20,})`")
)

// isProse tells what the reporter wrote, such as "Then it fails with this error:", from what a program printed.
func isProse(text string) bool {
	if markdownLead.MatchString(text) {
		return true
	}
	if programStart.MatchString(text) && !strings.HasSuffix(text, ":") {
		return false
	}
	own := strings.ReplaceAll(inlineCode.ReplaceAllString(text, "code"), "://", "")
	opening, _, _ := strings.Cut(own, ": ")
	readsAsProse := personal.MatchString(opening) || plainSentence.MatchString(strings.TrimSuffix(own, ":"))
	return readsAsProse && record.Parse(text).Level == record.Unstated
}

// resumesReport reports whether the author's own text resumes at this line, below a log that is not in a code block.
// That takes a blank line followed by a heading, or by a sentence such as "I have tried restarting it".
func (r *reader) resumesReport(text string) bool {
	isAfterBlank := r.at > 0 && r.lines[r.at-1].Text == ""
	if r.command.log == nil || r.inFence || !isAfterBlank {
		return false
	}
	if r.lines[r.at].isBold || strings.HasPrefix(text, "## ") || strings.HasPrefix(text, "### ") {
		return !message.ShowsError(text)
	}
	return personal.MatchString(text) && isProse(text)
}

// quotedOutput returns the error that a sentence quotes as code, or "".
func quotedOutput(sentence string) string {
	for _, m := range inlineCode.FindAllStringSubmatch(sentence, -1) {
		if !isTyped(m[1]) && message.ShowsError(m[1]) {
			return m[1]
		}
	}
	return ""
}

// fileErrors adds the errors of all output to the findings. Of a repeated error it keeps only the last.
func (r *reader) fileErrors() {
	var all []bundle.TextError
	// reapplied holds the commands that ran again, and then applied their objects with no error.
	reapplied := map[string]bool{}
	for _, b := range slices.Backward(r.outputs) {
		errors := r.errorsIn(b)
		for _, err := range slices.Backward(errors) {
			err.Retried = err.Retried || reapplied[b.command.arguments]
			all = append(all, err)
		}
		if len(errors) == 0 && b.command.arguments != "" && b.applies() {
			reapplied[b.command.arguments] = true
		}
	}
	type identity struct {
		shape        string
		subject, log bundle.Ref
	}
	seen := map[identity]bool{}
	for _, err := range all {
		if id := (identity{message.Shape(err.Text), err.Subject, err.LogOf}); !seen[id] && len(seen) < mostErrors {
			seen[id], r.found.Errors = true, append(r.found.Errors, err)
		}
	}
	slices.Reverse(r.found.Errors)
	r.markOvercome(r.found.Errors)
}

func (r *reader) errorsIn(b printout) (errors []bundle.TextError) {
	if b.framed != nil {
		return []bundle.TextError{*b.framed}
	}
	var text strings.Builder
	for _, line := range b.lines {
		if m := submatchIfAny(loggerStart, line.Text, ".go:", "time=", "ts="); m != nil && record.Parse(line.Text).Level == record.Unstated {
			line.Text = line.Text[len(m[0])-len(m[1]):]
		}
		text.WriteString(strings.Trim(line.Text, "`") + "\n")
	}
	retried, awaited, open := 0, bundle.Ref{}, pending{bySubject: map[bundle.Ref][]int{}}
	var lastPod bundle.Ref
	for rec := range record.Split(text.String()) {
		rec, awaitedAbove := rec.Inner(), awaited
		awaited = awaitedAfter(rec, awaited)
		if r.isReport() && podWord.MatchString(rec.Text()) {
			awaitedAbove, lastPod = cmp.Or(awaitedAbove, lastPod), cmp.Or(podIn(rec), lastPod)
		}
		// An object that is unchanged is not the one whose apply failed.
		if message.IsApplied(rec.Message) && !strings.HasSuffix(rec.Message, " unchanged") {
			retried = len(errors)
		}
		voice, isError := voiceOf(rec, b)
		if !isError && r.isReport() && hasKnownWording(rec, b) {
			voice, isError = bundle.InWords, true
		}
		if !isError || rec.Text() == "" {
			for _, i := range open.settledBy(rec) {
				errors[i].Retried = true
			}
			continue
		}
		err := bundle.TextError{Text: record.Unwrap(rec.Text()), Voice: voice, Command: b.command.target}
		err.Origin = bundle.Origin{Source: r.source, Partial: true, Line: b.lines[rec.Line-1].number}
		if b.isLog {
			err.Place, err.LogOf = bundle.InPodLog, b.command.logOf
		}
		err.Subject, err.LogOf = firstRef(record.Subjects(rec)), cmp.Or(err.LogOf, firstRef(record.Writer(rec)))
		err.Awaited, err.Aside = awaitedAbove, isProbe(err.Text, rec.Level, b.command)
		open.add(len(errors), err)
		errors = append(errors, err)
	}
	for i := range errors[:retried] {
		errors[i].Retried = errors[i].Retried || !b.isLog
	}
	return errors
}

// isReport reports whether the text is short enough to be what a person pasted, so that each line can be searched for every wording.
func (r *reader) isReport() bool { return len(r.lines) <= longestReport }

// hasKnownWording reports whether a program's line with no level shows a cause, although it has no word for a failure.
// An example is "The node had condition: [DiskPressure]".
func hasKnownWording(rec record.Record, b printout) bool {
	if b.isProse || rec.Level != record.Unstated || message.IsSetting(rec.Message) {
		return false
	}
	m, isKnown := wording.Classify(rec.Text())
	return isKnown && !m.Routine
}

func namesIn(rec record.Record) []record.Name {
	return append(record.Names(rec), record.Hints(rec.Message)...)
}

// podWord matches a record that speaks of one pod. If it names none, as in "Pod took too long to start", it means the last one named.
var podWord = lazy.Regexp(`\b[Pp]od\b`)

// podIn returns the first pod that a record names, or the zero Ref.
func podIn(rec record.Record) bundle.Ref {
	return firstRef(slices.DeleteFunc(namesIn(rec), func(name record.Name) bool { return kindOf(name.Resource()) != kinds.Pod.Name }))
}

// awaitedAfter returns what a program is waiting for after a record. That stays the same until the next wait or success.
func awaitedAfter(rec record.Record, before bundle.Ref) bundle.Ref {
	switch {
	case strings.Contains(strings.ToLower(rec.Message), "waiting for "), strings.Contains(rec.Message, " is not ready: "):
		return firstRef(namesIn(rec))
	case before.Name != "" && message.IsHarmless(rec.Message):
		return bundle.Ref{}
	}
	return before
}

func firstRef(names []record.Name) bundle.Ref {
	if len(names) == 0 {
		return bundle.Ref{}
	}
	return bundle.Ref{Kind: names[0].Resource(), Namespace: names[0].Namespace, Name: names[0].Name}
}

// voiceOf says how firmly a record reports an error.
func voiceOf(rec record.Record, b printout) (voice bundle.Voice, isError bool) {
	switch text := rec.Text(); {
	case b.isProse:
		return bundle.InProse, message.ShowsError(text) && !markdownLead.MatchString(text)
	case rec.Level == record.Fatal:
		return bundle.AsFatal, true
	case rec.Level == record.Error, rec.Level == record.Warning && message.IsException(rec.Error):
		return bundle.AsError, true
	case rec.Level != record.Unstated, strings.HasPrefix(strings.ToLower(text), "warning: "):
		return bundle.AsWarning, message.ShowsError(text) || rec.Error != ""
	case rec.Error != "", message.ReportsFailure(text) && !message.IsSetting(text):
		return bundle.AsError, true
	default:
		return bundle.InWords, message.ShowsError(text)
	}
}
