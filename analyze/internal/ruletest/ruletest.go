// Package ruletest helps to test a rule of the analysis. It builds evidence from a few lines of YAML, runs every phase,
// and checks which codes the verdict has. Only tests import it, from a package whose name ends in _test.
package ruletest

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/bundle"
)

// Rule is the test of one rule: a cluster in which it must match, and a similar one in which it must not.
type Rule struct {
	// Code names a list in the verdict's JSON and a code in that list, such as "roots:crash-loop" or
	// "notes:restarted".
	Code           string
	Match, NoMatch Cluster
	// Green is a run that passed. If it is set, both clusters are compared with it.
	Green Cluster
}

// Check runs each rule as a subtest.
func Check(t *testing.T, rules []Rule) {
	for _, rule := range rules {
		t.Run(rule.Code, func(t *testing.T) {
			if codes := Codes(t, rule.Match, rule.Green); !slices.Contains(codes, rule.Code) {
				t.Errorf("the rule must match, but the verdict has only %v", codes)
			}
			if codes := Codes(t, rule.NoMatch, rule.Green); slices.Contains(codes, rule.Code) {
				t.Errorf("the rule must not match, but the verdict has %v", codes)
			}
		})
	}
}

// Codes analyzes a cluster, and returns the verdict's codes in the form of Rule.Code. green may be nil.
func Codes(t *testing.T, cluster, green Cluster) []string {
	t.Helper()
	encoded, err := json.Marshal(Verdict(t, cluster, green))
	if err != nil {
		t.Fatal(err)
	}
	var decoded any
	if err := json.Unmarshal(encoded, &decoded); err != nil {
		t.Fatal(err)
	}
	return slices.Sorted(slices.Values(codesIn("", decoded)))
}

// Verdict analyzes a cluster, and compares it with a green run unless that is nil.
func Verdict(t *testing.T, cluster, green Cluster) *analyze.Verdict {
	t.Helper()
	build := func(c Cluster) *bundle.Evidence {
		evidence, err := c.Evidence()
		if err != nil {
			t.Fatal(err)
		}
		return evidence
	}
	if green == nil {
		return analyze.Run(build(cluster))
	}
	return analyze.Compare(build(cluster), build(green))
}

// codesIn finds every "code" and "cause" in decoded JSON, and prefixes each with the name of the field that holds its object.
func codesIn(field string, value any) (codes []string) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			codes = append(codes, codesIn(field, item)...)
		}
	case map[string]any:
		for name, child := range value {
			if code, isText := child.(string); isText && (name == "code" || name == "cause") {
				codes = append(codes, field+":"+code)
			}
			codes = append(codes, codesIn(name, child)...)
		}
	}
	return codes
}
