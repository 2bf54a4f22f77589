//go:build e2e

package page

import (
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/internal/model/analysis"
	"github.com/inquest/inquest/internal/testing/synthetic"
)

// BenchmarkOpenPage times the page of 1,000 releases from the request until it is laid out and its scripts have run.
func BenchmarkOpenPage(b *testing.B) {
	for name, fault := range map[string]synthetic.Fault{"green": synthetic.Green, "one-root": synthetic.OneRoot, "all-roots": synthetic.ManyRoots} {
		b.Run(name, func(b *testing.B) {
			dump := b.TempDir()
			must(b, synthetic.Install{Releases: 1000, Fault: fault}.WriteDump(dump))
			html, total := render(b, analyze.Internal(analysis.Key).Inspect(load(b, dump))), 0.0
			tab := open(b, html, desktop)
			for b.Loop() {
				tab.do(chromedp.Navigate("about:blank"), chromedp.Navigate(tab.address))
				total += eval[float64](tab, `document.body.offsetHeight, performance.now()`)
			}
			b.ReportMetric(total/float64(b.N), "ms/open")
			b.ReportMetric(float64(len(html))/1e6, "MB")
		})
	}
}
