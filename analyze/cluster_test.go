package analyze_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/yaml"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/model/readname"
	"github.com/inquest/inquest/internal/store/codec"
)

var epoch = time.Date(2026, 3, 1, 10, 0, 0, 0, time.UTC)

// at is a time in seconds from the start of the run, as a YAML scalar.
func at(seconds int) string {
	return epoch.Add(time.Duration(seconds) * time.Second).Format(`"` + time.RFC3339 + `"`)
}

func quoted(text string) string {
	encoded, _ := json.Marshal(text)
	return string(encoded)
}

// cluster builds evidence from YAML. Everything is in namespace "ns", and captured after ten minutes.
type cluster struct {
	t interface{ Fatalf(string, ...any) }
	*bundle.Evidence
}

func newCluster(t interface{ Fatalf(string, ...any) }) cluster {
	c := cluster{t, &bundle.Evidence{Time: epoch.Add(10 * time.Minute)}}
	for _, what := range []string{"helmreleases", "kustomizations", "pods", "events", "services", "jobs", readname.HelmStorage} {
		c.Reads = append(c.Reads, bundle.Read{What: what, Outcome: bundle.OK})
	}
	return c
}

func (c cluster) add(format string, args ...any) cluster {
	document, err := yaml.YAMLToJSON(fmt.Appendf(nil, format, args...))
	if err == nil {
		err = codec.AddObjects(c.Evidence, document, "", bundle.Origin{Source: "test"})
	}
	if err != nil {
		c.t.Fatalf("%v in %s", err, fmt.Sprintf(format, args...))
	}
	return c
}

func condition(kind, status, reason, text string, seconds int) string {
	return fmt.Sprintf(`{type: %s, status: "%s", reason: "%s", message: %s, lastTransitionTime: %s}`, kind, status, reason, quoted(text), at(seconds))
}

var (
	ready      = condition("Ready", "True", "InstallSucceeded", "Helm install succeeded", 20)
	installing = condition("Ready", "Unknown", "Progressing", "Running 'install' action with timeout of 15m0s", 480)
	timedOut   = failedWith("context deadline exceeded")
)

// failedWith is an install that fails when its default timeout of five minutes ends.
func failedWith(err string) string {
	return condition("Ready", "False", "InstallFailed", "Helm install failed for release ns/app with chart app@1.0.0: "+err, 300)
}

func waitingOn(name string) string {
	return condition("Ready", "False", "DependencyNotReady", "dependency 'ns/"+name+"' is not ready", 1)
}

func (c cluster) release(name, spec, conditions string) cluster {
	return c.add(`{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: %s, namespace: ns}, spec: {%s}, status: {conditions: [%s]}}`, name, spec, conditions)
}

// pod adds a pod with one container, "main", in a Deployment of the release.
func (c cluster) pod(release, name, status string) cluster {
	deployment, _, _ := strings.Cut(name, "-")
	return c.add(`{kind: Deployment, metadata: {name: %s, namespace: ns, labels: {helm.toolkit.fluxcd.io/name: "%s", helm.toolkit.fluxcd.io/namespace: ns}}}`, deployment, release).
		add(`{kind: Pod, metadata: {name: %s, namespace: ns, creationTimestamp: %s, ownerReferences: [{kind: Deployment, name: %s}]},
  spec: {nodeName: n1, containers: [{name: main, image: "r.test/app:1"}]}, status: {%s}}`, name, at(0), deployment, status)
}

func waitingFor(reason, text string) string {
	return fmt.Sprintf(`phase: Pending, containerStatuses: [{name: main, state: {waiting: {reason: %s, message: %s}}}]`, reason, quoted(text))
}

func readySince(seconds int) string {
	return fmt.Sprintf(`phase: Running, conditions: [%s], containerStatuses: [{name: main, ready: true, state: {running: {startedAt: %s}}}]`,
		condition("Ready", "True", "", "", seconds), at(seconds))
}

func runningUnready(seconds int) string {
	return fmt.Sprintf(`phase: Running, containerStatuses: [{name: main, state: {running: {startedAt: %s}}}]`, at(seconds))
}

var crashLooping = fmt.Sprintf(`phase: Running, containerStatuses: [{name: main, restartCount: 5, state: {waiting: {reason: CrashLoopBackOff}},
  lastState: {terminated: {exitCode: 1, reason: Error, startedAt: %s, finishedAt: %s}}}]`, at(500), at(501))

func (c cluster) event(kind, name, reason, text string, first, last int) cluster {
	severity := "Normal"
	if strings.Contains(reason, "Failed") || reason == "Unhealthy" || reason == "error" {
		severity = "Warning"
	}
	return c.add(`{kind: Event, metadata: {name: e%d, namespace: ns}, involvedObject: {kind: %s, namespace: ns, name: %s}, type: %s, reason: %s, message: %s, firstTimestamp: %s, lastTimestamp: %s}`,
		len(c.Events), kind, name, severity, reason, quoted(text), at(first), at(last))
}

func (c cluster) pulled(pod string, start, end int) cluster {
	return c.event("Pod", pod, "Pulling", `Pulling image "r.test/app:1"`, start, start).
		event("Pod", pod, "Pulled", fmt.Sprintf(`Successfully pulled image "r.test/app:1" in %ds`, end-start), end, end)
}

func (c cluster) log(pod, text string) cluster {
	c.Logs = append(c.Logs, &bundle.Log{Namespace: "ns", Pod: pod, Container: "main", Previous: true, Text: text})
	return c
}

func (c cluster) testExited(status int) cluster {
	c.TestStatus = &status
	return c
}

// brief sums a verdict up as "outcome root=cause ... [blocked ...]".
func brief(v *analyze.Verdict) string {
	words := []string{string(v.Outcome)}
	for _, root := range v.Roots {
		words = append(words, root.Name+"="+string(root.Cause))
	}
	for _, blocked := range v.Blocked {
		words = append(words, "["+blocked.Name+"]")
	}
	return strings.Join(words, " ")
}

func (c cluster) expect(t *testing.T, want string, mentions ...string) *analyze.Verdict {
	t.Helper()
	v := analyze.Run(c.Evidence)
	encoded, err := json.Marshal(v)
	if got := brief(v); err != nil || got != want {
		t.Errorf("got %q (%v), want %q", got, err, want)
	}
	for _, words := range mentions {
		if !strings.Contains(string(encoded), words) {
			t.Errorf("the verdict never mentions %q:\n%s", words, encoded)
		}
	}
	return v
}
