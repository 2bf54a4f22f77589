package tools

import (
	"fmt"
	"testing"

	"k8s.io/apimachinery/pkg/util/yaml"
)

func objectFromYAML(t *testing.T, text string) (object map[string]any) {
	t.Helper()
	if err := yaml.Unmarshal([]byte(text), &object); err != nil {
		t.Fatal(err)
	}
	return object
}

func TestAnApplicationIsStaleIfItsSpecDiffersFromWhatWasCompared(t *testing.T) {
	for _, test := range []struct {
		spec, compared string
		stale          bool
	}{
		{`source: {helm: {parameters: [{name: tag, value: "2"}]}}`, `source: {helm: {parameters: [{name: tag, value: "1"}]}}`, true},
		{`source: {path: a, kustomize: {images: ["web:2"]}}`, `source: {path: a}`, true},
		{`source: {path: a, helm: {valuesObject: {tls: false}}}`, `source: {path: a}`, true},
		{`sources: [{chart: a}, {chart: b}]`, `sources: [{chart: a}, {chart: c}]`, true},
		{`sources: [{chart: a}, {chart: b}]`, `source: {chart: a}`, true},
		{`destination: {server: b}`, `destination: {server: a}`, true},
		{`source: {path: a}`, `source: {path: a}, ignoreDifferences: [{kind: Job}]`, true},

		{`source: {path: a, helm: {}, directory: {recurse: false}}`, `source: {path: a, directory: {jsonnet: {}}}`, false},
		{`source: {chart: a, path: ., helm: {parameters: [{name: x, value: ""}]}}`, `source: {chart: a, helm: {parameters: [{name: x}]}}`, false},
		{`source: {helm: {valuesObject: {a: 1, b: null}}}`, `source: {helm: {valuesObject: {a: 1}}}`, false},
		{`source: {path: unused}, sources: [{path: a}]`, `source: {repoURL: ""}, sources: [{path: a}]`, false},
		{`destination: {name: a}`, `destination: {name: a, server: inferred}`, false},
		{`source: {path: a}, ignoreDifferences: [{kind: Job}]`, `source: {path: a}`, false},
		{`source: {path: a}`, ``, false},
	} {
		const application = "{apiVersion: argoproj.io/v1alpha1, kind: Application, spec: {%s}, status: {sync: {status: Synced, comparedTo: {%s}}}}"
		if got := isStaleApplication(objectFromYAML(t, fmt.Sprintf(application, test.spec, test.compared))); got != test.stale {
			t.Errorf("%s, compared to %s: stale is %v", test.spec, test.compared, got)
		}
	}
}
