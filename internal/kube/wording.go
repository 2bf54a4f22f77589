package kube

import (
	"strings"

	"github.com/inquest/inquest/internal/base/lazy"
)

// This file decides from the words of a state, a reason or a message whether it describes a problem.

var (
	failedState = lazy.Regexp(`(?i)fail|err(or|image|get|$)|exception|invalid|expired|crash|unable|cannot|back-?off|denied|reject|abort|timed? ?out|` +
		`\bstall|stuck|broken|unschedulable|unrecoverable|not[ _]?found|\bfault`)
	failedMessage = lazy.Regexp(`(?i)\b(fail(ed|ure)|error|cannot|unable|could not|denied|invalid|not found)\b`)
	unsureState   = lazy.Regexp(`(?i)degrad|unhealthy|missing|lost|unavailable|unreachable|not[ _]?(ready|synced)|unready|unknown|out ?of ?sync|` +
		`^(red|down)$|pending|progress|waiting|creating|provisioning|initiali[sz]ing|installing|deploying|starting|terminating|deleting|` +
		`(reconcil|upgrad|updat|restor|recover|bootstrapp)ing$`)
	// harmlessInState only looks like trouble, as in NoErrors, "12 synced, 0 failed" and FailoverReady.
	harmlessInState = lazy.Regexp(`(?i)\b(not?|0) ?(expired|errors?|failures?|failed|degraded)|fail(ed|ing)?[ -]?over`)
)

// IsTroubledState reports whether a phase or a table's cell says that something failed or has not finished.
func IsTroubledState(state string) bool {
	return isFailedState(state) || unsureState.MatchString(harmlessInState.ReplaceAllString(state, ""))
}

func isFailedState(state string) bool {
	return failedState.MatchString(harmlessInState.ReplaceAllString(state, ""))
}

const errorWords = `fail(s|ed|ing|ures?)?|err|errors?|errored|exceptions?|invalid|malformed|expired|crash(ed|ing)?|back ?off|` +
	`denied|forbidden|unauthori[sz]ed|rejected|refused|aborted|timed out|i/o timeout|exceeded|stalled|stuck|broken|corrupt(ed)?|` +
	`unschedulable|unrecoverable|unreachable|fatal|panic|not found|no such|does not exist|could not|couldn't|x509|` +
	`timeout waiting|no route to host|connection reset|service unavailable|insufficient|oom ?killed|exit (status|code) [1-9]\d*`

var (
	// errorWord does not match inside a name, such as error-pages.
	errorWord = lazy.Regexp(`(?i)(^|[^\w/-])(` + errorWords + `)($|[^\w/-])`)
	// negatedError matches words that say that there is no error: "no errors", "0 pods failed", "has not failed", "failed: 0".
	negatedError = lazy.Regexp(`(?i)\b((no|0|zero|without) (\w+ )?|(not|never) (yet |been )?)(` + errorWords + `)\b|\b(errors?|failed|failures)[:=] ?(0|none)($|[ ,;])`)
	inability    = lazy.Regexp(`(?i)\b(cannot|can not|can't|unable)\b`)
	// joinedErrorWord splits a reason that is all in lower case, such as installfailed.
	joinedErrorWord = lazy.Regexp(`^([a-z]+)(failed|failure|error)$`)

	camelCaseWord = lazy.Regexp(`\b[A-Z]\w+`)
	wordStart     = lazy.Regexp(`([a-z0-9])([A-Z])|([A-Z])([A-Z][a-z])|_`)
)

// spaced turns an identifier into words: "TLSHandshakeError" becomes "TLS Handshake Error".
func spaced(identifier string) string { return wordStart.ReplaceAllString(identifier, "$1$3 $2$4") }

// mentionsError reports whether a sentence has a word for an error, also inside a code such as AccessDenied.
func mentionsError(text string) bool {
	text = camelCaseWord.ReplaceAllStringFunc(text, spaced)
	return errorWord.MatchString(negatedError.ReplaceAllString(text, ""))
}

// camelCase gives a condition's type the usual spelling: "ready", "READY" and "app-ready" become Ready, Ready and AppReady.
func camelCase(name string) string {
	var joined strings.Builder
	for word := range strings.FieldsFuncSeq(name, func(r rune) bool { return strings.ContainsRune(" -_./", r) }) {
		if word == strings.ToUpper(word) {
			word = strings.ToLower(word)
		}
		joined.WriteString(strings.ToUpper(word[:1]) + word[1:])
	}
	return joined.String()
}
