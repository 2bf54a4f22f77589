package lazy

import (
	"slices"
	"testing"
)

func TestStemsAreTheLongestFixedTextOfEachAlternative(t *testing.T) {
	for expression, want := range map[string][]string{
		`(?i)\b(fail\w*|fatal|\w+ Denied)\b`: {"fail", "fatal", " denied"},
		`time ?out[s!]`:                      {"timeouts", "timeout!", "time outs", "time out!"},
		`error|errors? \d+`:                  {"error"},
		`ok|\d+`:                             {""},
	} {
		if got := stemsOf(expression); !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
			t.Errorf("%s has the stems %q, want %q", expression, got, want)
		}
	}
}

func TestASieveMatchesWhatItsExpressionMatches(t *testing.T) {
	sieve := NewSieve(`(?i:exit(ed)? code [1-9])|^FAIL\b|[✗✘]|(ab)+c`)
	for text, want := range map[string]bool{
		"EXITED code 2": true, "exit code 0": false, "FAIL it": true, "fail it": false, "a ✘": true, "ababc": true, "all good": false,
	} {
		if got := sieve.MatchString(text); got != want {
			t.Errorf("%q: got %t", text, got)
		}
	}
}
