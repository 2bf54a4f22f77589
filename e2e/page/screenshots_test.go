//go:build e2e

package page

import (
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"
)

var (
	updateImage = flag.Bool("update-image", false, "write docs/images/report.png again")
	screenshots = flag.String("screenshots", "", "write a picture of every page in every view to this `folder`")
)

func (b *tab) save(path string, picture chromedp.Action[[]byte]) {
	b.t.Helper()
	data, err := chromedp.Run(b.ctx, picture)
	b.check(err)
	b.check(os.MkdirAll(filepath.Dir(path), 0o755))
	b.check(os.WriteFile(path, data, 0o644))
}

func TestEveryPageFitsEveryView(t *testing.T) {
	pages := map[string]string{"red": verdictPage(t, redRun), "green": verdictPage(t, greenRun), "diff": diffPage(t), "triage": triagePage(t), "test": failedTestPage(t)}
	pages["clusters"] = twoClustersPage(t)
	for _, name := range []string{"platform-retry-storm", "two-roots", "dependency-cycle", "dependency-missing", "node-not-ready", "crash-loop", "argocd-parent-waits-on-a-child"} {
		pages[name] = verdictPage(t, name)
	}
	views := []view{desktop, phone}
	if *screenshots != "" {
		views = append(views, dark) // laid out as the light one is
	}
	for name, html := range pages {
		for _, v := range views {
			t.Run(name+"-"+v.name, func(t *testing.T) {
				b := open(t, html, v)
				if !b.onScreen("h1", "") {
					t.Error("the headline is not on the first screen")
				}
				if *screenshots != "" {
					b.save(filepath.Join(*screenshots, name+"-"+v.name+"-top.png"), chromedp.CaptureScreenshot())
					b.save(filepath.Join(*screenshots, name+"-"+v.name+".png"), chromedp.FullScreenshot(100))
				}
				b.showAll()
				b.wantFit()
			})
		}
	}
}

func TestReadmeImageHasTheVerdictGraphAndTimeline(t *testing.T) {
	b := open(t, verdictPage(t, redRun), desktop)
	height := eval[int64](b, `Math.ceil(document.querySelector(".chart").getBoundingClientRect().bottom) + 16`)
	b.do(chromedp.EmulateViewport(desktop.width, height))
	for _, selector := range []string{".cause h2", ".node.root", ".row.root"} {
		if !b.onScreen(selector, "kubeovn") {
			t.Errorf("%s is not in the picture", selector)
		}
	}
	if *updateImage {
		b.save("../../docs/images/report.png", chromedp.CaptureScreenshot())
	}
}
