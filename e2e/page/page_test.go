//go:build e2e

package page

import (
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/internal/model/analysis"
)

func TestReadableWithoutScript(t *testing.T) {
	b := open(t, verdictPage(t, redRun), view{scheme: "light", width: 1280, height: 900, noScript: true})
	b.wantCount("#filter", 0)
	b.wantCount(".node", 88)
	b.click(".chart .fold > summary")
	b.wantCount(".row", 93)
}

func TestFilter(t *testing.T) {
	b := open(t, verdictPage(t, redRun), desktop)
	before := b.shown(".row .name bdi")
	b.click("#filter")
	b.press("KUBEVIRT-cdi")
	b.wantShown(".row .name bdi", "kubevirt-cdi-operator", "kubevirt-cdi") // both were folded away
	b.wantShown(".node.matched bdi", "kubevirt-cdi-operator", "kubevirt-cdi")
	b.wantSome("#matches", " matches")
	b.wantCount(".cause", 1)

	b.press("-nothing")
	b.wantCount(".row, .twigs .node", 0)
	b.wantShown("#matches", "no matches")

	b.press(kb.Escape)
	b.wantShown(".row .name bdi", before...)
	b.wantCount(".node:not(.unmatched)", 88)
}

func TestLinkClearsAFilterThatHidesItsTarget(t *testing.T) {
	b := open(t, verdictPage(t, redRun), desktop)
	b.press("/cilium")
	b.click(`.node[title$="/dashboard"]`)
	if !b.onScreen(".row[open] > summary", "dashboard") {
		t.Error("the release's row is not shown")
	}
}

func TestFilterOfTriage(t *testing.T) {
	b := open(t, triagePage(t), desktop)
	b.press("/4105")
	b.wantShown(".group code", "oom-killed")
}

func TestKeyboard(t *testing.T) {
	b := open(t, verdictPage(t, "crash-loop"), desktop)
	for presses := 0; !eval[bool](b, `document.activeElement.matches(".cause h2 a")`); presses++ {
		if presses == 10 {
			t.Fatal("Tab does not reach the root")
		}
		b.press(kb.Tab)
	}
	b.press(kb.Enter)
	if !b.onScreen(".log mark", fatalLine) {
		t.Error("Enter on the root does not show its evidence")
	}
	b.press("/storage" + kb.Enter + kb.Escape)
	if !b.onScreen(".row[open] > summary:focus", "storage") {
		t.Error("Enter in the filter does not lead to the first match")
	}
	b.press(kb.Enter)
	b.wantCount(".row[open]", 0)
}

func TestTracing(t *testing.T) {
	b := open(t, verdictPage(t, redRun), desktop)
	b.point(`.node[title$="/piraeus-operator-crds"]`)
	b.wantShown(".node.direct bdi", "reloader", "snapshot-controller", "victoria-metrics-operator")
	b.wantCount(".wires path", 2)
	related := b.shown(".node.related bdi")
	if !slices.Contains(related, "kubeovn") || !slices.Contains(related, "linstor") || slices.Contains(related, "metallb") {
		t.Errorf("want what it waits on and what it blocks, and nothing else: %q", related)
	}
	b.point("#graph h2")
	b.wantCount(".tracing, .wires path", 0)
}

func TestTheme(t *testing.T) {
	html := verdictPage(t, "healthy")
	background := func(b *tab) string { return eval[string](b, `getComputedStyle(document.body).backgroundColor`) }
	light := background(open(t, html, desktop))
	b := open(t, html, dark)
	if background(b) == light {
		t.Error("the page ignores the system's dark mode")
	}
	if b.click("#theme"); background(b) != light {
		t.Error("the switch does not lead back to light")
	}
}

func TestThousandReleases(t *testing.T) {
	shapes := map[string]func(i int) []int{
		"chain": func(i int) []int { return []int{i - 1} },
		"dense": func(i int) []int { // layers of 50, each release on six of the layer before
			if i < 50 {
				return []int{0}
			}
			var layer []int
			for j := range 6 {
				layer = append(layer, i/50*50-50+(i+7*j)%50)
			}
			return layer
		},
	}
	for name, dependencies := range shapes {
		t.Run(name, func(t *testing.T) {
			b := open(t, cascadePage(t, 1000, dependencies), phone)
			b.wantCount(".node", 1000)
			b.wantFit()
			b.click(`.node[title="apps/r0999"]`)
			if !b.onScreen(".row[open] > summary", "r0999") {
				t.Error("a click on the last release does not show its row")
			}
			b.press("/r0777" + kb.Enter)
			b.wantCount(".row", 2) // the release, and one whose condition names it
			b.wantShown(".row:has(.current) .name bdi", "r0777")
		})
	}
}

func TestClusterTextStaysText(t *testing.T) {
	const markup = `</noscript></script></title></style><script>console.log(1)</script><img src=missing.png onerror=console.log(2)>"' id=filter <!--`
	pageWith := func(text string) *tab {
		v := analyze.Internal(analysis.Key).Inspect(fixture(t, "crash-loop"))
		root, old := &v.Roots[0], v.Roots[0].Ref
		v.Summary, v.Label, v.Resources.Nodes[0].Name = text, text, text
		root.Name, root.Text, root.Evidence[0].Text, root.Evidence[0].Source = text, text, "log: "+text, text
		for _, o := range v.Details.Objects {
			for _, log := range o.Logs {
				log.Lines[0].Text = text
			}
		}
		for i := range v.Edges {
			if v.Edges[i].To == old {
				v.Edges[i].To = root.Ref
			}
		}
		v.Releases[slices.IndexFunc(v.Releases, func(r analyze.Release) bool { return r.Ref == old })].Ref = root.Ref
		return open(t, render(t, v), phone)
	}
	const skeleton = `[...document.querySelectorAll("*")].map(e => e.tagName + e.getAttributeNames()).join()`
	want := eval[string](pageWith("plain"), skeleton)
	b := pageWith(markup + "\x1b[2J\u202e\xff" + strings.Repeat("W", 300))
	if eval[string](b, skeleton) != want {
		t.Error("the text changed the page's elements")
	}
	b.click(".node.root")
	if quote := b.shown(".quote")[0]; !strings.HasPrefix(quote, markup+`\x1b[2J\u202e`+"\uFFFD") {
		t.Errorf("the log line reads %q", quote)
	}
	b.wantFit()
	b.press("/<img")
	b.wantCount(".row.root", 1)
}

// Every other test relies on the tab noticing these.
func TestPolicyRefusesWhatThePageDidNotBring(t *testing.T) {
	html := strings.Replace(verdictPage(t, "healthy"), "<main>", `<main><script>document.title = "ran"</script><img src="missing.png">`, 1)
	b := open(t, html, desktop)
	complaints := strings.Join(b.takeComplaints(), "\n")
	for _, want := range []string{"script-src", "img-src", "request: "} {
		if !strings.Contains(complaints, want) {
			t.Errorf("no %q among the complaints:\n%s", want, complaints)
		}
	}
	if eval[string](b, "document.title") == "ran" {
		t.Error("the foreign script ran")
	}
}
