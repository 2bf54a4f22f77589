package kube

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/client-go/util/jsonpath"
)

// This file applies the user's health rules to custom resources.

// HealthRule is a rule from the user's settings that says when a kind of custom resource is ready or has failed.
type HealthRule struct {
	// Kind is KIND or KIND.GROUP. Ready and Failed are {PATH}=VALUE or {PATH}, as for kubectl wait, and Message is {PATH}.
	Kind, Ready, Failed, Message string
}

// Covers reports whether the rule applies to a kind.
// As with kubectl, the rule may use the plural, and may add the group, the start of the group, or a version and
// the group: queues, Queue.example or Queue.v1.example.test.
func (h HealthRule) Covers(group, kind string) bool {
	name, qualifier, _ := strings.Cut(strings.ToLower(h.Kind), ".")
	return isSpelling(name, strings.ToLower(kind)) && namesGroup(qualifier, group)
}

// CoversResource is Covers for a kind that is known only as PLURAL.GROUP.
func (h HealthRule) CoversResource(resource string) bool {
	name, qualifier, _ := strings.Cut(strings.ToLower(h.Kind), ".")
	plural, group, _ := strings.Cut(resource, ".")
	return isSpelling(plural, name) && namesGroup(qualifier, group)
}

// isSpelling reports whether a word is a kind's name or its plural. Both are in lower case.
func isSpelling(word, kind string) bool {
	stem, endsInY := strings.CutSuffix(kind, "y")
	if word == kind || word == kind+"s" {
		return true
	}
	if endsInY {
		return word == stem+"ies"
	}
	return pluralTakesES.MatchString(kind) && word == kind+"es"
}

// pluralTakesES matches the kinds whose plural adds "es", such as Ingress and Mesh.
// Without it, the typo Queu would match queues.
var pluralTakesES = regexp.MustCompile(`([sxzo]|[cs]h)$`)

var leadingVersion = regexp.MustCompile(`^v\d+((alpha|beta)\d+)?(\.|$)`)

// namesGroup reports whether the part after a kind's name, as in widgets.v1.acme, fits an API group. A version in it is
// ignored, since a kind has the same objects in all versions.
func namesGroup(qualifier, group string) bool {
	start := leadingVersion.ReplaceAllString(qualifier, "")
	return qualifier == group || start == "" || strings.HasPrefix(group+".", start+".")
}

// Fields returns the paths that the rule reads, or what is wrong with it.
func (h HealthRule) Fields() (fields [][]string, err error) {
	if h.Kind == "" || h.Ready+h.Failed == "" {
		return nil, errors.New("a rule of health needs a kind, and ready or failed")
	}
	for _, test := range []string{h.Ready, h.Failed, h.Message} {
		if test == "" {
			continue
		}
		path, rest := splitTest(test)
		parsed, err := jsonpath.Parse("", path)
		isInSpecOrStatus := strings.HasPrefix(path, "{.status") || strings.HasPrefix(path, "{.spec")
		isValidPath := err == nil && isInSpecOrStatus && !strings.Contains(path, "..")
		isValidValue := rest == "" || rest[0] == '='
		if !isValidPath || !isValidValue {
			return nil, fmt.Errorf("%q is not of the form {.status.field}=value", test)
		}
		fields = append(fields, fieldsRead(parsed.Root, nil)...)
	}
	return fields, nil
}

func splitTest(test string) (path, rest string) {
	end := strings.LastIndexByte(test, '}') + 1
	return test[:end], test[end:]
}

// fieldsRead returns the field that a path ends at, and those that its filters compare.
func fieldsRead(list *jsonpath.ListNode, from []string) (fields [][]string) {
	path := slices.Clone(from)
	for _, node := range list.Nodes {
		switch node := node.(type) {
		case *jsonpath.ListNode:
			return fieldsRead(node, path)
		case *jsonpath.FieldNode:
			path = append(path, node.Value)
		case *jsonpath.WildcardNode:
			path = append(path, "*")
		case *jsonpath.FilterNode:
			fields = append(fields, fieldsRead(node.Left, path)...)
		}
	}
	return append(fields, path)
}

// reading holds the values that an object has at the path of one of a rule's tests.
type reading struct {
	field  string
	values []string
	// matches counts the values that pass.
	matches int
}

// read evaluates one test of a health rule, such as "{.status.phase}=Running", and counts the values that pass it.
func (o Object) read(test string) reading {
	path, wanted := splitTest(test)
	r, finder := reading{field: strings.TrimPrefix(strings.Trim(path, "{.}"), "status.")}, jsonpath.New("").AllowMissingKeys(true)
	if test == "" || finder.Parse(path) != nil {
		return r
	}
	results, _ := finder.FindResults(o.Fields) // a field of another type has no value
	for _, result := range slices.Concat(results...) {
		value := fmt.Sprint(result.Interface())
		r.values = append(r.values, value)
		isAnyValue := wanted == "" && value != ""
		if isAnyValue || wanted == "="+value {
			r.matches++
		}
	}
	return r
}

func (r reading) String() string {
	return r.field + " is " + cmp.Or(strings.Join(r.values, ", "), "not set")
}

// TestsReading returns the rule's Ready and Failed tests that read a field for which isDropped is true.
func (h HealthRule) TestsReading(isDropped func(field []string) bool) (tests []string) {
	for _, test := range []string{h.Ready, h.Failed} {
		fields, _ := HealthRule{Kind: h.Kind, Ready: test}.Fields() // an empty or wrong test reads none
		if slices.ContainsFunc(fields, isDropped) {
			tests = append(tests, test)
		}
	}
	return tests
}

// lacks reports whether a test finds no value because its field was not collected.
func (o Object) lacks(test string) bool {
	return slices.Contains(o.NotCollected, test) && len(o.read(test).values) == 0
}

// LackedField returns a field that the user's rule needs and that was not collected, or "".
func (o Object) LackedField() string {
	i := slices.IndexFunc(o.NotCollected, o.lacks)
	if i < 0 {
		return ""
	}
	path, _ := splitTest(o.NotCollected[i])
	return strings.Trim(path, "{.}")
}

// troubleByRule applies the user's rule. If decided is false, the built-in rules must judge the object.
func (o Object) troubleByRule(status map[string]any) (sign Sign, decided bool) {
	if o.Health.Kind == "" {
		return Sign{}, false
	}
	ready, failed := o.read(o.Health.Ready), o.read(o.Health.Failed)
	message := cmp.Or(strings.Join(o.read(o.Health.Message).values, "; "), messageIn(status))
	isReady := ready.matches > 0 && ready.matches == len(ready.values)
	switch {
	case failed.matches > 0:
		return Sign{Field: failed.String(), Message: message, Weight: Failed}, true
	case o.Health.Ready == "", o.lacks(o.Health.Ready):
		return Sign{}, false
	case isReady && o.IsUnseen():
		return Sign{Field: "its status is of an earlier spec"}, true
	case isReady:
		return Sign{}, true
	}
	return Sign{Field: ready.String(), Message: message, Weight: Unready}, true
}
