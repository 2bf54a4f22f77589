package excerpt

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/secret/redact"
)

func render(parts ...[]string) (string, bundle.LogScan) {
	e := New(redact.New().Text)
	for i, line := range slices.Concat(parts...) {
		e.Add(time.Date(2026, 1, 2, 3, 4, 5, i, time.UTC).Format("2006-01-02T15:04:05.000000000Z ") + line)
	}
	return e.Render(LongTail)
}

func noise(lines int) []string { return slices.Repeat([]string{"cache refreshed"}, lines) }

func TestAnErrorKeepsItsContextAndItsTrace(t *testing.T) {
	trace := []string{"too early", "a", "b", "c", "Traceback (most recent call last):", `  File "a.py"`, `  File "b.py"`, `  File "c.py"`, `  File "d.py"`, "KeyError: 'user'"}
	text, scan := render(noise(500), trace, noise(5000), []string{"the end"})
	for _, line := range append(trace[1:], bundle.Omission(501), "the end") {
		if !strings.Contains(text, " "+line+"\n") {
			t.Errorf("%q is missing", line)
		}
	}
	if stored := strings.Count(text, "\n") - strings.Count(text, "left out]"); strings.Contains(text, "too early") || scan.Lines != 5511 || scan.LeftOut != 5511-stored {
		t.Errorf("%+v, with %d lines stored", scan, stored)
	}
}

func TestARepeatedErrorKeepsItsFirstItsLastAndSomeBetween(t *testing.T) {
	var lines []string
	for i := range 1000 {
		lines = append(append(lines, fmt.Sprintf(`level=error msg="try %d failed"`, i)), noise(10)...)
	}
	text, scan := render(lines, noise(500))
	kept := strings.Count(text, "level=error")
	if !strings.Contains(text, "try 0 ") || !strings.Contains(text, "try 999 ") || kept < 3 || kept > 2+maxSamples || scan.Errors != 1000 || scan.ErrorsCut {
		t.Errorf("%d errors are kept, with %+v", kept, scan)
	}
}

func TestEndlessDifferentErrorsAreBoundedAndSaySo(t *testing.T) {
	var lines []string
	for i := range 500 {
		lines = append(lines, fmt.Sprintf(`level=error msg="Reconciler error" name=widget-%d detail=%q`, i, strings.Repeat("long ", 100)))
	}
	text, scan := render(lines, noise(500))
	if !strings.Contains(text, "widget-0 ") || !strings.Contains(text, "widget-499 ") || len(text) > errorBytes+LongTail.Bytes || !scan.ErrorsCut {
		t.Errorf("%d bytes are kept, with %+v", len(text), scan)
	}
}

func TestAKeyThatBeginsBeforeAPassageIsMasked(t *testing.T) {
	const body = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQCplantedplanted"
	key := slices.Concat([]string{"-----BEGIN PRIVATE KEY-----"}, slices.Repeat([]string{body}, 20))
	for _, after := range []int{0, 190, 1000} {
		text, _ := render(noise(10), key, []string{"ERROR: the key is cut short"}, noise(after))
		if strings.Contains(text, "planted") || !strings.Contains(text, "the key is cut short") {
			t.Errorf("with %d lines after it:\n%.1000s", after, text)
		}
	}
}
