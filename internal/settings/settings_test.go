package settings

import (
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

const (
	knownEntry = "known:\n- match: {root: shop/cart}\n  note: flaky\n  until: 2027-03-01\n"
	queueRule  = "- {kind: Queue.example.test, ready: '{.status.mode}=serving'}\n"
)

func TestReadKeepsEntriesAndTheirLines(t *testing.T) {
	plain := knownEntry + "health:\n" + queueRule
	for name, content := range map[string]string{
		"plain":                 plain,
		"saved on Windows":      "\uFEFF" + strings.ReplaceAll(plain, "\n", "\r\n"),
		"ends with a separator": plain + "---\n",
	} {
		var file File[yaml.Node, yaml.Node]
		places, err := file.Read([]byte(content))
		if err != nil || len(file.Known) != 1 || len(file.Health) != 1 {
			t.Fatalf("%s: got %+v, %v", name, file, err)
		}
		if want := (Known{Match: Match{Root: "shop/cart"}, Note: "flaky", Until: "2027-03-01"}); file.Known[0] != want {
			t.Errorf("%s: got %+v, want %+v", name, file.Known[0], want)
		}
		if places.Known[0].Line != 2 || places.Health[0].Line != 6 {
			t.Errorf("%s: got lines %d and %d, want 2 and 6", name, places.Known[0].Line, places.Health[0].Line)
		}
	}
}

func TestReadAcceptsAFileWithNoSettings(t *testing.T) {
	for _, content := range []string{"", "# nothing yet\n", "known:\n"} {
		var file File[yaml.Node, yaml.Node]
		if _, err := file.Read([]byte(content)); err != nil {
			t.Errorf("%q: %v", content, err)
		}
	}
}

func TestReadNamesTheMistakeAndItsLine(t *testing.T) {
	for content, want := range map[string]string{
		"knwon: []":                    `line 1: unknown key "knwon" (known: rootTargets,`,
		"known:\n- match: {name: a}":   `line 2: unknown key "name" (known: root, cause, test, text)`,
		"known: a":                     "line 1: a list is needed here",
		"known:\n- a":                  "line 2: keys with values are needed here",
		"known:\n- note: [a]":          "line 2: a single value is needed here",
		"known:\n-\n":                  "line 2: an empty entry",
		"known:\n- note: a":            "line 2: match needs a root",
		"known:\n- match: {root: a}":   "line 2: a known failure needs a link or a note",
		"known:\n- match: {text: '('}": "line 2: error parsing regexp",
		"known:\n- {match: {root: a, test: b}, note: c}":     "line 2: match has both a root and a test",
		"known:\n- {match: {root: a}, note: b, until: soon}": `line 2: until is "soon"`,
		"health:\n- {kind: Queue, ready: '{.status'}":        "line 2: ",
		knownEntry + "---\nhealth: []":                       "line 5: a second YAML document",
	} {
		var file File[yaml.Node, yaml.Node]
		if _, err := file.Read([]byte(content)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", content, err, want)
		}
	}
}

func TestUsableHealthRulesSurviveOtherMistakes(t *testing.T) {
	rules := UsableHealthRules([]byte("knwon: []\nhealth:\n- {kind: Topic, ready: '{.status'}\n- a\n" + queueRule))
	if len(rules) != 1 || rules[0].Kind != "Queue.example.test" {
		t.Errorf("got %+v, want only the rule for Queue", rules)
	}
}
