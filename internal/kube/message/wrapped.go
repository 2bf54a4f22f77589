package message

import (
	"cmp"
	"slices"
	"strings"

	"github.com/inquest/inquest/internal/base/lazy"
)

// This file finds Helm's errors in the output of programs that run Helm or use it as a library.

const helmWordings = `failed (?:pre|post)-(?:install|upgrade)|(?:pre|post)-(?:install|upgrade) hooks failed|release \S+ failed[:,]|rendered manifests contain|` +
	`[Uu]nable to continue with (?:install|update)|unable to build kubernetes objects|cannot re-?use a name|(?:execution|parse) error at \(|YAML parse error on|` +
	`values don't meet|chart requires kubeVersion|template: \S+/templates/|create: failed to create: |[Kk]ubernetes cluster unreachable|` +
	`another operation \(install/upgrade/rollback\)|\\?"\S+" has no deployed releases|resource not ready, name: |failed to install CRD |` +
	`Helm [Rr]elease \\?"?[-a-z0-9./]+\\?"?(?: was created, but|: )|failed to (?:install|upgrade) (?:release|chart)\b.*: `

var (
	helmFailed = lazy.Regexp(`(?:INSTALLATION|UPGRADE) FAILED: .+`)
	// helmsOwn matches the errors that only Helm words this way. They must start the line or follow a label such as "Error:".
	// In the middle of a sentence, they are only someone's mention of an error.
	helmsOwn = lazy.Regexp(`(?:^|(?i:error|err|failed|failure|fatal)\b.*?[:=\]] ?"?|^\* )((?:` + helmWordings + `).*)`)
	// afterHelm matches errors that count as Helm's only if a helm command comes before them.
	afterHelm = lazy.Regexp(`^Error: (timed out waiting|context deadline|unable to build|template: |parse error|Internal error|admission webhook|` +
		`failed to (create|download)|create: |\d+ errors? occurred|.* is (invalid|forbidden): |.*no matches for kind|cannot patch)`)

	helmHints = []string{"ailed", "rendered", "nable to", "cannot re", "error", "values don", "kubeVersion", "template: ", "unreachable", "another op", "no deployed", "not ready,", "Helm "}

	releaseInError = lazy.Regexp(`(?:Release|Upgrade|Rollback) "([^"]+)" failed|release ([-a-z0-9.]+) failed(?:, and has been|: )|"([-a-z0-9.]+)" has no deployed releases|` +
		`Secret "sh\.helm\.release\.v1\.([-a-z0-9.]+)\.v\d+"|key "meta\.helm\.sh/release-name"(?:: must be set to| must equal) "([-a-z0-9.]+)"|` +
		`Helm [Rr]elease "?([-a-z0-9./]+)"?(?: was created|: )`)
	announcedRelease = lazy.Regexp(`^Release "([^"]+)" does not exist|\[debug\] (?:preparing upgrade for|getting history for release) (\S+)|` +
		`failed processing release ([-a-z0-9.]+):|Upgrading release=([-a-z0-9.]+),|^Helm release (\S+) not installed\. Installing`)
)

func containsAny(text string, words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}

// HelmError returns the error of Helm's in a line, whatever stands before it.
func HelmError(line string) (string, bool) {
	if strings.Contains(line, " FAILED: ") {
		if err := helmFailed.FindString(line); err != "" {
			return closed(err), true
		}
	}
	if !containsAny(line, helmHints) {
		return "", false
	}
	if m := helmsOwn.FindStringSubmatch(strings.TrimLeft(line, "`")); m != nil {
		return AsHelmError(closed(m[1])), true
	}
	return "", false
}

// MayBeHelmError reports whether a line is a generic error that Helm prints, but that another program could print too.
func MayBeHelmError(line string) bool { return afterHelm.MatchString(line) }

// AsHelmError rewrites an error as the helm command prints it, adding "INSTALLATION FAILED: " if no action is named.
// Helm names no action before 3.7, when upgrade --install installs, or when it is used as a library.
func AsHelmError(err string) string {
	return cmp.Or(helmFailed.FindString(err), "INSTALLATION FAILED: "+strings.TrimPrefix(err, "Error: "))
}

// closed removes the closing quote, and what follows it, from an error that was quoted in another message.
func closed(err string) string {
	err = strings.TrimRight(err, "`* ")
	if bare := strings.TrimRight(err, ",}"); strings.Count(bare, `"`)%2 == 1 && strings.HasSuffix(bare, `"`) {
		return strings.TrimSpace(strings.TrimSuffix(bare, `"`))
	}
	return err
}

// ReleaseNamedIn returns the release that one of Helm's errors is about. It has no name if the error gives none.
func ReleaseNamedIn(err string) Object {
	if m := releaseInError.FindStringSubmatch(err); m != nil {
		return objectAt("", cmp.Or(m[1:]...))
	}
	return Object{}
}

// AnnouncedRelease returns the release that Helm, helmfile or Skaffold says it is working on, or "".
func AnnouncedRelease(line string) string {
	if !strings.Contains(line, "elease") && !strings.Contains(line, "[debug] ") {
		return ""
	}
	if m := announcedRelease.FindStringSubmatch(line); m != nil {
		return cmp.Or(m[1:]...)
	}
	return ""
}
