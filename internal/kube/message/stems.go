package message

import "strings"

// complaintStems begin the complaints that have none of the errorStems, such as `level=warn msg="i/o timeout"`.
var complaintStems = []string{"warn", "timeout", "deadline", "forbidden", "unauthorized", "no such", "not found", "can't", "couldn't", "traceback", "invalid"}

// MayBeError is a quick test that spares most lines of a log from being parsed. It is true of many lines that are no errors.
func MayBeError(line string) bool {
	head := line[:min(len(line), longestRated)]
	if startsLikeKlog(head, "EFW") || strings.Contains(head, " 50") {
		return true
	}
	lower := strings.ToLower(head)
	return containsAny(lower, errorStems) || containsAny(lower, complaintStems)
}

// startsLikeKlog reports whether a line starts with the letter of one of the levels and then a month, as "E0412" does.
func startsLikeKlog(line, levels string) bool {
	hasMonth := len(line) > 1 && (line[1] == '0' || line[1] == '1')
	return hasMonth && strings.IndexByte(levels, line[0]) >= 0
}
