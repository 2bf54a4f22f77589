//go:build e2e

package watch

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/collect/internal/client"
	"github.com/inquest/inquest/collect/internal/fetch"
	"github.com/inquest/inquest/internal/testing/testcluster"
)

// logsOf returns all that the evidence has of a pod's current or previous logs, and their scan.
func logsOf(e *bundle.Evidence, pod string, previous bool) (text string, scan *bundle.LogScan) {
	for _, log := range e.Logs {
		if log.Pod == pod && log.Previous == previous {
			if text += log.Text; log.Scan != nil {
				scan = log.Scan
			}
		}
	}
	return text, scan
}

func expectOnce(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if count := strings.Count(text, part); count != 1 {
			t.Errorf("%q is %d times in:\n%.3000s", part, count, text)
		}
	}
}

func TestLogsOutliveTheirCluster(t *testing.T) {
	cluster := testcluster.Start(t)
	kubelet, proxy := cluster.StartKubelet(t), cluster.NewProxy(t)
	cluster.Load(t, `{apiVersion: v1, kind: Secret, metadata: {namespace: shop, name: login}, stringData: {code: planted-Zx81kQ0p3}}`)
	r := startRecording(t, fetch.Options{Kubeconfig: proxy.Kubeconfig})
	began := time.Now()

	kubelet.Log("busy", "listening", "ERROR the backend refused planted-Zx81kQ0p3")
	kubelet.Log("busy", slices.Repeat([]string{"cache refreshed"}, 20_000)...)
	kubelet.Log("quiet", "listening")
	kubelet.Log("crashing", "first life")
	pods := ""
	for _, name := range []string{"busy", "quiet", "crashing"} {
		pods += testcluster.RunningPod("trial", name, "default", 0)
	}
	cluster.Load(t, pods)
	r.await(t, "the backend refused")

	kubelet.Log("crashing", "ERROR last words")
	kubelet.Restart("crashing")
	kubelet.Log("crashing", "second life")
	cluster.Load(t, testcluster.RunningPod("trial", "crashing", "default", 1))
	r.await(t, "last words")

	cluster.Restart(t, func() { kubelet.Log("busy", "ERROR while the API server was down", "the end") })
	kubelet.Log("crashing", "ERROR after the restart")
	r.await(t, "while the API server was down")
	r.await(t, "after the restart")
	proxy.Refuse(t)
	e := r.complete(t)

	text, scan := logsOf(e, "busy", false)
	expectOnce(t, text, "listening", "the backend refused [redacted]", "while the API server was down", "the end", "left out]")
	if scan == nil || scan.Lines != 20_004 || scan.Errors != 2 || !scan.ShowsEveryError(began, began) {
		t.Errorf("the scan of the busy log: %+v", scan)
	}
	if _, scan := logsOf(e, "quiet", false); !scan.ShowsEveryError(began, began) || scan.ShowsEveryError(began, time.Now()) {
		t.Errorf("the scan of the quiet log: %+v", scan)
	}
	first, scan := logsOf(e, "crashing", true)
	second, _ := logsOf(e, "crashing", false)
	expectOnce(t, first+second, "first life", "last words", "second life", "after the restart")
	if scan == nil || !scan.Ended || strings.Contains(first, "second life") {
		t.Errorf("the first instance, with %+v:\n%s", scan, first)
	}
	if strings.Contains(r.everything(), "planted-Zx81kQ0p3") {
		t.Error("the Secret is on disk")
	}
}

func TestLogsBeyondTheStreamsArePolled(t *testing.T) {
	cluster := testcluster.Start(t)
	kubelet := cluster.StartKubelet(t)
	r := startRecording(t, fetch.Options{Kubeconfig: cluster.Kubeconfig})
	streams, pods := client.DefaultLimits.LogStreams, ""
	for i := range streams + 3 {
		pods += testcluster.RunningPod("trial", fmt.Sprint("web-", i), "default", 0)
	}
	cluster.Load(t, pods)
	for _, round := range []string{"first", "second"} {
		for i := range streams + 3 {
			kubelet.Log(fmt.Sprint("web-", i), fmt.Sprintf("ERROR %s of web-%d.", round, i))
		}
		for i := range streams + 3 {
			r.await(t, fmt.Sprintf("%s of web-%d.", round, i))
		}
	}
	testcluster.Eventually(t, "the streams are bounded", func() error { return unless(kubelet.Streams() == streams, kubelet.Streams()) })
	e := r.complete(t)
	for i := range streams + 3 {
		text, _ := logsOf(e, fmt.Sprint("web-", i), false)
		expectOnce(t, text, "first of", "second of")
	}
}
