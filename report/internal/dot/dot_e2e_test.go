//go:build e2e

package dot_test

import (
	"encoding/xml"
	"os/exec"
	"strings"
	"testing"

	"github.com/inquest/inquest/internal/kube/message"
	"github.com/inquest/inquest/report/internal/reporttest"
)

// drawing is what Graphviz made of a file.
type drawing struct {
	nodes, edges int
	// text has no spaces, as labels are wrapped.
	text string
}

func drawWithGraphviz(t *testing.T, source string) (d drawing) {
	t.Helper()
	var warnings strings.Builder
	dot := exec.CommandContext(t.Context(), "dot", "-Tsvg")
	dot.Stdin, dot.Stderr = strings.NewReader(source), &warnings
	out, err := dot.Output()
	if err != nil || warnings.Len() > 0 {
		t.Fatalf("dot: %v: %s\n%s", err, &warnings, source)
	}
	var svg struct {
		Groups []struct {
			Class string   `xml:"class,attr"`
			Text  []string `xml:"text"`
		} `xml:"g>g"`
	}
	if err := xml.Unmarshal(out, &svg); err != nil {
		t.Fatalf("%v in the drawing of:\n%s", err, source)
	}
	for _, group := range svg.Groups {
		switch d.text += withoutSpaces(strings.Join(group.Text, "")); group.Class {
		case "node":
			d.nodes++
		case "edge":
			d.edges++
		}
	}
	return d
}

func withoutSpaces(text string) string { return strings.Join(strings.Fields(text), "") }

func TestGraphvizDrawsAPlatform(t *testing.T) {
	red, green := reporttest.FixtureVerdict(t, "platform-cni-slow-pull", "platform-pass"), reporttest.FixtureVerdict(t, "platform-pass", "")
	for want, source := range map[int]string{88: reporttest.VerdictAs(t, "dot", red), 93: reporttest.VerdictAs(t, "dot", green)} {
		if d := drawWithGraphviz(t, source); d.nodes != want {
			t.Errorf("%d nodes, want %d", d.nodes, want)
		}
	}
	reporttest.WantAll(t, drawWithGraphviz(t, reporttest.DiffAs(t, "dot", red)).text, "arootonlyinthisrun")
}

func TestGraphvizShowsTextAsItIs(t *testing.T) {
	var plain []drawing
	for _, source := range reporttest.EveryKindAs(t, "dot", "plain") {
		plain = append(plain, drawWithGraphviz(t, source))
	}
	notInXML := strings.NewReplacer("\uFFFE", "\uFFFD", "\uFFFF", "\uFFFD")
	for _, text := range reporttest.HostileTexts {
		for i, source := range reporttest.EveryKindAs(t, "dot", text) {
			d := drawWithGraphviz(t, source)
			if d.nodes != plain[i].nodes || d.edges != plain[i].edges {
				t.Errorf("%q changes the graph:\n%s", text, source)
			}
			reporttest.WantAll(t, d.text, withoutSpaces(notInXML.Replace(message.Inert(text))))
		}
	}
}
