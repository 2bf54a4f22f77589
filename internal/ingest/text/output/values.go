package output

import (
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/lazy"
)

var (
	agePart  = lazy.Regexp(`(\d+(?:\.\d+)?)(ms|[ydhms])`)
	ageUnits = map[string]time.Duration{"ms": time.Millisecond, "s": time.Second, "m": time.Minute, "h": time.Hour, "d": 24 * time.Hour, "y": 365 * 24 * time.Hour}

	timeLayouts = []string{
		time.RFC3339Nano, time.RFC1123Z, "2006-01-02 15:04:05.999999999 -0700 MST", "2006-01-02 15:04:05.999999999 -0700 -0700",
		"2006-01-02 15:04:05Z07:00", "2006-01-02T15:04:05-0700",
	}
)

// ParseAge reads an age as kubectl prints it. exact is false for an age rounded to hours or days,
// which is too coarse to order the events of one attempt.
func ParseAge(text string) (age time.Duration, exact bool) {
	for _, part := range agePart.FindAllStringSubmatch(text, -1) {
		amount, _ := strconv.ParseFloat(part[1], 64)
		age, exact = age+time.Duration(amount*float64(ageUnits[part[2]])), ageUnits[part[2]] <= time.Minute
	}
	return age, exact
}

// ParseTime reads the absolute times of kubectl describe and helm, in any zone that gives its offset.
func ParseTime(text string) (time.Time, bool) {
	for _, layout := range timeLayouts {
		if at, err := time.Parse(layout, strings.TrimSpace(text)); err == nil {
			return at.UTC(), true
		}
	}
	return time.Time{}, false
}

// Count returns the number that a text starts with, such as the 3 of "3/5" or "3 desired". It is 0 if there is none.
func Count(text string) int32 {
	digits := text[:len(text)-len(strings.TrimLeft(text, "0123456789"))]
	count, _ := strconv.ParseInt(digits, 10, 32)
	return int32(count)
}

// Selector reads "app=web,tier=db". It is nil for <none>, and for a selector with expressions.
func Selector(text string) map[string]string {
	selector, err := labels.ConvertSelectorToLabelsMap(text)
	if err != nil || len(selector) == 0 {
		return nil
	}
	return selector
}

// SetField puts a printed value at a path of a kinds.Layout. In "spec.rules[].host", the value is a list with commas.
func SetField(fields bundle.Fields, path, text string) {
	if text == "" || text == "N/A" || strings.HasPrefix(text, "<") {
		return
	}
	path, itemKey, isList := strings.Cut(path, "[].")
	var value any = text
	switch number, err := strconv.ParseInt(text, 10, 64); {
	case isList:
		var items []any
		for item := range strings.SplitSeq(text, ",") {
			items = append(items, map[string]any{itemKey: item})
		}
		value = items
	case strings.HasSuffix(path, ".matchLabels"):
		selector := map[string]any{}
		for key, label := range Selector(text) {
			selector[key] = label
		}
		if len(selector) == 0 {
			return // an empty selector would select every pod
		}
		value = selector
	case strings.HasSuffix(path, "Ref"):
		kind, name, _ := strings.Cut(text, "/")
		value = map[string]any{"kind": kind, "name": name}
	case err == nil && !strings.HasSuffix(strings.ToLower(path), "name"):
		value = number
	}
	_ = unstructured.SetNestedField(fields, value, strings.Split(path, ".")...) // a path through anything but maps sets nothing
}
