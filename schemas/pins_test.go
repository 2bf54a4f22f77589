package schemas_test

import (
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/inquest/inquest/internal/images/pins"
)

func TestTheOutputOfImagesPinsIsValid(t *testing.T) {
	repository := fstest.MapFS{}
	for name, content := range map[string]string{
		"Makefile":       "build:\n",
		"app/Makefile":   "image:\n\tdocker build . -t example.test/org/app\n\techo $$REF > app.tag\n",
		"app/Dockerfile": "FROM scratch\n",
		"app/app.tag":    "example.test/org/app:latest@sha256:" + strings.Repeat("a", 64),
		"policy":         "b2",
		".inquest.yaml":  "pins: [{pattern: '^(b.)$', source: policy}]\nallow: [{check: unbuilt, path: app, reason: built elsewhere}]\n",
	} {
		repository[name] = &fstest.MapFile{Data: []byte(content)}
	}
	empty, full := t.TempDir(), t.TempDir()
	if err := os.CopyFS(full, repository); err != nil {
		t.Fatal(err)
	}
	schema := compile(t, "pins")
	for dir, findings := range map[string]int{empty: 0, full: 1} {
		result, err := pins.Run(t.Context(), dir, pins.Options{})
		if err != nil {
			t.Fatal(err)
		}
		if len(result.Findings) != findings || len(result.Allowed) != findings || len(result.Unchecked) != 1 {
			t.Errorf("the result does not exercise the schema: %+v", result)
		}
		if err := validate(schema, encode(t, result)); err != nil {
			t.Error(err)
		}
	}
}
