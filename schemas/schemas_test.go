// Package schemas_test keeps the published JSON Schemas equal to the Go types, and the real output valid against them.
package schemas_test

import (
	"bytes"
	"errors"
	"flag"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/invopop/jsonschema"
	validator "github.com/santhosh-tekuri/jsonschema/v6"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/images"
	"github.com/inquest/inquest/internal/images/pins"
	"github.com/inquest/inquest/internal/ingest"
	"github.com/inquest/inquest/internal/model/analysis"
	"github.com/inquest/inquest/report"
)

var update = flag.Bool("update", false, "write the schemas again")

var published = map[string]any{
	"verdict": analyze.Verdict{},
	"diff":    analyze.Diff{},
	"triage":  analyze.Triage{},
	"images":  images.Report{},
	"pins":    pins.Result{},
}

func specialType(t reflect.Type) *jsonschema.Schema {
	switch t {
	case reflect.TypeFor[metav1.Time]():
		return &jsonschema.Schema{OneOf: []*jsonschema.Schema{{Type: "string", Format: "date-time"}, {Type: "null"}}}
	case reflect.TypeFor[analyze.Outcome]():
		return &jsonschema.Schema{Type: "string", Enum: []any{analyze.Failed, analyze.Healthy, analyze.Inconclusive}}
	case reflect.TypeFor[analyze.Cause]():
		// Not an enum, as causes may be added.
		return &jsonschema.Schema{Type: "string", Pattern: "^[a-z]+(-[a-z]+)*$"}
	}
	return nil
}

func TestSchemasMatchTheTypes(t *testing.T) {
	t.Chdir("..")
	reflector := jsonschema.Reflector{Anonymous: true, AllowAdditionalProperties: true, ExpandedStruct: true, Mapper: specialType}
	for _, folder := range []string{"analyze", "bundle", "internal/images"} {
		if err := reflector.AddGoComments("github.com/inquest/inquest", folder); err != nil {
			t.Fatal(err)
		}
	}
	for name, value := range published {
		schema := reflector.Reflect(value)
		schema.Title = "inquest." + name + "/v1"
		schema.Properties.Value("schema").Const = schema.Title
		var want bytes.Buffer
		if err := report.JSON(&want, schema); err != nil {
			t.Fatal(err)
		}
		file := "schemas/" + name + ".schema.json"
		if *update {
			if err := os.WriteFile(file, want.Bytes(), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		got, _ := os.ReadFile(file)
		if diff := cmp.Diff(want.String(), string(got)); diff != "" {
			t.Errorf("%s is out of date; run go test ./schemas -update\n%s", file, diff)
		}
	}
}

func compile(t *testing.T, name string) *validator.Schema {
	t.Helper()
	compiler := validator.NewCompiler()
	compiler.AssertFormat()
	schema, err := compiler.Compile(name + ".schema.json")
	if err != nil {
		t.Fatal(err)
	}
	return schema
}

func encode(t *testing.T, result any) string {
	t.Helper()
	var out strings.Builder
	if err := report.JSON(&out, result); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func validate(schema *validator.Schema, output string) error {
	document, err := validator.UnmarshalJSON(strings.NewReader(output))
	if err != nil {
		return err
	}
	return schema.Validate(document)
}

func load(t *testing.T, path string) *bundle.Evidence {
	t.Helper()
	evidence, err := ingest.Load([]string{path}, ingest.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return evidence
}

func TestTheOutputForEveryFixtureIsValid(t *testing.T) {
	verdicts, diffs := compile(t, "verdict"), compile(t, "diff")
	paths, _ := filepath.Glob("../fixtures/*/*.tar.gz")
	if len(paths) < 50 {
		t.Fatalf("found only %d fixtures", len(paths))
	}
	triage, previous := analyze.Internal(analysis.Key).NewTriage(), &bundle.Evidence{}
	triage.Add("broken", nil, errors.New("unreadable"))
	for _, path := range paths {
		evidence := load(t, path)
		alone, compared := analyze.Run(evidence), analyze.Compare(evidence, previous)
		err := errors.Join(validate(verdicts, encode(t, alone)), validate(verdicts, encode(t, compared)), validate(diffs, encode(t, compared.Comparison)))
		if err != nil {
			t.Errorf("%s: %v", path, err)
		}
		triage.Add(path, alone, nil)
		previous = evidence
	}
	if err := errors.Join(validate(compile(t, "triage"), encode(t, triage.Triage)), validate(verdicts, encode(t, analyze.Run(&bundle.Evidence{})))); err != nil {
		t.Error(err)
	}
}

func TestTheSchemaRefusesWhatScriptsCannotRead(t *testing.T) {
	schema, output := compile(t, "verdict"), encode(t, analyze.Run(&bundle.Evidence{}))
	for valid, invalid := range map[string]string{`"roots": []`: `"roots": null`, `"inconclusive"`: `"fine"`, `"blocked"`: `"held"`, "verdict/v1": "diff/v1"} {
		if validate(schema, strings.Replace(output, valid, invalid, 1)) == nil {
			t.Errorf("%s in place of %s is accepted", invalid, valid)
		}
	}
}
