package message

import (
	"cmp"
	"regexp"
	"strings"
	"time"
)

// PullError is why an image could not be pulled.
type PullError int

// The kinds of pull error. PullUnexplained is a failure whose reason the message does not show.
const (
	PullUnexplained PullError = iota
	PullInvalidName
	PullPlatform
	PullRateLimited
	PullUnreachable
	PullUnauthorized
	PullNotFound
)

// The order matters: a platform error ends in "not found", and a token fetch can fail on the network.
// Status text is matched and never bare digits, because tags and digests contain 404 and 429.
var pullErrors = []struct {
	class   PullError
	pattern *regexp.Regexp
}{
	{PullInvalidName, regexp.MustCompile(`(?i)invalid reference format|couldn't parse image|InvalidImageName|must be lowercase|short name mode is enforcing|short-name .* did not resolve|invalid checksum digest`)},
	{PullPlatform, regexp.MustCompile(`(?i)no match for platform|no image found in (manifest list|image index) for architecture|no matching manifest for|cannot be used on this platform`)},
	{PullRateLimited, regexp.MustCompile(`(?i)too many requests|toomanyrequests|pull rate limit|pull QPS exceeded`)},
	{PullUnreachable, regexp.MustCompile(`(?i)no such host|server misbehaving|x509: |HTTP response to HTTPS client|i/o timeout|TLS handshake timeout|connection refused|connection reset|no route to host|network is unreachable|connection timed out|temporary failure in name resolution|Client\.Timeout|request canceled while waiting|RegistryUnavailable|50[0234] (Internal Server Error|Bad Gateway|Service Unavailable|Gateway Time-?out)|tls: `)},
	{PullUnauthorized, regexp.MustCompile(`(?i)pull access denied|access to the resource is denied|authorization failed|401 Unauthorized|403 Forbidden|no basic auth credentials|invalid username/password|authentication required|\bunauthorized: |\bdenied: |: (unauthorized|denied)$|insufficient_scope|Requesting bearer token.* 40[13]\b`)},
	{PullNotFound, regexp.MustCompile(`(?i): not found|manifest unknown|manifest for \S+ not found|blob unknown|unknown blob|name unknown|content at \S+ not found|code = NotFound|404 Not Found|not present with pull policy of Never|repository \S+ not found`)},
	{PullUnreachable, regexp.MustCompile(`(?i)failed to do request|pinging (container|docker) registry|dial tcp`)},
}

var (
	quotedImage = regexp.MustCompile(`[Ii]mage(?: tag| name| reference)? \\?"([^"\\]+)\\?"`)
	pullTime    = regexp.MustCompile(`" in ([0-9.hmsµun]+)(?: \(([0-9.hmsµun]+) including waiting\))?`)
	pullWrapper = regexp.MustCompile(`^(?:Back-off pulling image "[^"]*": |ErrImagePull: |Failed to (?:pull|inspect) image "[^"]*": |Failed to apply default image tag "[^"]*": |rpc error: code = \w+ desc = |failed to pull and unpack image "[^"]*": |failed to resolve (?:reference "[^"]*"|image): )+`)
	fieldPath   = regexp.MustCompile(`\{([^}]+)\}`)
	byContainer = regexp.MustCompile(`^(?:Created container:?|Started container|Back-off restarting failed container|Init container|Container) ([-a-z0-9]+)(?:$| in pod| failed \w+ probe)`)
)

// ClassifyPull says why a pull failed, in the wording of containerd, CRI-O or Docker.
func ClassifyPull(text string) PullError {
	for _, candidate := range pullErrors {
		if candidate.pattern.MatchString(text) {
			return candidate.class
		}
	}
	return PullUnexplained
}

// PullDetail strips the layers that the kubelet and the runtime wrap around a pull error.
func PullDetail(text string) string {
	return cmp.Or(pullWrapper.ReplaceAllString(text, ""), text)
}

// IsPullFailure reports whether a container's waiting reason is a failed pull.
func IsPullFailure(reason string) bool {
	switch reason {
	case "ErrImagePull", "ImagePullBackOff", "InvalidImageName", "ErrImageNeverPull", "ImageInspectError",
		"RegistryUnavailable", "SignatureValidationFailed":
		return true
	}
	return false
}

// Image returns the image that a kubelet message quotes.
func Image(text string) string {
	if m := quotedImage.FindStringSubmatch(text); m != nil {
		return m[1]
	}
	return ""
}

// PullDuration returns how long a finished pull took, with its time in the node's queue.
func PullDuration(text string) (time.Duration, bool) {
	m := pullTime.FindStringSubmatch(text)
	if m == nil {
		return 0, false
	}
	duration, err := time.ParseDuration(cmp.Or(m[2], m[1]))
	return duration, err == nil
}

// Container returns the container that a pod's event is about, or "".
func Container(eventFieldPath, text string) string {
	if m := fieldPath.FindStringSubmatch(eventFieldPath); m != nil {
		return m[1]
	}
	if m := byContainer.FindStringSubmatch(text); m != nil {
		return m[1]
	}
	return ""
}

// Scheduling returns the scheduler's reasons without its report on preemption, which only repeats them.
func Scheduling(text string) string {
	text, _, _ = strings.Cut(text, "preemption:")
	text, _, _ = strings.Cut(text, "no new claims to deallocate")
	return strings.TrimRight(text, " .,")
}

// Registry returns the host that an image is pulled from.
func Registry(image string) string {
	host, _, hasPath := strings.Cut(image, "/")
	if hasPath && (strings.ContainsAny(host, ".:") || host == "localhost") {
		return host
	}
	return "docker.io"
}
