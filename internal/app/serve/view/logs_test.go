package view_test

import (
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/app/serve/viewtest"
)

const (
	runningSince5   = `state: {running: {startedAt: "2026-01-02T03:05:00Z"}}`
	ranFrom3To5     = `restartCount: 2, lastState: {terminated: {startedAt: "2026-01-02T03:03:00Z", finishedAt: "2026-01-02T03:05:00Z"}}`
	restarted       = runningSince5 + ", " + ranFrom3To5
	betweenRestarts = `state: {waiting: {reason: CrashLoopBackOff}}, ` + ranFrom3To5
)

// saved is a log that came with the pod. Each line starts with its minutes and seconds, as in "05:01.2 ready".
func saved(previous bool, lines ...string) *bundle.Log {
	log := &bundle.Log{Namespace: "shop", Pod: "web", Container: "app", Previous: previous}
	for _, line := range lines {
		at, text, _ := strings.Cut(line, " ")
		log.Text += "2026-01-02T03:" + at + "00000000Z " + text + "\n"
	}
	return log
}

// recorded is a log that a recorder saved.
func recorded(previous bool, lines ...string) *bundle.Log {
	log := saved(previous, lines...)
	log.Origin.Seen = viewtest.Now.Add(-time.Minute)
	return log
}

// logOf words the answer: the lines and the warnings, or else the error.
func logOf(t *testing.T, status string, options corev1.PodLogOptions, logs ...*bundle.Log) string {
	t.Helper()
	input := new(viewtest.Input).Dump(t, `{apiVersion: v1, kind: Pod, metadata: {namespace: shop, name: web, creationTimestamp: "2026-01-02T03:01:00Z"},
 spec: {containers: [{name: app}]}, status: {containerStatuses: [{name: app, `+status+`}]}}`)
	input.Logs = logs
	text, warnings, err := input.Cluster().Log("shop", "web", options)
	if err != nil {
		return "error: " + err.Error()
	}
	return strings.Join(append(strings.Split(strings.TrimSuffix(text, "\n"), "\n"), warnings...), "|")
}

func TestEachRunOfAContainerHasItsOwnLog(t *testing.T) {
	const notCollected = `error: the log of container "app" in pod "web" was not collected`
	for _, test := range []struct {
		name, status      string
		logs              []*bundle.Log
		current, previous string
	}{
		{"saved with the pod", restarted, []*bundle.Log{saved(false, "05:01.0 new"), saved(true, "03:01.0 old")}, "new", "old"},
		{"between restarts", betweenRestarts, []*bundle.Log{saved(true, "03:01.0 old")}, "old", "old"},
		{"placed by time", restarted, []*bundle.Log{recorded(true, "01:01.0 first"), recorded(false, "03:01.0 old"), recorded(true, "05:01.0 new")}, "new", "old"},
		{"logged before its start", restarted, []*bundle.Log{recorded(true, "02:59.9 old")}, notCollected, "old"},
		{"restarted within a second", restarted, []*bundle.Log{recorded(true, "05:00.1 old"), recorded(false, "05:00.9 new")}, "new", "old"},
		{"crashed twice in two seconds", betweenRestarts, []*bundle.Log{recorded(true, "02:59.0 first"), recorded(true, "03:00.5 old")}, "old", "old"},
		{"ended after the moment", restarted, []*bundle.Log{recorded(true, "05:00.9 new", "06:00.0 more")}, "new|more", "error: the previous log"},
		{"in pieces", restarted, []*bundle.Log{saved(false, "06:00.0 b", "07:00.0 c"), recorded(false, "05:01.0 a", "06:00.0 b")}, "a|b|c", "error: the previous log"},
		{"only an earlier run", betweenRestarts, []*bundle.Log{recorded(true, "01:01.0 first")}, "first|the log of that run of the container was not collected", "first|"},
		{"an earlier pod of that name", betweenRestarts, []*bundle.Log{recorded(true, "00:01.0 other")}, notCollected, "error: the previous log"},
		{"never restarted", runningSince5, nil, notCollected, `error: previous terminated container "app" in pod "web" not found`},
		{"never started", `state: {waiting: {reason: ErrImagePull}}`, []*bundle.Log{recorded(false)}, `error: container "app" in pod "web" is waiting to start: ErrImagePull`, "error: previous"},
	} {
		for previous, want := range map[bool]string{false: test.current, true: test.previous} {
			got := logOf(t, test.status, corev1.PodLogOptions{Previous: previous}, test.logs...)
			if isStart := strings.Contains(want, " ") || strings.HasSuffix(want, "|"); got != want && (!isStart || !strings.HasPrefix(got, want)) {
				t.Errorf("%s, previous %t: got %q, want %q", test.name, previous, got, want)
			}
		}
	}
}

func TestLogOptions(t *testing.T) {
	log := saved(false, "05:01.0 one", "07:00.0 ", "09:30.0 password=Zq81xK7mPw2a")
	for want, options := range map[string]corev1.PodLogOptions{
		"one||password=[redacted]":                           {Container: "app"},
		"2026-01-02T03:09:30.000000000Z password=[redacted]": {Timestamps: true, TailLines: new(int64(1))},
		"":                     {TailLines: new(int64(0))},
		"password=[redacted]":  {SinceSeconds: new(int64(60))},
		"|password=[redacted]": {SinceTime: new(metav1.NewTime(viewtest.Now.Add(-3 * time.Minute)))},
		"on":                   {LimitBytes: new(int64(2))},
		"error: container db is not valid for pod web": {Container: "db"},
	} {
		if got := logOf(t, runningSince5, options, log); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAProgramsOwnTimestampsStay(t *testing.T) {
	log := saved(false)
	log.Text = "2026-01-02T03:05:01Z INFO up\n"
	if got := logOf(t, runningSince5, corev1.PodLogOptions{}, log); got != "2026-01-02T03:05:01Z INFO up" {
		t.Error(got)
	}
	if got := logOf(t, runningSince5, corev1.PodLogOptions{SinceSeconds: new(int64(1))}, log); !strings.Contains(got, "up|the log was saved without timestamps") {
		t.Error(got)
	}
}
