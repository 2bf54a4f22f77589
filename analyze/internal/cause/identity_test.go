package cause

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestARewordedFindingKeepsItsFingerprintText(t *testing.T) {
	before := &Finding{Text: "It waits on itself."}
	after := &Finding{Text: "It depends on itself.", Gist: "It waits on itself."}
	if got, want := after.FingerprintText(), before.FingerprintText(); got != want {
		t.Errorf("the fingerprint is made from %q, want %q", got, want)
	}
}

// The file lists the string literals from which released fingerprints were made. No flag updates it.
func TestReleasedFingerprintTextsRemain(t *testing.T) {
	var source strings.Builder
	for _, folder := range []string{".", "../deploy", "../../../internal/kube/tools"} {
		err := filepath.WalkDir(folder, func(file string, _ fs.DirEntry, err error) error {
			if err != nil || filepath.Ext(file) != ".go" || strings.HasSuffix(file, "_test.go") {
				return err
			}
			code, err := os.ReadFile(file)
			source.Write(code)
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	released, err := os.ReadFile("testdata/fingerprint-texts.txt")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(released)) {
		if literal := strings.TrimSpace(line); !strings.Contains(source.String(), literal) {
			t.Errorf("%s is gone, which makes stored faults look new. If you reworded it, keep the earlier sentence in Finding.Gist", literal)
		}
	}
}
