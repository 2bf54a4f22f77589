package message

import (
	"strings"

	"github.com/inquest/inquest/internal/base/lazy"
)

// These classify a line that no parser understood. When in doubt they assume a failure, which at worst makes a verdict inconclusive.
var (
	// failureMark is how programs, shells, test runners and CI systems say that something failed.
	failureMark = lazy.NewSieve(`(?i:(^|[\s\[#*:(])(error|fatal|panic|exception|failure|traceback)[:\]!(])|\b(ERROR|FATAL|FAIL|FAILED|FAILURE|ABORTED)\b|` +
		`\w(Error|Exception): |\bError (\d|from server)|(?i:exit(ed)?( with)?( exit)? (code|status):? '?[1-9]|non-zero|level=(error|fatal))|"level": ?"(error|fatal)"|` +
		`(?i:status|phase)"?: +["']?(False|Failed|Degraded)|^not ok\b|[✗✘✖❌]|^\s*× |\b[1-9]\d* (?i:failed|failing|failures?|errors?)\b|(?i:was refused|unable to connect)`)
	// klogError matches the start of a klog line of the level Error or Fatal.
	klogError = lazy.Regexp(`^[EF]\d{4} \d\d:`)

	// failureWord matches words that almost always mean a failure. doubtWord matches weaker words, such as "but" and
	// "waiting", that a plain report of success would not have.
	failureWord = lazy.NewSieve(`(?i)\b(err(or|ors|ored)?|fail\w*|fatal|panic\w*|\w*exception|crash\w*|refus\w+|denied|forbidden|unauthori[sz]ed|` +
		`unable|cannot|not found|no such|timed? ?out|deadline|killed|abort\w*|fault|back-?off)\b`)
	doubtWord = lazy.Regexp(`(?i)n't\b|\b(not?|never|but|only|until|waiting|gave up|invalid|\w*expected\w*|missing|exceeded|cancel\w*|terminated|` +
		`broken?|breaks|stuck|hangs?|wrong|bad|expired|rejected|lost|down|un(known|reachable|available|healthy|success\w*)|degraded)\b|\b0(/| of )\d`)
	// noneFailed is a count or a flag that reads like trouble and is not.
	noneFailed = lazy.Regexp(`(?i)\b(0|no|zero|without) (\w+\(s\) )?(failed|failures?|errors?)\b|\b(failed|failures|errors)[:=] ?0\b|` +
		`--?[-\w]*(timeout|fail|error|not-found)[-\w]*`)

	// success matches a report of success that is anchored to the start or the end of the line.
	success = lazy.Regexp(`(?i)^(--- PASS:|ok\s|success\w*|[✔✓✅])|\b(ok|pass(ed|ing)?|success\w*|succeeded|done|finished|completed?|ready|healthy|fine|good|green|` +
		`deployed|installed|rolled out|created|configured|unchanged|deleted|applied|patched|labell?ed|annotated|restarted|scaled|condition met|` +
		`exit (code|status):? 0|happy helming)( to me| now| (in|after) [\d.]+ ?\w+)?\W*$`)
	// routine is what shells, runners, kubectl and helm print whatever the outcome.
	routine = lazy.Regexp(`^([^\pL\pN]*|#+ .*|(</?\w+>)+|<summary>.*|=== (RUN|PAUSE|CONT|NAME) .*|\d+\.\.\d+|\[Pipeline\] .*|make.*: (Entering|Leaving) directory .*|` +
		`No resources found.*|Warning: .* deprecated.*|(\w+ Version|NAME|NAMESPACE|LAST DEPLOYED|REVISION|TEST SUITE): .*|.* is running at https?://\S+|` +
		`\S*[@~]\S*( \S+){0,3} ?[$#%>]|PS \S+>|Delet(ing cluster|ed nodes).*|\S+@\S+ MINGW.*|\S+ on .* via .*|logout|(Thanks|Thank you|Cheers)\b.*)$`)

	jobFailed = lazy.NewSieve(`\*\*\* .*Error \d|^\s*(--- )?FAIL(ED)?\b|^=+ .*\b[1-9]\d* failed|^panic: test timed out|^\++ exit [1-9]|^##\[error\]|` +
		`^Finished: (FAILURE|ABORTED|UNSTABLE|NOT_BUILT)|marked build as failure|^Too long with no output|` +
		`(?i:^(\S+ )?(error: )?(the )?(script|command|bash|step|job|build|exited)\b.*(code|status) '?[1-9])|` +
		`^(The connection to|Unable to connect to) the server|^Error from server|^error: You must be logged in`)
	jobPassed = lazy.Regexp(`^(Finished: SUCCESS|Job succeeded|PASS|ok\s+\S+\s+(\(cached\)|[\d.]+s).*|Test Suite Passed|SUCCESS! -- \d+ Passed.*|=+ \d+ passed.*|.* successfully rolled out)$`)
)

// FailsJob reports whether a line shows that make, a test runner, a CI system or kubectl gave up. A pod's own errors do not count.
func FailsJob(line string) bool { return jobFailed.MatchString(line) }

// PassesJob reports whether a line is the one with which such a tool ends a successful run.
func PassesJob(line string) bool { return jobPassed.MatchString(strings.TrimSpace(line)) }

// ReportsFailure reports whether a line is a program's report of a failure, as opposed to prose about one.
func ReportsFailure(line string) bool {
	return klogError.MatchString(line) || jobFailed.MatchString(line) || says(failureMark.MatchString, line)
}

// MentionsFailure reports whether a line speaks of a failure in any way, prose included.
func MentionsFailure(line string) bool {
	return ReportsFailure(line) || says(failureWord.MatchString, line)
}

func says(matches func(string) bool, line string) bool {
	return matches(line) && matches(noneFailed.ReplaceAllString(line, ""))
}

// IsHarmless reports whether a line is known not to report a failure.
func IsHarmless(line string) bool {
	line = strings.TrimSpace(line)
	if MentionsFailure(line) {
		return false
	}
	return routine.MatchString(line) || success.MatchString(noneFailed.ReplaceAllString(line, "ok")) && !says(doubtWord.MatchString, line)
}
