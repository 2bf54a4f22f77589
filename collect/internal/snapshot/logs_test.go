package snapshot

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/collect/internal/fakeapi"
	"github.com/inquest/inquest/collect/internal/fetch"
	"github.com/inquest/inquest/internal/model/readname"
)

const (
	logLine = "2026-01-02T03:04:05Z hello\n"

	readyStatus   = "phase: Running, conditions: [{type: Ready, status: 'True'}], "
	running       = "containerStatuses: [{name: c, state: {running: {}}}]"
	exited        = "containerStatuses: [{name: c, state: {terminated: {}}}]"
	crashLooping  = "containerStatuses: [{name: c, restartCount: 1, state: {waiting: {}}, lastState: {terminated: {}}}]"
	plainSpec     = "nodeName: srv1, containers: [{name: c, image: app}]"
	ownedByAJob   = ", ownerReferences: [{kind: Job, name: %s}]"
	jobOfACronJob = "{apiVersion: batch/v1, kind: Job, metadata: {namespace: shop, name: %s, ownerReferences: [{kind: CronJob, name: backup}]}}\n"
)

// podYAML returns a pod in the namespace shop. Its name may be followed by more metadata.
func podYAML(name, spec, status string) string {
	return fmt.Sprintf("---\n{apiVersion: v1, kind: Pod, metadata: {namespace: shop, name: %s}, spec: {%s}, status: {%s}}\n", name, spec, status)
}

func healthyPod(name string) string { return podYAML(name, plainSpec, readyStatus+running) }

func TestWhichLogsAreTaken(t *testing.T) {
	documents := healthyPod("healthy") +
		podYAML("recovered", plainSpec, readyStatus+"containerStatuses: [{name: c, restartCount: 1, state: {running: {}}, lastState: {terminated: {}}}]") +
		podYAML("init-restarted", plainSpec, readyStatus+running+", initContainerStatuses: [{name: i, restartCount: 2, state: {terminated: {}}}]") +
		podYAML("crashing", plainSpec, crashLooping) +
		podYAML("unready", plainSpec, running) +
		podYAML("pulling", plainSpec, "containerStatuses: [{name: c, state: {waiting: {reason: ErrImagePull}}}]") +
		podYAML("evicted", plainSpec, "phase: Failed, containerStatuses: [{name: c, state: {terminated: {reason: ContainerStatusUnknown}}}]") +
		podYAML("unscheduled", "containers: [{name: c}]", "phase: Pending") +
		podYAML("failed-test", plainSpec, "phase: Failed, "+exited) +
		podYAML("passed-test", plainSpec, "phase: Succeeded, "+exited) +
		podYAML("job"+fmt.Sprintf(ownedByAJob, "once"), plainSpec, "phase: Succeeded, "+exited) +
		podYAML("flux-by-image", "nodeName: srv1, containers: [{name: c, image: 'mirror.example.test/fluxcd/helm-controller:v1'}]", readyStatus+running) +
		podYAML("flux-by-name", "nodeName: srv1, containers: [{name: source-controller}, {name: c}]",
			readyStatus+"containerStatuses: [{name: source-controller, state: {running: {}}}, {name: c, state: {running: {}}}]")
	for i, phase := range []string{"Failed", "Succeeded", "Succeeded", "Succeeded", "Succeeded"} {
		name := fmt.Sprint("backup-", i)
		metadata := fmt.Sprintf("%s, creationTimestamp: '2026-01-02T0%d:00:00Z'"+ownedByAJob, name, i, name)
		documents += podYAML(metadata, plainSpec, "phase: "+phase+", "+exited) + "---\n" + fmt.Sprintf(jobOfACronJob, name)
	}
	api := fakeapi.Start(t, documents)
	api.OnLog(func(string) string { return logLine })
	want := []string{
		"backup-0/c", "backup-2/c", "backup-3/c", "backup-4/c", "crashing/c.previous", "failed-test/c", "flux-by-image/c",
		"flux-by-name/source-controller", "init-restarted/i.previous", "job/c", "recovered/c.previous", "unready/c",
	}
	got := slices.Sorted(maps.Keys(capture(t.Context(), t, api.Options(t), fakeapi.Patient()).logs()))
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestKubeletComplaintIsAGapAndNotALog(t *testing.T) {
	bodies := map[string]string{
		"gone/c":            "unable to retrieve container logs for containerd://abc",
		"no-file/c":         `failed to try resolving symlinks in path "/var/log/pods/x": no such file`,
		"broke-off/c":       logLine + `failed to read log file "/var/log/pods/x": input/output error`,
		"quotes-it/c":       "2026-01-02T03:04:05Z unable to retrieve container logs\n",
		"silent/c":          "",
		"racing/c.previous": "unable to retrieve container logs for containerd://old",
		"racing/c":          logLine,
	}
	documents := podYAML("racing", plainSpec, crashLooping)
	for _, name := range []string{"gone", "no-file", "broke-off", "quotes-it", "silent"} {
		documents += podYAML(name, plainSpec, running)
	}
	api := fakeapi.Start(t, documents)
	api.OnLog(func(key string) string { return bodies[key] })
	c := capture(t.Context(), t, api.Options(t), fakeapi.Patient())
	c.expect(t, "log shop gone/c", bundle.Failed, "unable to retrieve container logs")
	c.expect(t, "log shop no-file/c", bundle.Failed, "symlinks")
	c.expect(t, "log shop broke-off/c", bundle.CutOff, "input/output error")
	c.expect(t, "log shop silent/c", bundle.OK, "")
	want := map[string]string{"broke-off/c": logLine, "quotes-it/c": bodies["quotes-it/c"], "silent/c": "", "racing/c": logLine}
	if diff := cmp.Diff(want, c.logs()); diff != "" {
		t.Error(diff)
	}
}

func TestLongLogKeepsItsEnd(t *testing.T) {
	const last = "2026-01-02T03:04:06Z the end\n"
	bodies := map[string]string{
		"lines/c":    strings.Repeat(logLine, 100_000) + last,
		"one-line/c": strings.Repeat(fakeapi.Token+" ", 100_000) + last,
	}
	api := fakeapi.Start(t, podYAML("lines", plainSpec, running)+podYAML("one-line", plainSpec, running))
	api.OnLog(func(key string) string { return bodies[key] })
	c := capture(t.Context(), t, api.Options(t), fakeapi.Patient())
	for key := range bodies {
		c.expect(t, "log shop "+key, bundle.OK, "only the last")
		if text := c.logs()[key]; !strings.HasSuffix(text, last) || len(text) > fetch.OrdinaryTail.Bytes || len(text) < fetch.OrdinaryTail.Bytes/4 {
			t.Errorf("%s: kept %d bytes, ending %q", key, len(text), text[max(0, len(text)-40):])
		}
	}
	if !strings.HasPrefix(c.logs()["lines/c"], logLine) {
		t.Error("the log starts in the middle of a line")
	}
	c.expectNowhere(t, "kubeconfig")
}

func TestStalledLogKeepsItsWholeLines(t *testing.T) {
	t.Parallel()
	api := fakeapi.Start(t, podYAML("p", plainSpec, running))
	api.On(fakeapi.LogPattern, fakeapi.StallAfter(logLine+"2026-01-02T03:04:06Z "+fakeapi.Token[:12]))
	limits := fakeapi.Patient()
	limits.RelayedSilence = short
	c := capture(t.Context(), t, api.Options(t), limits)
	c.expect(t, "log shop p/c", bundle.CutOff, "nothing received")
	if text := c.logs()["p/c"]; text != logLine {
		t.Errorf("kept %q", text)
	}
}

func unreadyPods(prefix, node string, n int) (documents string) {
	for i := range n {
		documents += podYAML(fmt.Sprint(prefix, i), "nodeName: "+node+", containers: [{name: c}]", running)
	}
	return documents
}

func TestBudgetGoesToSuspectsFirst(t *testing.T) {
	elsewhere := strings.ReplaceAll(unreadyPods("noise", "srv1", 6), "shop", "other")
	flux := strings.ReplaceAll(podYAML("flux", "nodeName: srv1, containers: [{name: c, image: helm-controller}]", readyStatus+running), "shop", "flux")
	api := fakeapi.Start(t, elsewhere+unreadyPods("neighbour", "srv1", 1)+flux+unreadyPods("db-", "srv1", 1)+unreadyPods("culprit", "srv1", 1))
	api.OnLog(func(string) string { return logLine })
	options, limits := api.Options(t), fakeapi.Patient()
	options.Suspects = func() []bundle.Ref {
		return []bundle.Ref{{Kind: "StatefulSet", Namespace: "shop", Name: "db"}, {Kind: "Pod", Namespace: "shop", Name: "culprit0"}}
	}
	limits.InFlight, limits.Logs = 1, 4
	c := capture(t.Context(), t, options, limits)
	want := []string{
		"/api/v1/namespaces/shop/pods/culprit0/log", "/api/v1/namespaces/shop/pods/db-0/log",
		"/api/v1/namespaces/flux/pods/flux/log", "/api/v1/namespaces/shop/pods/neighbour0/log",
	}
	if diff := cmp.Diff(want, api.Requested("/log")); diff != "" {
		t.Error(diff)
	}
	c.expect(t, "log", bundle.CutOff, "6 of 10 logs not read: the budget")
}

func TestOneWorkloadCannotSpendTheBudget(t *testing.T) {
	var documents string
	for i := range 10 {
		documents += podYAML(fmt.Sprintf("many-%d, ownerReferences: [{kind: DaemonSet, name: many}]", i), plainSpec, crashLooping)
	}
	api := fakeapi.Start(t, documents+unreadyPods("single", "srv1", 1))
	api.OnLog(func(string) string { return logLine })
	limits := fakeapi.Patient()
	limits.Logs = fairShare + 1
	capture(t.Context(), t, api.Options(t), limits).expect(t, "log shop single0/c", bundle.OK, "")
}

func TestPanicInSuspectsCostsOnlyTheOrder(t *testing.T) {
	api := fakeapi.Start(t, unreadyPods("p", "srv1", 20))
	api.OnLog(func(string) string { return logLine })
	options := api.Options(t)
	options.Suspects = func() []bundle.Ref { panic("a bug") }
	c := capture(t.Context(), t, options, fakeapi.Patient())
	if c.expect(t, "log-order", bundle.Failed, "internal error: a bug"); len(c.Logs) != 20 {
		t.Errorf("got %d logs", len(c.Logs))
	}
}

func TestDeadKubeletIsGivenUp(t *testing.T) {
	t.Parallel()
	api := fakeapi.Start(t, unreadyPods("dead", "srv1", 6)+unreadyPods("live", "srv2", 1))
	api.On(fakeapi.LogPattern, fakeapi.Hang)
	api.On("/api/v1/namespaces/shop/pods/live0/log", fakeapi.Reply(logLine))
	limits := fakeapi.Patient()
	limits.InFlight, limits.RelayedSilence = 1, short
	c := capture(t.Context(), t, api.Options(t), limits)
	c.expect(t, "log shop dead5/c", bundle.Failed, "the kubelet on srv1 does not answer")
	c.expect(t, "log shop live0/c", bundle.OK, "")
	if requests := api.Requested("/dead"); len(requests) != fetch.MaxKubeletTimeouts {
		t.Errorf("asked the dead node for %v", requests)
	}
}

func TestForbiddenLogsAreOneGap(t *testing.T) {
	api := fakeapi.Start(t, unreadyPods("p", "srv1", 30))
	api.On(fakeapi.LogPattern, fakeapi.Refuse(http.StatusForbidden, "cannot get pods/log"))
	c := capture(t.Context(), t, api.Options(t), fakeapi.Patient())
	c.expect(t, "log shop", bundle.Forbidden, "pods/log")
	gaps := slices.DeleteFunc(c.Reads, func(read bundle.Read) bool { return read.What != readname.Log })
	if requests := api.Requested("/log"); len(gaps) != 1 || len(requests) == 30 {
		t.Errorf("%d gaps after %d requests", len(gaps), len(requests))
	}
}
