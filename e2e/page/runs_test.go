//go:build e2e

package page

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/ingest"
	"github.com/inquest/inquest/internal/model/analysis"
)

var testStart = time.Date(2026, 12, 25, 8, 22, 0, 0, time.UTC)

func inspect(evidence *bundle.Evidence) *analyze.Verdict {
	return analyze.Internal(analysis.Key).Inspect(evidence)
}

// runWithAFailedTest has only ready releases. It also returns the pod that the test calls.
func runWithAFailedTest(t *testing.T) (*bundle.Evidence, *bundle.Pod) {
	t.Helper()
	evidence := fixture(t, "healthy-after-restarts")
	evidence.Tests = []*bundle.Test{{Name: "TestResolve", Status: bundle.TestFailed, Message: "dns-operator gave no zones", Start: testStart, End: testStart.Add(10 * time.Second)}}
	return evidence, evidence.Pods[slices.IndexFunc(evidence.Pods, func(p *bundle.Pod) bool { return strings.HasPrefix(p.Name, "dns-operator") })]
}

// noisyLogPage is of a pod that logs an error during the test, and again after thousands of other lines.
func noisyLogPage(t *testing.T, podSuffix, problem string) string {
	t.Helper()
	evidence, pod := runWithAFailedTest(t)
	var text strings.Builder
	logAt := func(seconds int, line string) {
		fmt.Fprintln(&text, testStart.Add(time.Duration(seconds)*time.Second).Format(time.RFC3339Nano), line)
	}
	logAt(5, "ERROR "+problem)
	for i := range 8000 {
		logAt(6, fmt.Sprint("INFO served request ", i))
	}
	logAt(90, "ERROR "+problem)
	pod.Name = pod.Name[:len(pod.Name)-len(podSuffix)] + podSuffix
	evidence.Logs = []*bundle.Log{{Namespace: pod.Namespace, Pod: pod.Name, Container: pod.Spec.Containers[0].Name, Text: text.String(), Origin: bundle.Origin{Source: "noisy.log"}}}
	return render(t, inspect(evidence))
}

func (b *tab) followLogLead() {
	b.t.Helper()
	const lead = `.test .finding:has(.citations a[href*="~"]):has(.quote)`
	eval[bool](b, `[...document.querySelectorAll(%q)].find(e => e.textContent.includes("noisy.log")).id = "lead", true`, lead)
	b.click("#lead > summary")
	b.click("#lead .citations a")
}

func TestLeadGoesToTheCitedLineAndNotToItsRepeat(t *testing.T) {
	b := open(t, noisyLogPage(t, "bcdfg", "cannot load the zone: disk is full"), desktop)
	if b.followLogLead(); !b.onScreen(".log .cited:focus", "08:22:05 UTC ERROR cannot load the zone") {
		t.Errorf("the cited line is not shown: %q", b.shown(".log .cited"))
	}
	b.wantSome(".log:has(.cited) .skipped", "7846 lines left out")
	if !eval[bool](b, `getComputedStyle(document.activeElement).color !== getComputedStyle(document.activeElement.nextElementSibling).color`) {
		t.Error("the cited line looks like those around it")
	}
}

func TestAddressOfACitationInAnotherRun(t *testing.T) {
	b := open(t, noisyLogPage(t, "bcdfg", "cannot load zone 17: disk is full"), desktop)
	b.followLogLead()
	anchor := eval[string](b, "location.hash")

	same := open(t, noisyLogPage(t, "hjklm", "cannot load zone 42: disk is full"), desktop)
	if same.visit(anchor); !same.onScreen(".cited:focus", "zone 42") {
		t.Errorf("%s does not lead to the same error of another pod", anchor)
	}
	same.wantCount("#notice", 0)

	other := open(t, noisyLogPage(t, "hjklm", "cannot sign the answer: the key has expired"), desktop)
	if other.visit(anchor); !other.onScreen("#notice", "does not cite the line") || !other.onScreen("summary:focus", "dns-operator") {
		t.Errorf("%s does not show the pod with a message", anchor)
	}
	if other.visit("#release_no_such"); !other.onScreen("#notice", "not in this run") {
		t.Error("an address that leads nowhere gets no message")
	}
}

func TestFailedTestHasItsTraceback(t *testing.T) {
	const traceback = "def test_cart():\n    cart = load()\n&gt;   assert cart.items == 2\nE   AssertionError: &lt;b&gt;empty&lt;/b&gt;"
	for name, attributes := range map[string]string{"with a message": ` message="AssertionError: empty"`, "without one": ""} {
		path := filepath.Join(t.TempDir(), "junit.xml")
		report := `<testsuite name="pytest"><testcase classname="shop" name="test_cart"><failure` + attributes + `>` + traceback + `</failure></testcase></testsuite>`
		must(t, os.WriteFile(path, []byte(report), 0o600))
		evidence, err := ingest.Load([]string{"../../fixtures/healthy/dump.tar.gz", path}, ingest.Options{})
		must(t, err)
		t.Run(name, func(t *testing.T) {
			b := open(t, render(t, inspect(evidence)), phone)
			b.wantShown(".traceback li", "def test_cart():", "    cart = load()", ">   assert cart.items == 2", "E   AssertionError: <b>empty</b>")
			if got := eval[string](b, `document.querySelectorAll(".traceback li")[1].innerText`); got != "    cart = load()" {
				t.Errorf("the indentation is lost: %q", got)
			}
			b.wantFit()
		})
	}
}

func TestRepeatedEventHasItsFirstAndLastTime(t *testing.T) {
	evidence, pod := runWithAFailedTest(t)
	evidence.Events = []*bundle.Event{{Origin: bundle.Origin{Source: "events.json"}, Event: corev1.Event{
		InvolvedObject: corev1.ObjectReference{APIVersion: "v1", Kind: "Pod", Namespace: pod.Namespace, Name: pod.Name},
		Type:           "Warning", Reason: "DNSConfigForming", Message: "too many nameservers", Count: 7,
		FirstTimestamp: metav1.NewTime(testStart), LastTimestamp: metav1.NewTime(testStart.Add(10 * time.Second)),
	}}}
	b := open(t, render(t, inspect(evidence)), desktop)
	lefts := eval[[]float64](b, `[...document.querySelectorAll(".lane rect.warning")].map(e => Math.round(e.getBoundingClientRect().left))`)
	test := eval[[]float64](b, `{ const box = document.querySelector(".lane .test").getBoundingClientRect(); [box.left, box.right].map(Math.round) }`)
	if len(lefts) != 2 || lefts[0] != test[0] || lefts[1] < test[1]-2 || lefts[1] > test[1]+2 {
		t.Errorf("the event is drawn at %v, and the test of the same ten seconds at %v", lefts, test)
	}
	b.click(".lane rect.warning")
	b.wantSome(".events li", "2026-12-25 08:22:00 UTC to 2026-12-25 08:22:10 UTC Warning DNSConfigForming (x7)")
}

func TestRootAndItsTestLinkToEachOther(t *testing.T) {
	v := inspect(fixture(t, "crash-loop"))
	v.Tests = []analyze.Test{{Name: "TestPortal", Status: bundle.TestFailed}, {Name: "TestSearch", Status: bundle.TestPassed}}
	v.Roots[0].Tests, v.Roots[0].AsOf = []string{"TestPortal"}, &analyze.AsOf{Time: metav1.NewTime(testStart), Deleted: true}
	b := open(t, render(t, v), phone)
	b.wantSome(".about", "1 of 2 tests failed")
	b.wantShown(".as-of", "Shown as it was at 2026-12-25 08:22:00 UTC, when the test failed. These objects were deleted afterwards.")
	if b.click(".cause .tests a"); !b.onScreen(".test:focus h2", "TestPortal") {
		t.Error("the root does not lead to its test")
	}
	if b.click(".test .roots a"); !b.onScreen(".cause:focus h2", "crash-loop") {
		t.Error("the test does not lead to its root")
	}
}

func TestOperatorsErrorStandsWithItsRoot(t *testing.T) {
	b := open(t, verdictPage(t, "operator-logs-an-error"), desktop)
	if b.click(`.cause .citations a[href*="~"]`); !b.onScreen(".cause .log .cited:focus", "") {
		t.Error("the operator's log is not among the root's evidence")
	}
}

// pageOfFailure is of some objects, and of a test that failed with a message.
func pageOfFailure(t *testing.T, objects, message string) string {
	t.Helper()
	dump, report := filepath.Join(t.TempDir(), "objects.yaml"), filepath.Join(t.TempDir(), "junit.xml")
	must(t, os.WriteFile(dump, []byte(objects), 0o600))
	failure := `<failure message='` + message + `'/>`
	must(t, os.WriteFile(report, []byte(`<testsuite><testcase name="TestShop">`+failure+`</testcase></testsuite>`), 0o600))
	evidence, err := ingest.Load([]string{dump, report}, ingest.Options{})
	must(t, err)
	return render(t, inspect(evidence))
}

func TestRootOfACheckShowsItsSpec(t *testing.T) {
	b := open(t, pageOfFailure(t, `apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: shop, namespace: web, uid: a1, creationTimestamp: "2026-12-25T08:00:00Z"}
spec: {ingressClassName: ngnix}
status: {loadBalancer: {}}
`, "timed out waiting for the condition on ingresses/shop"), desktop)
	b.click(".cause h2 a")
	b.wantSome(".cause .object dd", "spec.ingressClassName: ngnix")
}

func TestWhatRefusedARequestCanBeOpened(t *testing.T) {
	for _, c := range []struct{ objects, message, want string }{
		{
			objects: `apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: lamps, uid: a1}
webhooks: [{name: lamp.example.test, clientConfig: {service: {namespace: web, name: hook}}}]
`,
			message: `Error from server (Forbidden): error when creating "lamp.yaml": admission webhook "lamp.example.test" denied the request: too bright`,
			want:    "lamp.example.test, served by Service web/hook",
		},
		{
			objects: `apiVersion: v1
kind: ResourceQuota
metadata: {name: small, namespace: web, uid: a1}
status: {hard: {pods: "2"}, used: {pods: "2"}}
`,
			message: `Error from server (Forbidden): pods "third" is forbidden: exceeded quota: small, requested: pods=1, used: pods=2, limited: pods=2`,
			want:    "2 used of 2",
		},
	} {
		b := open(t, pageOfFailure(t, c.objects, c.message), desktop)
		b.click(".cause h2 a")
		b.wantSome(".cause .object dd", c.want)
	}
}

func twoClustersPage(t *testing.T) string {
	t.Helper()
	east, west := fixture(t, "image-tag-missing"), fixture(t, "healthy")
	east.Label, west.Label = "east", "west"
	return render(t, inspect(&bundle.Evidence{Clusters: []*bundle.Evidence{east, west}}))
}

func TestCitationLeadsToItsEventInARunOfTwoClusters(t *testing.T) {
	b := open(t, twoClustersPage(t), desktop)
	b.wantShown("#clusters .outcome", "failed", "healthy")
	b.click(".cause .citations a")
	if !b.onScreen(".events .cited:focus", "not found") {
		t.Error("the cited event is not shown")
	}
	b.wantSome(".object:has(:focus) > summary", "[east")
}

func TestPageSaysWhatItLeavesOut(t *testing.T) {
	v := inspect(fixture(t, "healthy"))
	for i := range 203 {
		v.Tests = append(v.Tests, analyze.Test{Name: fmt.Sprint("Test", i), Status: bundle.TestFailed})
	}
	v.Details.LeftOut, v.Details.MomentsLeftOut, v.Details.Moments = 4, 5, nil
	b := open(t, render(t, v), desktop)
	b.wantCount(".cause.test", 200)
	for _, text := range []string{"3 after the first 200", "203 tests", "4 objects", "5 of the restarts and Warnings"} {
		b.wantSome("#left-out p", text)
	}
}
