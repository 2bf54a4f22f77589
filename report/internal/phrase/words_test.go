package phrase

import (
	"slices"
	"strings"
	"testing"
)

func TestElideKeepsNamesAndTheInnermostCause(t *testing.T) {
	const failure = "Helm install failed for release shop/web with chart web@1.2.3: failed to create resource: " +
		"Internal error occurred: failed calling webhook: connect: connection refused"
	for _, limit := range []int{50, 70, 100} {
		short := Elide(failure, limit)
		if !strings.HasPrefix(short, "Helm install") || !strings.HasSuffix(short, "connection refused") || len(short) > limit+len(" … ") {
			t.Errorf("at %d it is %q", limit, short)
		}
		for word := range strings.FieldsSeq(short) {
			if word != "…" && !slices.Contains(strings.Fields(failure), word) {
				t.Errorf("at %d it cuts inside %q", limit, word)
			}
		}
	}
}

func TestElideCutsOnlyAWordThatCannotBeAName(t *testing.T) {
	image := "registry.example.test/" + strings.Repeat("team/", 20) + "web:1"
	if got := Elide(image, 40); got != image {
		t.Errorf("the image became %q", got)
	}
	if got, want := Elide(strings.Repeat("é", 1000), 40), strings.Repeat("é", 20)+"…"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWrapLetsALongWordOverflow(t *testing.T) {
	want := []string{"die größe", "of", "registry.example.test/web:1", "is 2"}
	if got := Wrap(strings.Join(want, " "), 9); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestDuration(t *testing.T) {
	for seconds, want := range map[float64]string{0: "0s", 10: "10s", 598.7: "9m58s", 600: "10m", 610: "10m10s"} {
		if got := Duration(seconds); got != want {
			t.Errorf("%v seconds are %q, want %q", seconds, got, want)
		}
	}
}
