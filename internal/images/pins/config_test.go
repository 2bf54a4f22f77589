package pins

import (
	"strings"
	"testing"
)

func TestAMistakeInTheConfigurationIsNamed(t *testing.T) {
	for config, want := range map[string]string{
		"pin: []":                   `line 1: unknown key "pin" (known: rootTargets,`,
		"pins:\n- patern: x":        `line 2: unknown key "patern" (known: name,`,
		"pins: x":                   "line 1: a list is needed here",
		"pins: [x]":                 "line 1: keys with values are needed here",
		"pins:\n- pattern: [a-z]":   "line 2: a single value is needed here",
		"pins:\n-":                  "line 2: an empty entry",
		"pins: []\npins: []":        `line 2: mapping key "pins" already defined`,
		"pins: []\n---\nallow: []":  "a second YAML document",
		"pins:\n\t- x":              "line 2: found character",
		"pins:\n- {pattern: '(x)'}": "line 2: a rule needs a pattern and a source",
		"allow:\n- {check: stale, path: a, reason: ' '}":    "line 2: an allow entry needs a reason",
		"allow:\n- {path: a, reason: r}":                    "needs a check and a path",
		"allow:\n- {check: old, path: a, reason: r}":        `there is no check "old"`,
		"allow:\n- {check: stale, path: '[', reason: r}":    "is not a path or glob",
		"allow:\n- {check: stale, path: '**/a', reason: r}": "** is not supported",
		"pins: [{pattern: '(b', source: truth}]":            "the pattern '(b' is not valid: missing closing )",
		"pins: [{pattern: b, source: truth}]":               "has 0 groups",
		"pins: [{pattern: (b), source: lost}]":              "the source lost does not exist",
		"pins: [{pattern: (x), source: truth}]":             "nothing in the source truth matches '(x)'",
		"pins: [{pattern: b(.), source: truth}]":            "has both 2 (line 1) and 1 (line 2)",
	} {
		_, err := Run(t.Context(), files{ConfigName: config, "truth": "now: b2\nlast: b1"}.write(t, t.TempDir()), Options{})
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), ConfigName) {
			t.Errorf("%q: got %v, want %s", config, err, want)
		}
	}
}

func TestBehind(t *testing.T) {
	result := run(t, files{
		ConfigName:     "# was runner-b1\npins:\n- pattern: 'runner-(?:b(\\d+)|current)$'\n  source: policy\n  sourcePattern: 'now: (\\d+)'\n  exclude: ['*.md']\n",
		"policy":       "now: 15\nrollback: runner-b14\n",
		"classes.go":   "runner-current\r\nrunner-b15\r\nrunner-b14\r\n",
		"utf16.txt":    "\xff\xfe" + strings.Join(strings.Split("runner-b1", ""), "\x00") + "\x00",
		"binary":       "\x00runner-b1",
		"CHANGELOG.md": "runner-b13",
	}.write(t, t.TempDir()), Options{})
	expect(t, result, "behind classes.go:3", "behind utf16.txt:1")
	if rule := result.Checked.Rules[0]; rule.Expected != "15" || rule.Pins != 3 || rule.Behind != 2 {
		t.Errorf("%+v", rule)
	}
}
