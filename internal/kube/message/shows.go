package message

import (
	"strings"

	"github.com/inquest/inquest/internal/base/lazy"
)

// This file judges an error by its words alone, whichever program printed it.

// zeroCount matches a counter of which there were none, as in Ansible's "unreachable=0".
const zeroCount = `\b\w+=0(?:\s|$)`

var (
	// setting matches a line of YAML, HCL or a command's flags, in which "failurePolicy: Fail" and "timeout: 5m" report nothing.
	setting = lazy.Regexp(`^[-\s]*"?[\w./-]+"?\s*[:=]\s*(\S*|\{\{.*)$|^[-\s]*--\S+( \S+)?( \\)?$|^\s*(#|//)|^[-\s]*(alert|expr|query|summary): `)
	// nameWithError matches a path, a name or a counter such as /error.html, error-pages and unreachable=0, which reports nothing.
	nameWithError = lazy.Regexp(`[\s"=](?:[\w-]+\.[a-z.]+)?/[\w./-]+|\b(?:errors?|fail)-[a-z][-\w]*|` + zeroCount)
	errorLabel    = lazy.Regexp(`(?i)^[\w.]*(error|fatal|panic|exception): `)
	// complaint matches the form in which Unix programs complain, as in "iptables: No chain/target/match by that name".
	complaint = lazy.NewSieve(`^[a-z][\w./-]*: (?:No|Not|Bad|Unknown) \w`)
	// hardFailure matches words that state a failure.
	// It leaves out those that may also describe a healthy state, such as "required" and a bare "already".
	hardFailure = lazy.NewSieve(`(?i)\b(no such|no space|no route|no matches|no endpoints|not (?:found|permitted|allowed|supported|ready|available|valid)|does ?n[o']t exist|` +
		`could ?n[o']t|can't|unreachable|unavailable|unrecognized|invalid|mismatch|is missing|exceeded|x509|rejected|too many|already (?:exists|in use)|connection reset|unexpected|must be \w+ first)\b`)
	// badState matches what a check says of something that is not as it should be, as in "has not joined the cluster" and "should be 3, but is 2".
	badState = lazy.NewSieve(`\b(?:(?:ha[sd]|have|did) ?n[o']t (?:yet )?\w+|(?:is|are|was|were) (?:not yet \w+|(?:still )?(?:pending|unhealthy|down|stuck|expired|degraded|unschedulable)))\b|` +
		`\b(?:should|[Ee]xpected) .*\bbut\b`)
	// giveUp matches phrases that report a timeout or another step's failure, but give no reason.
	giveUp      = lazy.Regexp(`timed out waiting for (?:the condition)?|(?:context )?deadline ?exceeded|context cancell?ed|timed out after|would exceed context deadline|exit (?:status|code)|not ready|is waiting to start`)
	noneCounted = lazy.Regexp(zeroCount)
	// fault matches the reasons that the system and its libraries give, beyond those of logWordings.
	fault = lazy.Regexp(`no space|no route|no matches|no endpoints|i/o timeout|x509|tls:|connection reset|violat\w+|exceed(?:s|ed) |nil pointer|out of range|insufficient|unavailable|: no |\b[45]\d\d\b`)
)

// ShowsError reports whether a line with no level of its own says that something failed.
func ShowsError(text string) bool {
	text = text[:min(len(text), longestRated)]
	// Few lines have such words, so the slower patterns come second.
	return hasErrorWords(text) && !IsSetting(text) && hasErrorWords(nameWithError.ReplaceAllString(text, " name"))
}

func hasErrorWords(text string) bool {
	return hardFailure.MatchString(text) || badState.MatchString(text) || MentionsFailure(text) || complaint.MatchString(text)
}

// IsSetting reports whether a line is a key with a one-word value, a flag or a comment. "Error: Unauthorized" does not count.
func IsSetting(text string) bool { return setting.MatchString(text) && !errorLabel.MatchString(text) }

// IsException reports whether a line starts with the class of an exception.
func IsException(text string) bool { return wordings().exception.MatchString(text) }

// GivesReason reports whether an error says why, as "permission denied" does and "timed out waiting for the condition" does not.
func GivesReason(text string) bool {
	own := giveUp.ReplaceAllString(noneCounted.ReplaceAllString(strings.ToLower(text), ""), "")
	return wordings().reason.MatchString(own) || fault.MatchString(own) || remoteCall.MatchString(text)
}

// IsSymptom reports whether an error says only that something failed or took too long.
func IsSymptom(text string) bool {
	const fewestWords = 4
	lower := strings.ToLower(text)
	saysLittle := endsInGivingUp(lower) || isVague(lower) || len(strings.Fields(text)) < fewestWords
	onlyReportsFailure := saysLittle || FailsJob(text) || isFailedStep(text)
	return onlyReportsFailure && !GivesReason(text)
}

// endsInGivingUp reports whether an error has a phrase of giveUp, and no further error after it, as "exit status 1: error: the disk is full" has.
func endsInGivingUp(lower string) bool {
	const fewestWords = 4
	at := giveUp.FindStringIndex(lower)
	if at == nil {
		return false
	}
	_, further, _ := strings.Cut(lower[at[1]:], "error: ")
	return len(strings.Fields(further)) < fewestWords || endsInGivingUp(further)
}

// crosses are the marks with which programs begin the line of a step or a check that failed.
const crosses = "✗✘✖❌×"

// IsCrossedOut reports whether a line begins with such a mark.
func IsCrossedOut(text string) bool { return strings.IndexAny(text, crosses) == 0 }

// isFailedStep reports whether only a mark says that a step failed, as in "✗ Deploying the operator".
func isFailedStep(text string) bool {
	step := strings.TrimLeft(text, crosses+" ")
	firstWord, _, _ := strings.Cut(step, " ")
	return step != text && strings.HasSuffix(firstWord, "ing") && !ShowsError(step)
}

var unmetWait = lazy.Regexp(`exceeded its progress deadline|^resource \w+:\S+: \.|timed out waiting for`)

// IsUnmetWait reports whether an error says that an object did not reach the state that a client waited for.
func IsUnmetWait(text string) bool { return unmetWait.MatchString(text) }

// RepeatsError reports whether a quotation already contains the end of an error, which is where the cause is stated.
func RepeatsError(quote, err string) bool {
	const ending = 40
	err = strings.TrimSuffix(strings.Join(strings.Fields(err), " "), ".")
	return strings.Contains(quote, err[max(0, len(err)-ending):])
}
