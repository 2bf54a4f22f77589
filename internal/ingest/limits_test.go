package ingest

import (
	"slices"
	"strings"
	"testing"

	"github.com/inquest/inquest/bundle"
)

const (
	yamlPod   = "apiVersion: v1\nkind: Pod\nmetadata: {namespace: a, name: p}\n"
	podHeader = "NAMESPACE   NAME   READY   STATUS    RESTARTS   AGE\n"
	podRow    = "a           p      1/1     Running   0          9m\n"
)

// Each input holds one sound pod, which must survive what stands beside it.
func TestWhatIsLeftOutIsAGap(t *testing.T) {
	aliases := "apiVersion: v1\nkind: Pod\na: &a " + strings.Repeat("x", 100_000) + "\nb: [" + strings.Repeat("*a,", 100) + "]\n"
	for _, test := range []struct{ name, text, gap string }{
		{"aliases.yaml", yamlPod + "---\n" + aliases, "aliases that multiply"},
		{"aliases.md", "See:\n" + yamlPod + "\nand:  \n```\n" + aliases + "```\n", "aliases that multiply"},
		{"parts.json", list("Pod", pod("a", "p"), `{"spec":{"containers":[`+strings.Repeat("{},", 500_000)+`{}]}}`), "more than 500000 parts"},
		{"items.json", pod("a", "p") + list("Pod", strings.Repeat("{},", 500_000)+"{}"), "more than 500000 items"},
		{"documents.json", pod("a", "p") + strings.Repeat("[]", maxDocuments), "more than 200000 documents"},
		{"line.txt", strings.Repeat("x", 2*maxLineSize) + "\n" + podHeader + podRow, "too long"},
		{"broken.yaml", yamlPod + "---\napiVersion: v1\nkind: Pod\nmetadata: {name: [\n", "does not parse"},
	} {
		t.Run(test.name, func(t *testing.T) {
			e := files{test.name: test.text}.read(t, "")
			expect(t, e.Pods, podLine, "a/p")
			if !slices.ContainsFunc(e.Reads, func(r bundle.Read) bool { return r.Outcome != bundle.OK && strings.Contains(r.Detail, test.gap) }) {
				t.Errorf("no gap says %q: %+v", test.gap, e.Reads)
			}
		})
	}
}

func TestARefusalNamesTheLimit(t *testing.T) {
	_, err := read(files{"x.txt": strings.Repeat("x", 2*maxLineSize)}.list(), "")
	if err == nil || !strings.HasPrefix(err.Error(), "too long") {
		t.Errorf("got %v", err)
	}
}

func TestShortenKeepsBothEnds(t *testing.T) {
	for _, ending := range []string{"\n", "\r\n", "\r"} {
		text, cut := shorten([]byte("first" + strings.Repeat(ending, 2*maxTextLines) + "last"))
		if got := strings.Fields(string(text)); !cut || len(text) > maxTextLines+20 || !slices.Equal(got, []string{"first", "...", "last"}) {
			t.Errorf("%q: %d bytes, %q, %t", ending, len(text), got, cut)
		}
	}
	if _, cut := shorten([]byte(strings.Repeat("line\r\n", maxTextLines))); cut {
		t.Error("a text at the limit was cut")
	}
}
