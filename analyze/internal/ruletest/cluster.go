package ruletest

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"sigs.k8s.io/yaml"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/model/readname"
	"github.com/inquest/inquest/internal/store/codec"
)

// A Part adds something to the evidence, such as a pod or an event.
type Part func(*bundle.Evidence) error

// Cluster describes one run. Its objects are in the namespace "ns", and it is captured at second 600.
type Cluster []Part

var start = time.Date(2026, 3, 1, 10, 0, 0, 0, time.UTC)

// Time returns the given second of the run.
func Time(second int) time.Time { return start.Add(time.Duration(second) * time.Second) }

// At returns the given second of the run as a YAML value.
func At(second int) string { return strconv.Quote(Time(second).Format(time.RFC3339)) }

// Evidence builds the evidence. Releases, pods, events, Services and Jobs count as read in full.
func (c Cluster) Evidence() (*bundle.Evidence, error) {
	evidence := &bundle.Evidence{Time: Time(600)}
	for _, what := range []string{"helmreleases", "kustomizations", "pods", "events", "services", "jobs", readname.HelmStorage} {
		evidence.Reads = append(evidence.Reads, bundle.Read{What: what, Outcome: bundle.OK})
	}
	for _, add := range c {
		if err := add(evidence); err != nil {
			return nil, err
		}
	}
	return evidence, nil
}

// Object adds one object, given as a format string for YAML.
func Object(format string, args ...any) Part {
	text := fmt.Sprintf(format, args...)
	return func(e *bundle.Evidence) error {
		document, err := yaml.YAMLToJSON([]byte(text))
		if err != nil {
			return fmt.Errorf("%w in %s", err, text)
		}
		return codec.AddObjects(e, document, "", bundle.Origin{Source: "test"})
	}
}

// Edit changes the evidence directly, for what no other Part covers.
func Edit(change func(*bundle.Evidence)) Part {
	return func(e *bundle.Evidence) error {
		change(e)
		return nil
	}
}

// Condition returns a status condition that last changed at the given second.
func Condition(kind, status, reason, message string, second int) string {
	return fmt.Sprintf(`{type: %s, status: %q, reason: %q, message: %q, lastTransitionTime: %s}`, kind, status, reason, message, At(second))
}

// Installed is the condition of a release that became Ready at the given second.
func Installed(second int) string {
	return Condition("Ready", "True", "InstallSucceeded", "Helm install succeeded", second)
}

// InstallFailed is the condition of a release whose install failed at second 300 with the given error.
func InstallFailed(err string) string {
	return Condition("Ready", "False", "InstallFailed", "Helm install failed for release ns/app with chart app@1.0.0: "+err, 300)
}

// Common conditions of a release.
var (
	Installing = Condition("Ready", "Unknown", "Progressing", "Running 'install' action with timeout of 15m0s", 480)
	TimedOut   = InstallFailed("context deadline exceeded")
)

// WaitingOn is the condition of a release whose dependency is not ready.
func WaitingOn(name string) string {
	return Condition("Ready", "False", "DependencyNotReady", "dependency 'ns/"+name+"' is not ready", 1)
}

// Release adds a Flux HelmRelease that was created at second 0. spec holds YAML fields, without braces.
func Release(name, spec, conditions string) Part {
	return Object(`{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: %s, namespace: ns, creationTimestamp: %s},
  spec: {%s}, status: {conditions: [%s]}}`, name, At(0), spec, conditions)
}

// Pod adds a pod on node "n1" with one container, "main", and its Deployment: "web" for the pod "web-1".
// The Deployment belongs to the given release, or to none if that is empty. status holds YAML fields, without braces.
func Pod(release, name, status string) Part {
	deployment, _, _ := strings.Cut(name, "-")
	labels := ""
	if release != "" {
		labels = "helm.toolkit.fluxcd.io/namespace: ns, helm.toolkit.fluxcd.io/name: " + release
	}
	return Object(`[{kind: Deployment, metadata: {name: %[1]s, namespace: ns, labels: {%[2]s}}, status: {readyReplicas: %[6]d, availableReplicas: %[6]d}},
  {kind: Pod, metadata: {name: %[3]s, namespace: ns, creationTimestamp: %[4]s, labels: {app: %[1]s}, ownerReferences: [{kind: Deployment, name: %[1]s}]},
   spec: {nodeName: n1, containers: [{name: main, image: "r.test/app:1"}]}, status: {%[5]s}}]`,
		deployment, labels, name, At(0), status, strings.Count(status, "ready: true"))
}

// Waiting is the status of a pod whose container has not started.
func Waiting(reason, message string) string {
	return fmt.Sprintf(`phase: Pending, containerStatuses: [{name: main, state: {waiting: {reason: %s, message: %q}}}]`, reason, message)
}

// Crashing is the status of a pod in CrashLoopBackOff whose container last ended for the given reason.
func Crashing(reason string, exitCode int) string {
	return fmt.Sprintf(`phase: Running, containerStatuses: [{name: main, restartCount: 5, state: {waiting: {reason: CrashLoopBackOff}},
  lastState: {terminated: {exitCode: %d, reason: %s, startedAt: %s, finishedAt: %s}}}]`, exitCode, reason, At(500), At(501))
}

// Restarted is the status of a Ready pod whose container last failed at the given second.
func Restarted(times, second int) string {
	return fmt.Sprintf(`phase: Running, conditions: [%s], containerStatuses: [{name: main, ready: true, restartCount: %d, state: {running: {startedAt: %s}},
  lastState: {terminated: {exitCode: 1, reason: Error, startedAt: %s, finishedAt: %s}}}]`,
		Condition("Ready", "True", "", "", second+1), times, At(second+1), At(second-5), At(second))
}

// Statuses of a pod whose container has run since second 10.
var (
	Ready = fmt.Sprintf(`phase: Running, conditions: [%s], containerStatuses: [{name: main, ready: true, state: {running: {startedAt: %s}}}]`,
		Condition("Ready", "True", "", "", 10), At(10))
	Unready = fmt.Sprintf(`phase: Running, containerStatuses: [{name: main, state: {running: {startedAt: %s}}}]`, At(10))
)

// Event adds an event about "Kind/name" that was seen from the first second to the last.
func Event(eventType, about, reason, message string, first, last int) Part {
	kind, name, _ := strings.Cut(about, "/")
	return func(e *bundle.Evidence) error {
		return Object(`{kind: Event, metadata: {name: e%d, namespace: ns}, involvedObject: {kind: %s, namespace: ns, name: %s},
  type: %s, reason: %s, message: %q, firstTimestamp: %s, lastTimestamp: %s}`,
			len(e.Events), kind, name, eventType, reason, message, At(first), At(last))(e)
	}
}

// Warning adds a Warning event about "Kind/name" that repeated from second 30 until just before the capture.
func Warning(about, reason, message string) Part {
	return Event("Warning", about, reason, message, 30, 590)
}

// PreviousLog adds the log of the last ended instance of a pod's container.
func PreviousLog(pod, text string) Part {
	return Edit(func(e *bundle.Evidence) {
		e.Logs = append(e.Logs, &bundle.Log{Namespace: "ns", Pod: pod, Container: "main", Previous: true, Text: text})
	})
}

// TestExited sets the exit status of the test command.
func TestExited(status int) Part { return Edit(func(e *bundle.Evidence) { e.TestStatus = &status }) }
