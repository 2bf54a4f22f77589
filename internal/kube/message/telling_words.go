package message

import (
	"strings"
	"sync"

	"github.com/inquest/inquest/internal/base/lazy"
)

// This file rates a single line of a log by its level and its words.

// longestRated is how much of a line is looked at.
const longestRated = 800

type matcher = *lazy.Pattern

// logWordings are the forms and words that programs share, whatever their language.
type logWordings struct {
	colour, stamped, level, frame, noise, caret, usage, announcement matcher
	exception, rubyException, cause, traceback, raisedFromAbove      matcher
	harmless, crash, failure, reason, tolerated, working, leaving    matcher
	lastWords, decoration, word, request, serverError                matcher
}

const (
	framePattern = `^\s+(?:at |File "|from \S+:\d|/|\.\.\. |\d+: (?:0x|<|\S+$|\S+::)|\[C\]|.* called at |\(.+\) \S+:\d+:|\S.*:\d+: in )|^#\d+ |^(?i:stack ?(?:back)?trace(?:back)?|backtrace):?$`
	levelNames   = `trace|debug|info|notice|note|warn|warning|error|err|severe|alert|crit|critical|emerg|fatal|panic`
)

var wordings = sync.OnceValue(func() *logWordings {
	anyOf := func(patterns ...string) matcher { return lazy.Regexp(strings.Join(patterns, "|")) }
	words := func(patterns ...string) matcher { return anyOf(`\b(?:` + strings.Join(patterns, "|") + `)\b`) }
	return &logWordings{
		colour:  anyOf(`\x1b\[[\d;]*m`),
		stamped: anyOf(`^\W?(?:\d{4}[-/]\d\d|\d\d:\d\d|\d+:[A-Z] )`, `^\{"`),
		level: anyOf(`(?i:\b(?:level|lvl|severity|levelname)"?[=:] ?"?(\w+))`, `"s":"([A-Z])"`, `^([IWEF])\d{4} `, `\b([IWE])! `,
			`\[ ?((?i:`+levelNames+`)) *\]`, `\b(`+strings.ToUpper(levelNames)+`|INF|WRN|FTL|DBG|FATA|ERRO)(?:[\s:|\[\]]|$)`,
			`\t(`+levelNames+`)\t`, `^(info|warn|fail|crit|dbug): `),
		frame: anyOf(framePattern),
		noise: anyOf(framePattern,
			`^goroutine \d+ `, `^created by `, `^[\w./*()\[\]{}@-]+\(.*\)$`, `^\[signal `, `^\s+(?:Suppressed: |thrown in )`, `^\t+Caused by: `,
			`^\++ `,         // a shell's trace
			`^[^\pL\pN]*$`,  // a rule or a bracket
			`^\s*-{3} .*-$`, // a rule with a title
			`^\s*\+-`, `^Node\.js v`, `^note: `, `^npm (?:error|ERR!)(?:$| +(?:A complete log|To see|npm |code |path |errno |command |/))`,
			`(?i)^(?:\S+: )?(?:try|run|see|use) .*(?:-help|-h\b| help\b)`, `^\(Background on this error`, `^For more information`),
		caret:        anyOf(`^\s*[~^]*\^[~^]*$`),
		usage:        anyOf(`^\s*(?i:usage)(?::| of |$)`, `^(?i:(?:global )?(?:flags|options)):$`),
		announcement: anyOf(`:$`, `^\*\*\* .* \*\*\*$`, `validation errors? for \w+$`, `^Error occurred during`),

		exception: anyOf(`^\s*(?:Exception in thread |Unhandled exception|(?:PHP )?Fatal error: +Uncaught |Uncaught |\*\* \()`,
			`^\s*(?:Next )?[\w.$\\]*(?:Error|Exception|Rejection)(?: \[\w+\]| \(\w+\))?(?::|$)`, `:\d+:in .*\([A-Z][\w:]+\)$`),
		rubyException:   anyOf(`:\d+:in .*\([A-Z][\w:]+\)$`),
		cause:           anyOf(`^\s*(?:Caused by:|\[cause\]: |---> )`),
		traceback:       anyOf(`Traceback \(most recent call last\):$`),
		raisedFromAbove: anyOf(`^\s*(?:\| )?(?:The above exception was|During handling of the above)`),
		// A line of an access log is an error by its status, and not by the words in its path.
		request:     anyOf(`HTTP/[\d.]+" \d{3} `),
		serverError: anyOf(`HTTP/[\d.]+" 50\d `),

		// These are tried on lower case.
		harmless: anyOf(`\b(?:0|no|without) (?:errors?|failures?|failed)\b`, `\b(?:errors?|err|failed|failures?)"?[=:] ?(?:0|null|nil|<nil>|false|"")`,
			`\berror[ _-](?:reporting|logs?|handl\w+|pages?|level|rate|tracking)\b`, `-[\w-]*(?:error|fail|fatal|panic)\w*`),
		crash: words(`fatal|panic|panicked|emerg|segmentation fault|exec format error|out of memory|terminate called|assertion`),
		failure: words(`errors?|err|fail|fail(?:ed|ure|s)|cannot|can't|can not|could ?n[o']t|unable|exception|abort(?:ed|ing)?`,
			`giving up|gave up|refus(?:ing|es)|attempt to`),
		reason: words(`no such|not (?:found|set|defined|permitted|allowed|supported|specified|provided|registered|valid|a \w+|writable|readable|recognized)`,
			`no (?:\w+ ){1,3}(?:found|given|provided|specified|configured|named|left|available)|no module|does ?n[o']t (?:exist|match|support)|denied|refused|forbidden`,
			`un(?:known|recogni[sz]ed|expected|defined|bound|supported|authorized|reachable)|invalid|illegal|incorrect|incompatible|malformed|corrupt(?:ed)?|mismatch`,
			`missing|required|requires|must|wrong|bad|expired|too \w+|already|in use|read-only|is empty|timed out|deadline exceeded|syntax error|authentication failed`),
		tolerated: words(`continuing|ignor(?:ing|ed)|skipping|optional|falling back|non-fatal|deprecated|will be disabled`),
		working:   words(`start(?:ing|ed)|listening|loading|loaded|ready|connected|running|serving|initiali[sz](?:ed|ing)|success\w*|http/[12]`),
		leaving:   words(`stop\w*|shut\w*|clos(?:ing|ed)|exit\w*|clean\w*|terminat\w+|flush\w*|bye|goodbye|graceful\w*|destroy\w*|drain\w*|finished`),
		lastWords: anyOf(`\bexit\w*|\babort\w*|giving up|gave up|shut\w* ?down|terminat\w+|crashed|core dumped|non-zero|not recoverable`,
			`(?:failed|unable|could not|cannot) (?:to )?(?:start|boot|run|launch|init\w*|continue|create the java virtual machine)`,
			`(?:start-?up|boot|init\w*|run|command|test|script|entrypoint|build|begin|migrations?|job) (?:has )?failed`,
			`errors? (?:found|occurred)|(?:contains|had|\d+ \w+) errors?\b|has occurred|(?:see|check) (?:the )?(?:logs?|above|previous).*|\*\*\* \[.*\] error`,
			`command '.*' returned|configuration file \S+`),
		decoration: anyOf(`\[[^\]]*\]`, `"?\b(?:ts|time\w*|caller|logger|level|source|stacktrace)"?[=:] ?(?:"[^"]*"?|\S+)`, `\S*\d\S*`, `\w+(?:\.\w+)+`,
			`\b(?:`+levelNames+`|\w*errors?|\w*exception|msg|message|reason|the|an?|in|at|with|to|of|was|has|is|will|now|code|status|line|due|after|attempts|retries`+
				`|app|application|program|process|worker|server|service|container|failed)\b`),
		word: anyOf(`[a-z]{2,}`),
	}
})

// tone is what a line's level and words show, besides its severity.
type tone struct {
	levelled, crash bool
	// hasReason marks an error that says why, and vague one that says only that something failed.
	hasReason, vague bool
	// working means that the program kept running, and leaving that it was shutting down.
	working, leaving bool
}

// levelOf returns the level that a line gives itself.
func levelOf(text string) (Severity, bool) {
	const reach = 160
	match := wordings().level.FindStringSubmatch(text[:min(len(text), reach)])
	if match == nil {
		return Plain, false
	}
	return LevelNamed(strings.Join(match[1:], ""))
}

// LevelNamed returns the severity that a logger's word for a level stands for. The numbers are those of pino and Bunyan.
func LevelNamed(name string) (Severity, bool) {
	switch strings.ToLower(name) {
	case "i", "d", "inf", "info", "information", "note", "notice", "dbg", "dbug", "debu", "debug", "trace", "10", "20", "30":
		return Plain, true
	case "w", "wrn", "warn", "warning", "40":
		return Warning, true
	case "e", "err", "erro", "eror", "error", "fail", "severe", "alert", "50":
		return Problem, true
	case "f", "ftl", "fata", "fatal", "crit", "critical", "emerg", "panic", "dpanic", "60":
		return Fatal, true
	}
	return Plain, false
}

// rate returns a line's severity: that of its log level, or else what its words suggest.
func rate(text string) (Severity, tone) {
	w, lower := wordings(), strings.ToLower(text)
	severity, levelled := levelOf(text)
	t := tone{levelled: levelled}
	if !levelled || severity >= Problem {
		lower = w.harmless.ReplaceAllString(lower, "")
		t.hasReason = w.reason.MatchString(lower)
	}
	switch {
	case levelled:
	case w.crash.MatchString(lower):
		severity = Fatal
	case strings.Contains(lower, "warning:"):
		severity = Warning
	case t.hasReason, w.failure.MatchString(lower):
		severity = Problem
	}
	switch {
	case severity == Plain:
		t.leaving = w.leaving.MatchString(lower)
		t.working = !t.leaving && (levelled || w.working.MatchString(lower))
	case severity == Problem && w.tolerated.MatchString(lower):
		severity = Warning
	case severity >= Problem:
		t.crash, t.vague = severity == Fatal, !t.hasReason && isVague(lower)
	}
	return severity, t
}

// isVague reports whether a line only says that the program is giving up, such as "startup
// failed, exiting", with fewer than three other words.
func isVague(lower string) bool {
	const fewestOwnWords = 3
	w := wordings()
	own := w.lastWords.ReplaceAllString(lower, " ")
	return own != lower && len(w.word.FindAllString(w.decoration.ReplaceAllString(own, " "), fewestOwnWords)) < fewestOwnWords
}
