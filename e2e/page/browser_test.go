//go:build e2e

// Package page drives the HTML report in headless Chromium. It needs chromium on PATH, and no cluster.
package page

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// browser is the context of the one Chromium that all tests share.
var browser context.Context

func TestMain(m *testing.M) {
	if err := withBrowser(m.Run); err != nil {
		fmt.Fprintln(os.Stderr, "these tests need Chromium:", err)
		os.Exit(1)
	}
}

func withBrowser(run func() int) error {
	path, err := exec.LookPath("chromium")
	if err != nil {
		return err
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox) // it does not start as root otherwise
	}
	allocator, release := chromedp.NewExecAllocator(context.Background(), options...)
	defer release()
	var stop context.CancelFunc
	browser, stop = chromedp.NewContext(allocator)
	defer stop()
	if err := chromedp.Do(browser); err != nil {
		return err
	}
	run()
	return nil
}

// view is how a page is looked at.
type view struct {
	name, scheme  string
	width, height int64
	noScript      bool
}

var (
	desktop = view{name: "light", scheme: "light", width: 1280, height: 900}
	dark    = view{name: "dark", scheme: "dark", width: 1280, height: 900}
	phone   = view{name: "phone", scheme: "light", width: 360, height: 740}
)

// A tab fails its test if the page logs, throws, breaks its own policy or asks for anything but itself.
type tab struct {
	t       testing.TB
	ctx     context.Context
	address string

	mutex      sync.Mutex
	complaints []string
}

func open(t testing.TB, html string, v view) *tab {
	t.Helper()
	path := filepath.Join(t.TempDir(), "report.html")
	if err := os.WriteFile(path, []byte(html), 0o600); err != nil {
		t.Fatal(err)
	}
	b := &tab{t: t, address: (&url.URL{Scheme: "file", Path: path}).String()}
	ctx, closeTab := chromedp.NewContext(browser, chromedp.WithListener(b.listen))
	t.Cleanup(closeTab)
	b.ctx, closeTab = context.WithTimeout(ctx, 2*time.Minute)
	t.Cleanup(closeTab)
	t.Cleanup(func() {
		for _, complaint := range b.takeComplaints() {
			t.Error(complaint)
		}
	})
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: v.scheme}},
	})
	b.check(err)
	_, err = chromedp.Call(b.ctx, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: v.noScript})
	b.check(err)
	b.do(chromedp.EmulateViewport(v.width, v.height), chromedp.Navigate(b.address))
	return b
}

func (b *tab) listen(event any) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	switch event := event.(type) {
	case *runtime.EventConsoleAPICalled:
		b.complaints = append(b.complaints, "console: "+string(event.Type))
	case *runtime.EventExceptionThrown:
		b.complaints = append(b.complaints, "exception: "+event.ExceptionDetails.Exception.Description)
	case *log.EventEntryAdded:
		b.complaints = append(b.complaints, "log: "+event.Entry.Text)
	case *network.EventRequestWillBeSent:
		if address := event.Request.URL; address != b.address && address != "about:blank" && !strings.HasPrefix(address, "data:") {
			b.complaints = append(b.complaints, "request: "+address)
		}
	}
}

func (b *tab) takeComplaints() []string {
	eval[bool](b, "true") // a round trip, so that earlier events have arrived
	b.mutex.Lock()
	defer b.mutex.Unlock()
	complaints := b.complaints
	b.complaints = nil
	return complaints
}

func (b *tab) check(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	b.check(chromedp.Do(b.ctx, steps...))
}

func eval[T any](b *tab, format string, args ...any) T {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](fmt.Sprintf(format, args...)))
	b.check(err)
	return value
}

// centre scrolls to an element and returns where a mouse would find it.
func (b *tab) centre(selector string) (x, y float64) {
	b.t.Helper()
	point := eval[[2]float64](b, `{
		const element = document.querySelector(%q);
		element.scrollIntoView({block: "center"});
		const box = element.getClientRects()[0];
		[box.left + box.width / 2, box.top + box.height / 2]
	}`, selector)
	return point[0], point[1]
}

func (b *tab) click(selector string) {
	b.t.Helper()
	b.do(chromedp.MouseClickXY(b.centre(selector)))
}

func (b *tab) point(selector string) {
	b.t.Helper()
	x, y := b.centre(selector)
	b.do(chromedp.MouseEvent("mouseMoved", x, y))
}

// visit loads the page afresh, with an anchor in its address.
func (b *tab) visit(anchor string) {
	b.t.Helper()
	b.do(chromedp.Navigate("about:blank"))
	b.do(chromedp.Navigate(b.address + anchor))
}

// showAll opens every fold.
func (b *tab) showAll() {
	b.t.Helper()
	eval[bool](b, `parseFolded(), document.querySelectorAll("details").forEach(fold => fold.open = true), true`)
}

// press sends each key with its text, as a keyboard does. chromedp.KeyEvent types it even after preventDefault.
func (b *tab) press(keys string) {
	b.t.Helper()
	for _, r := range keys {
		key := kb.Keys[r]
		for _, event := range []input.DispatchKeyEventParams{{Type: "keyDown", Text: key.Text}, {Type: "keyUp"}} {
			event.Key, event.Code, event.WindowsVirtualKeyCode = key.Key, key.Code, key.Windows
			_, err := chromedp.Call(b.ctx, input.DispatchKeyEvent, event)
			b.check(err)
		}
	}
}

// shown returns the text of the matching elements that are neither hidden nor folded away.
func (b *tab) shown(selector string) []string {
	b.t.Helper()
	return eval[[]string](b, `[...document.querySelectorAll(%q)].filter(e => e.checkVisibility()).map(e => e.textContent)`, selector)
}

// onScreen reports whether a matching element with the text is in the window, with nothing over it.
func (b *tab) onScreen(selector, text string) bool {
	b.t.Helper()
	return eval[bool](b, `[...document.querySelectorAll(%q)].some(e => {
		const box = e.getBoundingClientRect();
		return e.textContent.includes(%q) && e.contains(document.elementFromPoint(box.left + box.width / 2, box.top + box.height / 2));
	})`, selector, text)
}

func (b *tab) wantShown(selector string, want ...string) {
	b.t.Helper()
	if got := b.shown(selector); !slices.Equal(got, want) {
		b.t.Errorf("%s shows %q, want %q", selector, got, want)
	}
}

func (b *tab) wantSome(selector, text string) {
	b.t.Helper()
	if got := b.shown(selector); !slices.ContainsFunc(got, func(shown string) bool { return strings.Contains(shown, text) }) {
		b.t.Errorf("none of %d of %s shows %q", len(got), selector, text)
	}
}

func (b *tab) wantCount(selector string, want int) {
	b.t.Helper()
	if got := len(b.shown(selector)); got != want {
		b.t.Errorf("%d of %s are shown, want %d", got, selector, want)
	}
}

// wantFit also looks inside the cards, which would cut off what is too wide rather than scroll.
func (b *tab) wantFit() {
	b.t.Helper()
	wide := eval[[]string](b, `[...document.querySelectorAll("html, .card")].filter(e => e.scrollWidth > e.clientWidth).map(e => e.className || e.tagName)`)
	if len(wide) > 0 {
		b.t.Errorf("too wide for the window: %q", wide)
	}
}
