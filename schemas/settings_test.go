package schemas_test

import (
	"os"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/inquest/inquest/internal/images/pins"
)

// The schema of .inquest.yaml is written by hand, so each key is tried on both it and the strictest reader.
func TestTheSettingsSchemaAgreesWithTheReader(t *testing.T) {
	page, _ := os.ReadFile("../docs/compare.md")
	_, example, _ := strings.Cut(string(page), "```yaml\n")
	example, _, _ = strings.Cut(example, "```")
	schema := compile(t, "settings")
	for text, isValid := range map[string]bool{
		example: true,
		"{rootTargets: [all], imageTargets: [img], firstParty: [r.test/org], allow: [{check: unbuilt, path: a, reason: b}]}": true,
		"pins: [{name: a, pattern: '(a)', source: policy, sourcePattern: '(a)', exclude: [b]}]":                              true,
		"known: [{match: {test: '^TestPay'}, note: slow}]":                                                                   true,
		"knwon: []": false, "known: [{match: {}, note: a}]": false, "known: [{match: {root: a}}]": false, "known: [{match: {rot: a}, note: a}]": false,
		"known: [{match: {root: a}, note: a, until: soon}]": false, "health: [{kind: A}]": false, "health: [{kind: A, ready: phase=Ready}]": false,
	} {
		dir := t.TempDir()
		for name, content := range map[string]string{pins.ConfigName: text, "policy": "a", "Makefile": "all:\nbuild:\n"} {
			if err := os.WriteFile(dir+"/"+name, []byte(content), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		document, _ := yaml.YAMLToJSON([]byte(text))
		_, readErr := pins.Run(t.Context(), dir, pins.Options{})
		if schemaErr := validate(schema, string(document)); (readErr == nil) != isValid || (schemaErr == nil) != isValid || text == "" {
			t.Errorf("%s:\nthe reader says %v\nthe schema says %v", text, readErr, schemaErr)
		}
		if !isValid && readErr != nil && !strings.Contains(readErr.Error(), "line 1: ") {
			t.Errorf("%s: %v names no line", text, readErr)
		}
	}
}
