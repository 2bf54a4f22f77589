package kube

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/util/jsonpath"

	"github.com/inquest/inquest/internal/kube/kinds"
)

// Check is something that a wait asks of an object.
type Check interface {
	// Unmet says in a clause why the whole, unredacted object fails the check, or returns "" if it passes.
	Unmet(object map[string]any) string
}

// ParseCheck reads a value of kubectl wait's --for, other than create and delete.
func ParseCheck(text string) (Check, error) {
	form, rest, _ := strings.Cut(text, "=")
	switch form {
	case "condition":
		return parseConditionCheck(rest)
	case "jsonpath":
		return parsePathCheck(rest)
	}
	return nil, errors.New("it must be condition=NAME[=VALUE], jsonpath={PATH}[=VALUE], create or delete")
}

type conditionCheck struct{ name, status string }

func parseConditionCheck(text string) (Check, error) {
	name, status, hasStatus := strings.Cut(text, "=")
	if name == "" || hasStatus && status == "" {
		return nil, errors.New("a condition is written as condition=Ready or condition=Ready=False")
	}
	return conditionCheck{name, cmp.Or(status, "True")}, nil
}

// Unmet follows kubectl: letter case is ignored, and a condition that was set for an earlier generation does not count.
func (c conditionCheck) Unmet(object map[string]any) string {
	listed, _ := mapAt(object, "status")["conditions"].([]any)
	var others []string
	for _, item := range listed {
		condition, _ := item.(map[string]any)
		name := textAt(condition, "type")
		status, hasStatus := condition["status"].(string)
		switch {
		case !hasStatus:
		case !strings.EqualFold(name, c.name):
			others = append(others, name)
		case isOfEarlierGeneration(object, condition):
			return "its condition " + name + " is of an earlier spec"
		case !strings.EqualFold(status, c.status):
			return "its condition " + name + " is " + status
		default:
			return ""
		}
	}
	if len(others) == 0 {
		return "it has no condition " + c.name
	}
	return "it has no condition " + c.name + ", only " + strings.Join(others, ", ")
}

func isOfEarlierGeneration(object, condition map[string]any) bool {
	observed, isCounted := condition["observedGeneration"].(int64)
	if !isCounted {
		observed, isCounted = mapAt(object, "status")["observedGeneration"].(int64)
	}
	generation, hasGeneration, _ := unstructured.NestedInt64(object, "metadata", "generation")
	return isCounted && hasGeneration && observed < generation
}

// pathCheck is not safe for concurrent use, because its finder is not.
type pathCheck struct {
	path   string
	finder *jsonpath.JSONPath
	// value is empty if any will do.
	value string
}

// parsePathCheck takes a path with or without its braces and its first dot, as kubectl does.
func parsePathCheck(text string) (Check, error) {
	path, value, hasValue := cutAtValue(text)
	if strings.HasPrefix(path, "{") && strings.HasSuffix(path, "}") {
		path = path[1 : len(path)-1]
	}
	path, value = strings.TrimPrefix(path, "."), strings.Trim(value, `'"`)
	lacksValue := hasValue && value == ""
	if path == "" || strings.ContainsAny(path, "{}") || lacksValue {
		return nil, errors.New("a path is written as jsonpath={.status.phase}=Running or jsonpath={.status.podIP}")
	}
	check := pathCheck{path: "." + path, finder: jsonpath.New("").AllowMissingKeys(true), value: value}
	return check, check.finder.Parse("{" + check.path + "}")
}

// cutAtValue cuts at the first equals sign that is not in a filter such as [?(@.type=="Ready")].
func cutAtValue(text string) (path, value string, hasValue bool) {
	depth := 0
	for i, char := range text {
		switch {
		case char == '[':
			depth++
		case char == ']':
			depth--
		case char == '=' && depth == 0:
			return text[:i], text[i+1:], true
		}
	}
	return text, "", false
}

// Unmet quotes no value, since the path may lead into a Secret's data or a release's values.
func (c pathCheck) Unmet(object map[string]any) string {
	kind := kinds.Of(textAt(object, "apiVersion"), textAt(object, "kind")).Described()
	if strings.HasPrefix(c.path, ".status") && kind.HasStaleStatus(object) {
		return "its status is of an earlier spec"
	}
	results, err := c.finder.FindResults(object)
	found := slices.Concat(results...)
	switch {
	case err != nil || len(found) == 0:
		return c.path + " is not set"
	case len(found) > 1:
		return c.path + " matches more than one value"
	case c.value == "":
		return ""
	}
	switch value := found[0].Interface(); value.(type) {
	case map[string]any, []any:
		return c.path + " is a list or a map, which cannot be compared to a value"
	default:
		if strings.TrimSpace(fmt.Sprint(value)) != strings.TrimSpace(c.value) {
			return c.path + " has another value"
		}
		return ""
	}
}

func mapAt(fields map[string]any, path ...string) map[string]any {
	value, _, _ := unstructured.NestedFieldNoCopy(fields, path...)
	members, _ := value.(map[string]any)
	return members
}
