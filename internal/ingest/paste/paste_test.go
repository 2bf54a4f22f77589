package paste_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/internal/ingest/paste"
)

// samples returns each file of testdata without its first line, which is the verdict that it must give.
func samples(t testing.TB) (texts, wants map[string]string) {
	t.Helper()
	paths, err := filepath.Glob("testdata/*.txt")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no samples: %v", err)
	}
	texts, wants = map[string]string{}, map[string]string{}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		wants[filepath.Base(path)], texts[filepath.Base(path)], _ = strings.Cut(string(data), "\n")
	}
	return texts, wants
}

func verdictOn(text string) *analyze.Verdict {
	return analyze.Run(paste.Read(paste.Lines([]byte(text)), "paste"))
}

func brief(v *analyze.Verdict) string {
	words := []string{string(v.Outcome)}
	for _, root := range v.Roots {
		words = append(words, root.Kind+":"+root.String()+"="+string(root.Cause))
	}
	for _, blocked := range v.Blocked {
		words = append(words, "["+blocked.Name+"]")
	}
	return strings.Join(words, " ")
}

func eachLine(prefix string) func(string) string {
	return func(text string) string { return prefix + strings.ReplaceAll(text, "\n", "\n"+prefix) }
}

var waysOfSaving = map[string]func(string) string{
	"as it is":       func(text string) string { return text },
	"CRLF":           func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") },
	"BOM":            func(text string) string { return "\ufeff" + text },
	"tabs as spaces": func(text string) string { return strings.ReplaceAll(text, "\t", "    ") },
	"quoted":         eachLine("> "),
	"indented":       eachLine("    "),
	"under a title":  func(text string) string { return "## Nightly run\n\nStill broken.\n\n" + text },
	"double-spaced":  func(text string) string { return strings.ReplaceAll(text, "\n", "\n\n") },
	"coloured": func(text string) string {
		return regexp.MustCompile(`False|Warning`).ReplaceAllString(text, "\x1b[31m$0\x1b[0m")
	},
	"cut in a last line": func(text string) string { return text + "$ kubectl get po" },
}

func TestSamplesHoweverTheyAreSaved(t *testing.T) {
	texts, wants := samples(t)
	for name, text := range texts {
		for way, save := range waysOfSaving {
			v := verdictOn(save(text))
			if got := brief(v); got != wants[name] {
				t.Errorf("%s, %s:\n got %s\nwant %s", name, way, got, wants[name])
			}
			if encoded, _ := json.Marshal(v); strings.Contains(string(encoded), "plain-words-here") {
				t.Errorf("%s, %s: a secret is in the verdict", name, way)
			}
		}
	}
}

func TestAgesAreNotShownAsDates(t *testing.T) {
	texts, _ := samples(t)
	if encoded, _ := json.Marshal(verdictOn(texts["slow-pull-by-ages.txt"])); regexp.MustCompile(`\d{4}-\d\d-\d\dT`).Match(encoded) {
		t.Errorf("a date was made up: %s", encoded)
	}
}

func TestProseIsNoEvidence(t *testing.T) {
	const prose = "Helm install failed again today.\nName: anyone\nStatus: annoyed\nit is True that 1/2 of us agree\nNAME ROLE AGE\nanyone admin 4m\n"
	e := paste.Read(paste.Lines([]byte(prose)), "paste")
	if n := len(e.HelmReleases) + len(e.Resources) + len(e.Pods) + len(e.Events) + len(e.Revisions); n > 0 {
		t.Errorf("found %d objects", n)
	}
}

func FuzzRead(f *testing.F) {
	texts, _ := samples(f)
	for _, text := range texts {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if v := verdictOn(text); (v.Outcome == analyze.Failed) != (len(v.Roots) > 0) {
			t.Errorf("%s with %d roots", v.Outcome, len(v.Roots))
		}
	})
}
