package message

import (
	"slices"
	"strings"
	"time"

	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/kube/wording"
)

var (
	// failurePrefix matches what Helm and Flux put before the error itself, such as "INSTALLATION FAILED: ".
	failurePrefix = lazy.Regexp(`^(?:Error: )?(?:Helm \w+ failed(?:\s+for\s+release\s+\S+\s+with\s+chart\s+\S+)?: |(?:Release|Upgrade|Rollback) "[^"]+" failed: |(?:INSTALLATION|UPGRADE) FAILED: |[Hh]ealth check failed after \S+[:,] |` +
		`release \S+ failed, and has been (?:uninstalled|rolled back) due to [-a-z]+ being set: )`)
	// failedRemedy matches Helm's report of a failure whose rollback or uninstall failed too.
	failedRemedy = lazy.Regexp(`original (?:install|upgrade) error: `)
	namedRelease = lazy.Regexp(`Helm \w+ (?:failed|succeeded)\s+for\s+release\s+([a-z0-9][-a-z0-9.]*/[-a-z0-9.]*?)(?:\.v\d+)?\s+with\s+chart`)
	deadline     = inTable{wording.TimedOut}
	// remoteCall matches a failed call to a webhook or an API server.
	remoteCall = lazy.Regexp(`failed calling webhook|(?:Get|Post|Put|Patch|Delete) \\?"https?://|cluster unreachable`)
	// causeless matches the messages that report a failure without its cause, such as "retries exhausted".
	causeless   = lazy.Regexp(`retries exhausted|^Failed to \w+ after \d+ attempt|^Helm (?:rollback|uninstall).* succeeded|failed early due to stalled resources|^$`)
	hookFailure = lazy.Regexp(`failed ((?:pre|post)-(?:install|upgrade|rollback|delete))|((?:pre|post)-(?:install|upgrade|rollback|delete)) hooks? failed|Hook ((?:pre|post)-\w+) `)

	// Flux, Helm 4 and Helm 3 each have their own words for an object that is not ready.
	fluxUnready  = lazy.Regexp(`([A-Z][A-Za-z0-9]+)//?([-a-z0-9.:]+(?:/[-a-z0-9.:]+)?) (?:status: '(\w+)'|not ready\.)`)
	helm4Unready = lazy.Regexp(`resource not ready, name: ([^,\s]+), kind: (\w+)`)
	helm4Waited  = lazy.Regexp(`resource (?:\S+ )?(?:not ready|still exists)[.,] (?:status|name): `)
	helm4Status  = lazy.Regexp(`not ready\. status: \w+, message: (.+)`)
	// lingering matches an object that still exists after its deletion.
	lingering    = lazy.Regexp(`([A-Z][A-Za-z0-9]+)//?([-a-z0-9.:/]+) (?:still exists\.|termination timeout)|resource still exists, name: ([^,\s]+), kind: (\w+)`)
	failedJob    = lazy.Regexp(`\bjob is failed: ([-a-z0-9]+/[-a-z0-9.]*[a-z0-9])`)
	helm3Unready = lazy.Regexp(`(Deployment|DaemonSet|StatefulSet|Pod|PersistentVolumeClaim|Job|Service) (?:is not (?:ready|bound|completed)|is failed|does not have load balancer ingress IP address): ([-a-z0-9]+/[-a-z0-9.]*[a-z0-9])`)
	watchedHook  = lazy.Regexp(`Watching for changes to (Job|Pod) ([-a-z0-9.]+)`)
	failedHook   = lazy.Regexp(`\b(job|pod) ([-a-z0-9.]+) failed`)
)

// Error returns the error inside a failure message, without the release and chart around it.
func Error(text string) string {
	text = Head(text)
	for {
		prefix := failurePrefix.FindString(text)
		if prefix == "" {
			return text
		}
		text = text[len(prefix):]
	}
}

// SameError reports whether two failure messages hold one error, of which either may be cut short or rewrapped.
func SameError(a, b string) bool {
	bare := func(text string) string {
		return strings.TrimRight(strings.Join(strings.Fields(Error(text)), " "), ".…")
	}
	a, b = bare(a), bare(b)
	if a == "" || b == "" {
		return false
	}
	return strings.Contains(a, b) || strings.Contains(b, a)
}

// Release returns the Helm release that an action's message is about.
func Release(text string) (Object, bool) {
	m := namedRelease.FindStringSubmatch(text)
	if m == nil {
		return Object{}, false
	}
	return objectAt("", m[1]), true
}

// IsTimeout reports whether an error only says that a wait ran out. The client rate limiter's
// complaint is one of these: it is whatever call happened to be in flight at the deadline.
// A webhook or API server that timed out is not.
func IsTimeout(err string) bool {
	return wording.TimedOut.In(err) && !remoteCall.MatchString(err)
}

// IsWait reports whether an error only says that a wait of Helm's failed, as for a timeout or a failed hook.
// The cause must then be found among the release's objects.
func IsWait(err string) bool {
	_, isHook := Hook(err)
	endedEarly := (isHook || failedHook.MatchString(err)) && !remoteCall.MatchString(err)
	ranOut := IsTimeout(err) || helm4Waited.MatchString(err)
	return ranOut || endedEarly || causeless.MatchString(err)
}

// Lingering returns the objects whose deletion an action timed out on.
// It leaves out those that Helm could not remove while it cleaned up after another failure.
func Lingering(err string) (objects []Object) {
	if failedRemedy.MatchString(err) {
		return nil
	}
	for _, m := range lingering.FindAllStringSubmatch(err, -1) {
		objects = append(objects, objectAt(m[1]+m[4], m[2]+m[3]))
	}
	return objects
}

// AwaitedStatus returns what Helm 4 quotes from the first object that it was waiting for, or "".
func AwaitedStatus(err string) string {
	if m := helm4Status.FindStringSubmatch(err); m != nil {
		return m[1]
	}
	return ""
}

// SaysNothing reports whether a message only announces that retries ended or a remediation ran.
func SaysNothing(text string) bool {
	return causeless.MatchString(text) && !strings.Contains(text, "stalled resources")
}

// Hook returns the hook event, such as "pre-install", during which an action failed.
func Hook(err string) (string, bool) {
	m := hookFailure.FindStringSubmatch(err)
	if m == nil {
		return "", false
	}
	return m[1] + m[2] + m[3], true
}

// WaitingFor returns the objects that a failure message says were unready, sorted.
func WaitingFor(text string) []Object {
	head := Head(text)
	if m := failedJob.FindStringSubmatch(head); m != nil {
		return []Object{objectAt("Job", m[1])}
	}
	objects := Lingering(head)
	for _, m := range fluxUnready.FindAllStringSubmatch(head, -1) {
		if m[3] != "Current" {
			objects = append(objects, objectAt(m[1], m[2]))
		}
	}
	for _, m := range helm4Unready.FindAllStringSubmatch(head, -1) {
		objects = append(objects, Object{Kind: m[2], Name: m[1]})
	}
	for _, m := range failedHook.FindAllStringSubmatch(head, -1) {
		objects = append(objects, Object{Kind: strings.ToUpper(m[1][:1]) + m[1][1:], Name: m[2]})
	}
	if _, inHook := Hook(head); len(objects) == 0 && (inHook || strings.Contains(head, "Helm test failed")) {
		if lines := watchedHook.FindAllStringSubmatch(text, -1); len(lines) > 0 {
			objects = append(objects, objectAt(lines[len(lines)-1][1], lines[len(lines)-1][2]))
		}
	}
	// Helm 3 names objects only in its log tail, where earlier lines may have become ready since.
	if lines := helm3Unready.FindAllStringSubmatch(text, -1); len(objects) == 0 && len(lines) > 0 {
		last := lines[len(lines)-1]
		objects = append(objects, objectAt(last[1], last[2]))
	}
	slices.SortFunc(objects, func(a, b Object) int {
		return strings.Compare(a.Kind+"/"+a.Namespace+"/"+a.Name, b.Kind+"/"+b.Namespace+"/"+b.Name)
	})
	return slices.Compact(objects)
}

// ListsAllUnready reports whether a failure names every unready object. Helm 3 stops at the first.
func ListsAllUnready(text string) bool {
	head := Head(text)
	return fluxUnready.MatchString(head) || helm4Unready.MatchString(head) || failedHook.MatchString(head)
}

// FirstLogTime returns the time of the oldest line in a failure event's log tail, or zero.
func FirstLogTime(text string) time.Time {
	_, tail, _ := strings.Cut(text, "Last Helm logs:")
	stamp, _, _ := strings.Cut(strings.TrimSpace(tail), ": ")
	at, _ := time.Parse(time.RFC3339Nano, stamp)
	return at
}

var boilerplate = lazy.Regexp(`failed to create resource: |server-side apply failed for object \S+ \S+, Kind=\w+: |Internal error occurred: |failed to call webhook: (Post "[^"]*": )?|\d+ errors? occurred:\s+\* |[Uu]nable to continue with (install|update): |rendered manifests contain a resource that already exists\. |unable to build kubernetes objects from release manifest: |Could not determine release state: (failed to retrieve last release from storage: query: failed to query with labels: )?|: invalid ownership metadata;.* missing key "meta.helm.sh/release-name".*`)

// Condense removes the wrapping that every error of its kind has, such as "Internal error occurred: ".
func Condense(err string) string { return boilerplate.ReplaceAllString(err, "") }

var kubectlPrefix = lazy.Regexp(`^\W*(?:Error from server(?: \(\w+\))?|error): (?:error when \w+ "[^"]*": )?`)

// WithoutKubectlPrefix removes what kubectl prints before the API server's error, such as
// `Error from server (Forbidden): error when creating "app.yaml": `.
func WithoutKubectlPrefix(err string) string { return kubectlPrefix.ReplaceAllString(err, "") }
