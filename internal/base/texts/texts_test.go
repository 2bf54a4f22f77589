package texts

import "testing"

func TestTexts(t *testing.T) {
	for _, c := range []struct{ got, want string }{
		{Counted(0, "pod"), "0 pods"},
		{Counted(1, "pod"), "1 pod"},
		{Truncated("web", 3, "…"), "web"},
		{Truncated("webs", 3, "…"), "web…"},
		{Truncated("café au lait", 4, "..."), "caf..."},
		{LastLine("one\ntwo"), "two"},
		{LastLine("one"), "one"},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}

func TestStartsLikeTimestamp(t *testing.T) {
	for text, want := range map[string]bool{
		"2026-03-01T10:00:00Z":                 true,
		"2026-03-01T10:00:00.123456789Z ready": true,
		"2026-03-01T10:00":                     false,
		"2026-03-01 10:00:00 ready":            false,
	} {
		if got := StartsLikeTimestamp(text); got != want {
			t.Errorf("%q gives %t", text, got)
		}
	}
}
