package message

import (
	"regexp"
	"slices"
	"strings"
)

// These classify a line that no reader understood. They lean towards suspicion: at worst a verdict is inconclusive.
var (
	// failureMark is how programs, shells, test runners and CI systems say that something failed.
	failureMark = regexp.MustCompile(`(?i:(^|[\s\[#*:(])(error|fatal|panic|exception|failure|traceback)[:\]!(])|\b(ERROR|FATAL|FAIL|FAILED|FAILURE|ABORTED)\b|` +
		`\bError (\d|from server)|(?i:exit(ed)?( with)?( exit)? (code|status):? '?[1-9]|non-zero|level=(error|fatal))|"level": ?"(error|fatal)"|(?i:status)"?: +["']?False|` +
		`^[EF]\d{4} \d\d:|^not ok\b|[✗✘✖❌]|\b[1-9]\d* (?i:failed|failing|failures?|errors?)\b|(?i:was refused|unable to connect)`)

	troubleWord = regexp.MustCompile(`(?i)\b(err(or|ors|ored)?|fail\w*|fatal|panic\w*|\w*exception|crash\w*|refus\w+|denied|forbidden|unauthori[sz]ed|` +
		`unable|cannot|can't|couldn't|won't|doesn't|isn't|not|never|no such|invalid|unknown|unexpected\w*|missing|timed? ?out|deadline|exceeded|` +
		`kill\w*|abort\w*|cancel\w*|terminated|fault|broken?|breaks|stuck|hangs?|wrong|bad|expired|rejected|lost|down|unreachable|unavailable|unhealthy|degraded)\b`)
	// noneFailed is a count that reads like trouble and is the opposite.
	noneFailed = regexp.MustCompile(`(?i)\b(0|no|zero|without) (\w+\(s\) )?(failed|failures?|errors?)\b|\b(failed|failures|errors)[:=] ?0\b|` +
		`--?[-\w]*(timeout|fail|error|not-found)[-\w]*`)

	success = regexp.MustCompile(`(?i)\b(ok|pass(ed|ing)?|success\w*|succeeded|done|finished|completed?|ready|healthy|fine|good|green|deployed|installed|` +
		`created|configured|unchanged|deleted|applied|patched|labell?ed|annotated|restarted|scaled|condition met|exit (code|status):? 0|happy helming)\b|[✔✓✅]`)
	decoration = regexp.MustCompile(`^([^\pL\pN]*|#+ .*|</?\w+>.*|=== (RUN|PAUSE|CONT|NAME) .*|\d+\.\.\d+|No resources found.*|Warning: .*|.*[$#%>❯])$`)
	// sentence is prose: it has several words, a capital and a full stop, and none of the colons that join an error's parts.
	sentence = regexp.MustCompile(`^\p{Lu}[^:]*( [^:]+){2,}[.!?:]$|^(Thanks|Thank you|Cheers)\b`)

	troubledCell = regexp.MustCompile(`(?i)(^|\s)(false|unknown|pending|progressing|outofsync|notready|terminating|\w*backoff|err\w+|<pending>)(\s|$)`)
	fraction     = regexp.MustCompile(`(?:^|\s)(\d+)/(\d+)(?:\s|$)`)
)

var jobEnd = regexp.MustCompile(`\*\*\* .*Error \d|^\s*(--- )?FAIL\b|^Finished: (FAILURE|ABORTED)|^##\[error\]|` +
	`(?i:^(\S+ )?(error: )?(the )?(script|command|bash|step|job|build|exited)\b.*(code|status) '?[1-9])|^(The connection to|Unable to connect to) the server`)

// EndsJob reports whether a line is that of make, a test runner, a CI system or kubectl giving up, and not a pod's own.
func EndsJob(line string) bool { return jobEnd.MatchString(line) }

// ReportsFailure reports whether a line says, in the way of programs, that something failed.
func ReportsFailure(line string) bool {
	return failureMark.MatchString(line) && failureMark.MatchString(noneFailed.ReplaceAllString(line, ""))
}

// IsHarmless reports whether a line is known not to tell of a failure: decoration, a success, or calm prose.
func IsHarmless(line string) bool {
	line = strings.TrimSpace(line)
	if ReportsFailure(line) || troubleWord.MatchString(noneFailed.ReplaceAllString(line, "")) {
		return false
	}
	return decoration.MatchString(line) || success.MatchString(line) || sentence.MatchString(line)
}

// RowShowsTrouble reports whether a row of a table of any kind has a cell that says that it is not ready.
func RowShowsTrouble(row string) bool {
	// The first cell is a name, which may be any word.
	cells := strings.Fields(row)
	rest := strings.Join(cells[min(1, len(cells)):], " ")
	for _, m := range fraction.FindAllStringSubmatch(rest, -1) {
		if m[1] != m[2] {
			return true
		}
	}
	capitalized := strings.Join(slices.DeleteFunc(cells, func(cell string) bool { return cell[0] < 'A' || cell[0] > 'Z' }), " ")
	return troubledCell.MatchString(rest) || troubleWord.MatchString(capitalized) || ReportsFailure(row)
}
