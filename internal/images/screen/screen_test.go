package screen

import (
	"strings"
	"testing"
)

func TestLabelled(t *testing.T) {
	const prose = "one two three four five six"
	long := "r.test/" + strings.Repeat("a", 30) + ":1"
	for _, test := range []struct {
		style             Style
		label, text, want string
	}{
		{Style{}, "note: ", prose, "note: " + prose + "\n"},
		{Style{Width: 20}, "note: ", prose, "note: one two three\n      four five six\n"},
		{Style{Width: 20, Color: true}, "note: ", prose, "\x1b[1;31mnote:\x1b[0m one two three\n      four five six\n"},
		{Style{Width: 20}, "ok  ", long + "  digest", "ok  " + long + "\n    digest\n"},
		{Style{Width: 20}, "", long + " is gone", long + "\n  is gone\n"},
		{Style{Width: 20}, "a/very/long/path:1  ", "is stale", "a/very/long/path:1\n  is stale\n"},
		{Style{Width: 20}, "", "one two three four ::error::x", "one two three\n  four ::error::x\n"},
		{Style{}, "::error::x  ", "\x1b[2J", "./::error::x  \\x1b[2J\n"},
	} {
		s := Screen{Style: test.style}
		s.Labelled(0, Red, test.label, test.text)
		var got strings.Builder
		if err := s.Flush(&got); err != nil || got.String() != test.want {
			t.Errorf("got %q, %v; want %q", got.String(), err, test.want)
		}
	}
}
