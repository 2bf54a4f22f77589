package record

import (
	"strconv"
	"strings"

	"github.com/inquest/inquest/internal/base/lazy"
)

const (
	clockPattern = `(?:(?:\d\d){1,2}[-/]\d\d[-/]\d\d(?:T|,? ))?\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z| ?[-+]\d\d:?\d\d| UTC)?|\d\.\d+e\+09`
	upperLevels  = `TRACE|DEBUG|DEBU|DBG|INFO|INF|NOTICE|WARNING|WARN|WRN|ERROR|ERRO|ERR|SEVERE|CRITICAL|CRIT|FATAL|FATA|FTL|D?PANIC`
	// longestHeader is how far into a line a logger's time and level are looked for.
	longestHeader = 120
)

var (
	// klogHeader matches "E0309 08:19:07.402913       1 reflector.go:178] ", and Tornado's "[E 2026-03-09 08:19:07.402 Hub log:186] ".
	klogHeader = lazy.Regexp(`^\[?([IWEF])(?:\d{4}| [-\d]{6,10}) \d\d:\d\d:\d\d(?:\.\d+)?\s+(?:\w+ )?\S+:\d+\] ?`)
	// leadingTime matches "2025-04-11T06:03:17Z " and "[2025/04/11 06:03:17] ".
	leadingTime = lazy.Regexp(`^\[?(` + clockPattern + `)\]?[\s:|-]+`)
	// leadingLevel matches "ERROR\t", "[error] ", "ERRO[0011] " and "[main] WARN ". "Error: " is part of a sentence, and stays in the message.
	leadingLevel = lazy.Regexp(`^(?:\[[^\]]*\] +|\{\S+:\d+\} )?(?:(` + upperLevels + `)(?:\[[^\]]*\])?(?::\s*|\s+|$)|\[ ?((?i:` + upperLevels + `|emerg|alert)) *\]:?\s*|((?i:` + upperLevels + `))\t)`)
	// lowerLevel matches a level in lower case that is padded to a column. It counts only after a time.
	lowerLevel = lazy.Regexp(`^(trace|debug|info|warn|warning|error|fatal) {2,}`)
	// origin matches the logger's name and the source line that zap puts before the message, and the "Class:153 - " of Log4j.
	origin = lazy.Regexp(`^(?:[\w./-]+\t+)?(?:\S+\.go:\d+:?\s+|(?:[\w.$]+(?::\d+)? )?- )?`)
	// bareKlogBody matches a line of klog that was copied without its header: `"Error syncing" pod="shop/cart-0"`.
	bareKlogBody = lazy.Regexp(`^"[^"]+" \w+="`)
	// quotedKey matches a key as klogr writes it: `"error"="no route"`.
	quotedKey = lazy.Regexp(`"([\w ./-]+)"=`)
	// firstPair matches the start of a line of logfmt, and trailingPairs the fields that logrus and zerolog put after the message.
	firstPair     = lazy.Regexp(`^[\w.@-]+=\S`)
	trailingPairs = lazy.Regexp(`\s{2,}[\w.-]+=\S|\s(?:error|err)="`)
)

// Parse reads one line that has no prefix. A line in no known format becomes the message as it is.
func Parse(line string) Record {
	line = strings.TrimSpace(line)
	var r Record
	if header := klogHeader.FindStringSubmatch(head(line)); header != nil {
		r.Level, r.isStructured = levelNamed(header[1]), true
		r.takeKlogBody(line[len(header[0]):])
		return r
	}
	if stamp := leadingTime.FindStringSubmatch(head(line)); stamp != nil {
		r.Time, r.isStructured, line = parseTime(stamp[1]), true, line[len(stamp[0]):]
	}
	if level := leadingLevel.FindStringSubmatch(head(line)); level != nil {
		r.Level, r.isStructured, line = levelNamed(level[1]+level[2]+level[3]), true, line[len(level[0]):]
		line = line[len(origin.FindString(line)):]
	} else if level := lowerLevel.FindStringSubmatch(head(line)); level != nil && r.isStructured {
		r.Level, line = levelNamed(level[1]), line[len(level[0]):]
	}
	if r.Level == Unstated && bareKlogBody.MatchString(head(line)) {
		r.takeKlogBody(line)
		return r
	}
	r.takeBody(line)
	return r
}

func head(line string) string { return line[:min(len(line), longestHeader)] }

// takeKlogBody reads what follows klog's header: free text, or a quoted message and then fields.
func (r *Record) takeKlogBody(body string) {
	if at := strings.Index(body, `"msg"="`); at >= 0 {
		unquote := func(key string) string { return strings.NewReplacer(`"`, "", " ", "_").Replace(key) }
		r.take(logfmtFields(quotedKey.ReplaceAllStringFunc(body[at:], unquote)))
		if r.Message != "" {
			return
		}
	}
	quoted, err := strconv.QuotedPrefix(body)
	if err != nil || quoted[0] != '"' {
		r.Message = body[len(origin.FindString(body)):]
		return
	}
	r.Message, _ = strconv.Unquote(quoted) // QuotedPrefix has checked it
	r.take(logfmtFields(body[len(quoted):]))
}

// takeBody reads JSON, logfmt, or a message with either of them at its end.
func (r *Record) takeBody(body string) {
	if fields := wholeLineFields(body); isLogEntry(fields) {
		r.take(fields)
		return
	}
	r.Message = body
	if r.Level == Unstated {
		return
	}
	if at := trailingJSON(body); at > 0 {
		r.Message = strings.TrimSpace(body[:at])
		r.take(jsonFields(body[at:]))
	} else if at := trailingPairs.FindStringIndex(body); at != nil {
		r.Message = body[:at[0]]
		r.take(logfmtFields(body[at[0]:]))
	}
}

func wholeLineFields(line string) []Field {
	switch {
	case strings.HasPrefix(line, "{"):
		return jsonFields(line)
	case firstPair.MatchString(head(line)):
		return logfmtFields(line)
	}
	return nil
}

// isLogEntry tells a logger's line from other JSON and from a shell's assignments.
func isLogEntry(fields []Field) bool {
	entry := Record{Fields: fields}
	return entry.Field(messageKeys...) != "" || entry.Field(errorKeys...) != ""
}

// trailingJSON returns where the fields of zap's console form start, or -1. A tab stands before them, or spaces once the line has been pasted.
// JSON after a colon, as in `the server said: {"code":500}`, is part of the message.
func trailingJSON(body string) int {
	if at := strings.Index(body, "\t{\""); at >= 0 {
		return at
	}
	if at := strings.Index(body, ` {"`); at > 0 && body[at-1] != ':' {
		return at
	}
	return -1
}
