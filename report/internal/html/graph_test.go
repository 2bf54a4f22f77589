package html_test

import (
	"fmt"
	"io"
	"slices"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/report"
)

func pageRef(name string) analyze.Ref {
	return analyze.Ref{Kind: "HelmRelease", Namespace: "ns", Name: name}
}

func pageSecond(second int) metav1.Time { return metav1.Unix(1_800_000_000+int64(second), 0) }

// pageCascade has releases r0 and up, of which r0 is the root.
func pageCascade(count int, waitsOn func(i int) []int) *analyze.Verdict {
	ref := func(i int) analyze.Ref { return pageRef(fmt.Sprint("r", i)) }
	v := &analyze.Verdict{Outcome: analyze.Failed, Roots: []analyze.Root{{Ref: ref(0), Cause: "crash-loop"}}}
	v.Releases = []analyze.Release{{Ref: ref(0), State: "root", Created: pageSecond(0), Started: pageSecond(0), WorkingSeconds: 600}}
	for i := 1; i < count; i++ {
		v.Blocked = append(v.Blocked, analyze.Blocked{Ref: ref(i), Roots: []analyze.Ref{ref(0)}})
		v.Releases = append(v.Releases, analyze.Release{Ref: ref(i), State: "blocked", Created: pageSecond(0), BlockedSeconds: 600})
		for _, j := range waitsOn(i) {
			v.Edges = append(v.Edges, analyze.Edge{From: ref(i), To: ref(j)})
		}
	}
	return v
}

var pageShapes = []struct {
	name    string
	waitsOn func(i int) []int
}{
	{"chain", func(i int) []int { return []int{i - 1} }},
	{"tree", func(i int) []int { return []int{(i - 1) / 2} }},
	// Layers of 20, each release on six of the layer before, so that no edge can be dropped.
	{"dense", func(i int) (layer []int) {
		for j := range 6 {
			layer = append(layer, max(0, i/20*20-20+(i+3*j)%20))
		}
		return layer
	}},
}

// drawnUnder reads from the layout alone which node each one hangs from.
func drawnUnder(trunk element, above string, into map[string]string) {
	for item := range trunk.ChildNodes() {
		step := element{item.FirstChild}
		head := element{step.FirstChild}.attr("title")
		into[head], above = above, head
		for _, twig := range step.all("li") {
			previous := head
			for _, n := range twig.all("node") {
				into[n.attr("title")], previous = previous, n.attr("title")
			}
		}
		for limb := range item.ChildNodes() {
			if limb.Data == "ol" {
				drawnUnder(element{limb}, head, into)
			}
		}
	}
}

func TestHTMLGraphDrawsEachReleaseOnceUnderADependency(t *testing.T) {
	cascades := rapid.Custom(func(t *rapid.T) *analyze.Verdict {
		count := rapid.IntRange(2, 40).Draw(t, "count")
		return pageCascade(count, func(i int) []int {
			waitsOn := rapid.SliceOfN(rapid.IntRange(max(0, i-5), i-1), 1, 3).Draw(t, "earlier")
			if rapid.IntRange(0, 20).Draw(t, "cycle") == 20 {
				waitsOn = append(waitsOn, rapid.IntRange(i, count-1).Draw(t, "later"))
			}
			return waitsOn
		})
	})
	for seed := range 60 {
		v := cascades.Example(seed)
		source := pageSource(t, report.Verdict, v)
		if source != pageSource(t, report.Verdict, v) {
			t.Fatalf("seed %d: the same verdict gave other bytes", seed)
		}
		page := parsePage(t, source)
		checkPageLinks(t, page)
		names := map[string]bool{}
		for _, n := range page.all("node") {
			names[n.attr("title")] = true
		}
		if drawn := len(page.all("node")); drawn != len(v.Releases) || len(names) != drawn {
			t.Fatalf("seed %d: %d nodes with %d names for %d releases", seed, drawn, len(names), len(v.Releases))
		}
		parents := map[string]string{}
		for trunk := range page.all("canvas")[0].ChildNodes() {
			if trunk.Data == "ol" {
				drawnUnder(element{trunk}, "", parents)
			}
		}
		for from, to := range parents {
			if to != "" && !slices.ContainsFunc(v.Edges, func(e analyze.Edge) bool { return e.From.String() == from && e.To.String() == to }) {
				t.Errorf("seed %d: %s is drawn under %s, on which it does not wait", seed, from, to)
			}
		}
	}
}

func TestHTMLGraphSpellsOutWhatATreeCannotShow(t *testing.T) {
	a, b, both, gone := pageRef("a"), pageRef("b"), pageRef("both"), pageRef("gone")
	twin := analyze.Ref{Kind: "HelmRelease", Namespace: "other", Name: "both"}
	page := pageOf(t, &analyze.Verdict{
		Roots:   []analyze.Root{{Ref: a, Cause: "dependency-missing"}, {Ref: b, Cause: "crash-loop"}},
		Blocked: []analyze.Blocked{{Ref: both}, {Ref: twin}},
		Edges:   []analyze.Edge{{From: a, To: gone}, {From: both, To: a}, {From: both, To: b}, {From: twin, To: b, Inferred: true}},
	})
	page.want(t, "node", "root a dependency-missing", "ns/both +1", "root b crash-loop", "other/both inferred")
	page.want(t, "aside", "waits on ns/gone (missing)", "also blocks ns/both")
}

func TestHTMLGrowsLinearlyAndStaysShallow(t *testing.T) {
	for _, shape := range pageShapes {
		size := func(count int) int { return len(pageSource(t, report.Verdict, pageCascade(count, shape.waitsOn))) }
		source := pageSource(t, report.Verdict, pageCascade(1000, shape.waitsOn))
		if first, second := size(500)-size(1), len(source)-size(500); second > first*11/10 {
			t.Errorf("%s: the first 500 releases take %d bytes and the next %d", shape.name, first, second)
		}
		// Browsers flatten whatever is nested more than 512 deep.
		for _, n := range parsePage(t, source).all("node") {
			if depth := len(slices.Collect(n.Ancestors())); depth > 40 {
				t.Fatalf("%s: %s is %d elements deep", shape.name, n.attr("title"), depth)
			}
		}
	}
}

func BenchmarkHTML(b *testing.B) {
	for _, shape := range pageShapes {
		for _, count := range []int{100, 1000, 4000} {
			b.Run(fmt.Sprint(shape.name, "/", count), func(b *testing.B) {
				v := pageCascade(count, shape.waitsOn)
				size := len(pageSource(b, report.Verdict, v))
				for b.Loop() {
					if err := report.Verdict(io.Discard, "html", v, report.Style{}); err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric(float64(size)/1000, "kB")
			})
		}
	}
}
