package digest

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/kube"
	"github.com/inquest/inquest/internal/secret/redact"
)

// held are values in memory. They stay encoded, since most analyses never look at them.
type held struct {
	documents  []string
	namespaces []string
}

// Hold keeps JSON objects of values in memory. Where the values mention one of the namespaces, its generated part
// is ignored, such as the number in pr-4312-shop.
func Hold(namespaces []string, documents ...[]byte) *Values {
	h := &held{namespaces: namespaces}
	for _, document := range documents {
		if len(document) > 0 && document[0] == '{' {
			h.documents = append(h.documents, string(document))
		}
	}
	return &Values{held: h}
}

// generated matches what is new in every run: certificates, hashes, UUIDs and times.
var generated = lazy.Regexp(`-----BEGIN [A-Z ]+-----[^-]+-----END [A-Z ]+-----|LS0tLS1CRUdJTi[A-Za-z0-9+/]+=*|` +
	`[0-9a-f]{32,}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?`)

// Steady returns a function that takes out of a value what differs between any two runs.
func Steady(namespaces ...string) func(string) string {
	withoutRun := kube.WithoutRun(namespaces...)
	return func(value string) string {
		// The regular expression is slow, so it runs only on long words. A certificate spans several words,
		// so a value that has one is searched whole.
		if strings.Contains(value, "-----BEGIN ") {
			return withoutRun(generated.ReplaceAllString(value, "*"))
		}
		var steady strings.Builder
		for word := range strings.SplitAfterSeq(value, " ") {
			if len(word) >= len("2006-01-02T15:04:05") {
				word = generated.ReplaceAllString(word, "*")
			}
			steady.WriteString(word)
		}
		return withoutRun(steady.String())
	}
}

// public returns the values without their secrets.
func (h *held) public(scrub func(string) string) map[string]string {
	values := h.flatten(func(value string, isSecret bool) string {
		if isSecret {
			return redact.Mask
		}
		return scrub(value)
	})
	public := map[string]string{}
	for _, path := range slices.Sorted(maps.Keys(values)) {
		public[scrub(path)] += values[path]
	}
	return public
}

// flatten returns each value by its path, with filter applied to its text.
func (h *held) flatten(filter func(value string, isSecret bool) string) map[string]string {
	f := flattener{filter: filter, steady: Steady(h.namespaces...), leaves: map[string][]string{}}
	for _, document := range h.documents {
		var values any
		_ = utiljson.Unmarshal([]byte(document), &values) // it is part of an object that was decoded
		f.walk("", "", values, false)
	}
	flat := map[string]string{}
	for path, leaves := range f.leaves {
		flat[path] = strings.Join(leaves, "\x00")
	}
	return flat
}

type flattener struct {
	filter func(value string, isSecret bool) string
	steady func(string) string
	leaves map[string][]string
}

// longestPath limits the length of a path. Anything nested deeper counts as part of the value at that path.
const longestPath = 200

func below(path, step string) string {
	if len(path)+len(step) > longestPath && path != "" {
		return path
	}
	return strings.TrimPrefix(path+step, ".")
}

// walk adds each scalar below a value under its path. isSecret says that the value is known to be a secret, by its key
// or the flag before it.
func (f flattener) walk(path, key string, value any, isSecret bool) {
	switch value := value.(type) {
	case map[string]any:
		for _, child := range slices.Sorted(maps.Keys(value)) {
			if !redact.IsChecksum(child) {
				f.walk(below(path, "."+f.steady(child)), child, value[child], redact.IsSecretMember(value, key, child, isSecret))
			}
		}
	case []any:
		if len(value) == 0 {
			f.add(path, "[]") // unlike an empty map, it overrides the chart's default
		}
		for i, item := range value {
			f.walk(below(path, "["+strconv.Itoa(i)+"]"), key, item, isSecret || i > 0 && isSecretFlag(value[i-1]))
		}
	case string:
		f.add(path, `"`+f.steady(f.filter(value, isSecret)))
	case bool, nil:
		f.add(path, fmt.Sprint(value))
	default:
		f.add(path, f.filter(fmt.Sprint(value), isSecret))
	}
}

func (f flattener) add(path, value string) { f.leaves[path] = append(f.leaves[path], value) }

// isSecretFlag recognises an argument such as --password, whose value is the next one.
func isSecretFlag(item any) bool {
	flag, _ := item.(string)
	return strings.HasPrefix(flag, "-") && !strings.Contains(flag, "=") && redact.IsSecretMember(nil, "", flag, false)
}
