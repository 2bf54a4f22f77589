package words

import (
	"testing"
	"time"

	"github.com/inquest/inquest/bundle"
)

func TestWords(t *testing.T) {
	for _, c := range []struct{ got, want string }{
		{Span(300 * time.Millisecond), "under 1s"},
		{Span(10 * time.Second), "10s"},
		{Span(10*time.Minute - 2*time.Second), "9m58s"},
		{Span(10 * time.Minute), "10m"},
		{Span(2 * time.Hour), "2h"},
		{Age(47 * time.Hour), "47 hours"},
		{Age(49 * time.Hour), "2 days"},
		{Times(2), "twice"},
		{Listed([]string{"a"}, 2), "a"},
		{Listed([]string{"a", "b", "c"}, 3), "a, b and c"},
		{Listed([]string{"a", "b", "c"}, 2), "a, b and 1 more"},
		{Capitalized("the pod"), "The pod"},
		{Capitalized("échec"), "échec"},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}

func TestANameStaysOneArgumentOfACommand(t *testing.T) {
	for ref, want := range map[bundle.Ref]string{
		{Namespace: "shop", Name: "web-0"}:      "kubectl logs web-0 -n shop",
		{Name: bundle.Unnamed}:                  "kubectl logs NAME",
		{Name: "web; date", Namespace: "$HOME"}: "kubectl logs 'web; date' -n '$HOME'",
		{Name: "it's"}:                          `kubectl logs 'it'\''s'`,
	} {
		if got := Command("kubectl logs", ref); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
