package record

import (
	"cmp"
	"errors"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/go-logfmt/logfmt"

	"github.com/inquest/inquest/internal/base/lazy"
)

// The keys under which loggers write each part of a record, the likeliest first.
var (
	levelKeys   = []string{"level", "lvl", "severity", "levelname", "log.level", "@level", "loglevel", "s"}
	messageKeys = []string{"msg", "message", "@message", "event", "@m", "@mt", "fields.message"}
	errorKeys   = []string{"error", "err", "error.message", "err.message", "exception.message", "exception", "exc_info", "attr.error", "fields.error", "@x"}
	timeKeys    = []string{"ts", "time", "timestamp", "@timestamp", "t", "@t", "t.$date", "asctime"}
	// envelopeKeys say where in the program a record was written, which does not explain it.
	envelopeKeys = []string{"stacktrace", "stack", "stack_trace", "err.stack", "error.stack", "errorVerbose", "caller", "logSource"}
)

// These bound the work on a record that logs a whole object.
const maxFields, maxWords = 64, 512

// jsonFields returns the scalar members of a JSON object at any depth. Of a line that was cut off, it returns all up to the cut.
func jsonFields(text string) (fields []Field) {
	closed := io.MultiReader(strings.NewReader(text), strings.NewReader(`"`))
	decoder := jsontext.NewDecoder(closed, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	for len(fields) < maxFields {
		token, err := decoder.ReadToken()
		if err != nil || decoder.StackDepth() == 0 {
			break
		}
		container, count := decoder.StackIndex(decoder.StackDepth())
		isValue := container == '[' || count%2 == 0
		if isScalar := strings.ContainsRune(`"0tf`, rune(token.Kind())); isValue && isScalar {
			value := token.String()
			fields = append(fields, Field{Key: strings.Join(slices.Collect(decoder.StackPointer().Tokens()), "."), Value: value})
		}
	}
	return fields
}

// logfmtFields returns the key=value pairs of a line.
// A value that is JSON gives its members, since klog writes an object as Widget={"name":"orders"}.
func logfmtFields(text string) (fields []Field) {
	text = withEscapedQuotes(text)
	for text != "" && len(fields) < maxFields {
		pairs, rest, hasJSON := strings.Cut(text, `={"`)
		if hasJSON {
			pairs += "="
		}
		var isWellFormed bool
		if fields, isWellFormed = appendPairs(fields, pairs); !hasJSON || !isWellFormed || len(fields) == 0 {
			break
		}
		object, err := jsontext.NewDecoder(strings.NewReader(`{"` + rest)).ReadValue()
		if err != nil {
			break
		}
		key := fields[len(fields)-1].Key
		fields = fields[:len(fields)-1]
		for _, member := range jsonFields(string(object)) {
			fields = append(fields, Field{Key: key + "." + member.Key, Value: member.Value})
		}
		text = rest[len(object)-len(`{"`):]
	}
	return fields
}

// unescapedError matches an error whose own quotation marks the logger did not escape, as in `error="Get "http://db": EOF" try=2`.
var unescapedError = lazy.Regexp(`\berr(?:or)?="([^"\\]* "[^\s\\][^\\]*?)"(?: +[\w.-]+=|$)`)

func withEscapedQuotes(pairs string) string {
	if !strings.Contains(pairs, ` "`) {
		return pairs
	}
	at := unescapedError.FindStringSubmatchIndex(pairs)
	if at == nil {
		return pairs
	}
	return pairs[:at[2]] + strings.ReplaceAll(pairs[at[2]:at[3]], `"`, `\"`) + pairs[at[3]:]
}

// appendPairs parses logfmt without losing any word.
// Words that are not key=value join the value before them, as in `msg=cannot open "a.yaml"`.
func appendPairs(fields []Field, pairs string) (_ []Field, isWellFormed bool) {
	continueLast := func(words string) {
		if last := len(fields) - 1; last >= 0 {
			fields[last].Value += " " + words
		}
	}
	decoder := logfmt.NewDecoderSize(strings.NewReader(pairs), len(pairs)+1)
	decoder.ScanRecord()
	for count := 0; count < maxWords && decoder.ScanKeyval(); count++ {
		if key := string(decoder.Key()); decoder.Value() != nil || strings.Contains(pairs, key+"=") {
			fields = append(fields, Field{Key: key, Value: string(decoder.Value())})
		} else {
			continueLast(key)
		}
	}
	malformed, isMalformed := errors.AsType[*logfmt.SyntaxError](decoder.Err())
	if !isMalformed {
		return fields, true
	}
	before := pairs[:min(malformed.Pos-1, len(pairs))]
	if key := string(decoder.Key()); key != "" && strings.Contains(before, key+"=") {
		value := pairs[strings.LastIndex(before, key+"=")+len(key+"="):]
		return append(fields, Field{Key: key, Value: strings.TrimPrefix(value, `"`)}), false
	}
	continueLast(pairs[strings.LastIndexByte(before, ' ')+1:])
	return fields, false
}

// take moves the level, time, message and error out of the fields, and keeps the others.
// What the line's header has already given stays.
func (r *Record) take(fields []Field) {
	r.Fields, r.isStructured = fields, true
	r.Level = cmp.Or(r.Level, levelNamed(r.remove(levelKeys)))
	if at := parseTime(r.remove(timeKeys)); r.Time.IsZero() {
		r.Time = at
	}
	if r.Message == "" {
		r.Message = withoutFrames(r.remove(messageKeys))
	}
	if err := r.remove(errorKeys); !slices.Contains([]string{"null", "nil", "<nil>", "false", "true", "0"}, err) {
		// klog writes a value of several lines between "<" and ">".
		if inner, isBlock := strings.CutPrefix(err, "< "); isBlock {
			err = strings.TrimSuffix(inner, " >")
		}
		r.Error = innermostOf(err)
	}
	r.Fields = slices.DeleteFunc(r.Fields, func(field Field) bool { return slices.Contains(envelopeKeys, field.Key) })
}

// remove deletes the first of the keys that the record has, and returns its value.
func (r *Record) remove(keys []string) string {
	for _, key := range keys {
		if i := slices.IndexFunc(r.Fields, func(field Field) bool { return strings.EqualFold(field.Key, key) }); i >= 0 {
			value := r.Fields[i].Value
			r.Fields = slices.Delete(r.Fields, i, i+1)
			return value
		}
	}
	return ""
}

var timeLayouts = []string{time.RFC3339Nano, "2006-01-02T15:04:05Z0700", "2006-01-02 15:04:05Z07:00", "2006-01-02 15:04:05 -0700"}

// parseTime reads a time that names its zone, or seconds or milliseconds since 1970. Any other gives zero, as its zone would be a guess.
func parseTime(text string) time.Time {
	// As seconds, these are the years 2001 and 5138.
	const earliest, latest = 1e9, 1e11
	if number, err := strconv.ParseFloat(text, 64); err == nil && number > earliest {
		if number < latest {
			number *= 1000
		}
		return time.UnixMilli(int64(math.Round(number))).UTC()
	}
	for _, layout := range timeLayouts {
		if at, err := time.Parse(layout, text); err == nil {
			return at
		}
	}
	return time.Time{}
}
