package message

import "strings"

// complaintStems begin the complaints that have none of the errorStems, such as `level=warn msg="i/o timeout"`.
var complaintStems = []string{"warn", "timeout", "deadline", "forbidden", "unauthorized", "no such", "not found", "can't", "couldn't", "traceback", "invalid"}

// MayBeError is a quick test that spares most lines of a log from being parsed. It is true of many lines that are no errors.
func MayBeError(line string) bool {
	head := line[:min(len(line), longestRated)]
	isKlog := len(head) > 1 && strings.IndexByte("EFW", head[0]) >= 0 && (head[1] == '0' || head[1] == '1')
	if isKlog || strings.Contains(head, " 50") {
		return true
	}
	lower := strings.ToLower(head)
	return containsAny(lower, errorStems) || containsAny(lower, complaintStems)
}
