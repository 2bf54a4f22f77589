// Package message knows what the messages of Flux, Helm, the API server and the kubelet mean.
// Every shape is tried regardless of version, since the wording follows the controller and not the API.
package message

import (
	"strings"
	"time"

	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/kube/wording"
)

// Object is an object named in a message. Any field but Name may be empty.
type Object struct{ Kind, Namespace, Name string }

func objectAt(kind, path string) Object {
	if namespace, name, ok := strings.Cut(path, "/"); ok {
		return Object{kind, namespace, name}
	}
	return Object{Kind: kind, Name: path}
}

// Head returns an event's own message, without the aggregation prefix or Helm's log tail.
// The tail is where the misleading {"error":{}} lives; the real error is always in the head.
func Head(text string) string {
	text = strings.TrimPrefix(text, "(combined from similar events): ")
	text = strings.TrimPrefix(text, "reconciliation failed: ")
	head, _, _ := strings.Cut(text, "Last Helm logs:")
	return strings.TrimSpace(head)
}

var (
	unreadyDependency = lazy.Regexp(`dependency '([^'\s]+)' (is not ready|revision is not up to date|not found)`)
	unreadDependency  = lazy.Regexp(`unable to get '([^'\s]+)' dependency`)
	unreadySource     = lazy.Regexp(`(HelmChart|OCIRepository|GitRepository|HelmRepository|Bucket|ExternalArtifact) '([^'\s]+)' is not ready`)
	runningAction     = lazy.Regexp(`Running (?:'([a-z -]+)' action|health checks.*) with (?:a )?timeout of ([0-9hms.]+)`)
)

// Dependency returns the dependency that a message blames, and whether it was not found.
func Dependency(text string) (dependency Object, missing, ok bool) {
	if !strings.Contains(text, "dependency") {
		return Object{}, false, false
	}
	if m := unreadyDependency.FindStringSubmatch(text); m != nil {
		return objectAt("", m[1]), m[2] == "not found", true
	}
	if m := unreadDependency.FindStringSubmatch(text); m != nil {
		return objectAt("", m[1]), strings.Contains(text, "not found"), true
	}
	return Object{}, false, false
}

// Source returns the source that a release says is not ready.
func Source(text string) (Object, bool) {
	m := unreadySource.FindStringSubmatch(text)
	if m == nil {
		return Object{}, false
	}
	return objectAt(m[1], m[2]), true
}

// RunningAction returns the action that a Progressing condition announces, and its timeout.
func RunningAction(text string) (action string, timeout time.Duration, ok bool) {
	m := runningAction.FindStringSubmatch(text)
	if m == nil {
		return "", 0, false
	}
	timeout, _ = time.ParseDuration(m[2])
	if m[1] == "" {
		return "health check", timeout, true
	}
	return m[1], timeout, true
}

// inTable lets a row of the table of wordings stand among the patterns of reasons.
type inTable struct{ *wording.Wording }

func (t inTable) MatchString(text string) bool { return t.In(text) }

var reasons = []struct {
	reason  string
	pattern interface{ MatchString(string) bool }
}{
	{"InstallFailed", lazy.Regexp(`Helm install failed|^install retries exhausted|^Failed to install after|INSTALLATION FAILED|^Release "[^"]+" failed`)},
	{"UpgradeFailed", lazy.Regexp(`Helm upgrade failed|^upgrade retries exhausted|^Failed to upgrade after|UPGRADE FAILED|^Upgrade "[^"]+" failed`)},
	{"TestFailed", lazy.Regexp(`Helm test failed`)},
	{"RollbackFailed", lazy.Regexp(`^Helm rollback.* failed|^Rollback "[^"]+" failed`)},
	{"RollbackSucceeded", lazy.Regexp(`^Helm rollback.* succeeded`)},
	{"UninstallFailed", lazy.Regexp(`^Helm uninstall.* failed|^(Error: )?uninstallation completed with \d+ error`)},
	{"UninstallSucceeded", lazy.Regexp(`^Helm uninstall.* succeeded`)},
	{"InstallSucceeded", lazy.Regexp(`^Helm install succeeded`)},
	{"UpgradeSucceeded", lazy.Regexp(`^Helm upgrade succeeded`)},
	{"TestSucceeded", lazy.Regexp(`^Helm test succeeded`)},
	{"ReconciliationSucceeded", lazy.Regexp(`^Release reconciliation succeeded|^Applied revision|^Reconciliation finished`)},
	{"DependencyNotReady", lazy.Regexp(`(?i)dependency '\S+' (is not ready|not found|revision is not)|unable to get '\S+' dependency|dependencies do not meet`)},
	{"AccessDenied", lazy.Regexp(`can't access '[^']+', |can't be accessed due to`)},
	{"InvalidCELExpression", lazy.Regexp(`^Reconciliation failed terminally due to configuration error`)},
	{"FeatureGateDisabled", inTable{wording.GateDisabled}},
	{"ValuesError", lazy.Regexp(`chart values reference|^could not find (Secret|ConfigMap) '|^missing key '`)},
	{"SourceNotReady", unreadySource},
	{"ArtifactFailed", lazy.Regexp(`(?i)^(could not (get (Source|HelmChart) object|load chart)|source (is )?not ready|source artifact not found|failed to download (artifact|archive)|chart reconciliation failed)|Repository(\.source\.toolkit\.fluxcd\.io)? "[^"]+" not found`)},
	{"HealthCheckFailed", lazy.Regexp(`(?i)^health check failed`)},
	{"BuildFailed", lazy.Regexp(`kustomize (build|create) failed|kustomization path not found|post build failed|^decryption failed for|^error decrypting (env )?sources`)},
	{"StateError", lazy.Regexp(`^Could not determine release state`)},
	{"Progressing", lazy.Regexp(`(?i)^(reconciliation in progress|running '|running health|fulfilling prerequisites|fetching manifests|building manifests|detecting drift|helm \w+ has started|waiting to be reconciled|new reconciliation triggered by|health checks canceled)|is awaiting tests`)},
}

// Reason returns the condition reason that goes with a message, or "" if it cannot tell.
// Tables show no reason, and old controllers gave their events only "info" and "error".
func Reason(text string) string {
	text = Head(text)
	for _, candidate := range reasons {
		if candidate.pattern.MatchString(text) {
			return candidate.reason
		}
	}
	return ""
}
