package message

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/inquest/inquest/internal/base/lazy"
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
	PullDiskFull
)

// The order matters: a platform error ends in "not found", and a token fetch can fail on the network.
// Status text is matched and never bare digits, because tags and digests contain 404 and 429.
// Phrases are kept out of the patterns, as Go's regexp is slow at a long alternation.
var pullErrors = []struct {
	class    PullError
	phrases  string
	patterns []*lazy.Pattern
}{
	{PullDiskFull, "no space left on device|disk quota exceeded|not enough space on the disk", nil},
	{PullInvalidName, "invalid reference format|couldn't parse image|invalidimagename|must be lowercase|short name mode is enforcing|invalid checksum digest",
		patterns(`short-name .* did not resolve`)},
	{PullPlatform, "no match for platform|no image found in manifest list for architecture|no image found in image index for architecture|" +
		"no matching manifest for|cannot be used on this platform", nil},
	{PullRateLimited, "too many requests|toomanyrequests|pull rate limit|pull qps exceeded", nil},
	{PullUnreachable, "no such host|server misbehaving|x509: |http response to https client|i/o timeout|tls handshake timeout|connection refused|" +
		"connection reset|no route to host|network is unreachable|connection timed out|temporary failure in name resolution|client.timeout|" +
		"request canceled while waiting|registryunavailable|: tls: ",
		patterns(`50[0234] (internal server error|bad gateway|service unavailable|gateway time-?out)`)},
	{PullUnauthorized, "pull access denied|access to the resource is denied|authorization failed|401 unauthorized|403 forbidden|no basic auth credentials|" +
		"invalid username/password|authentication required|insufficient_scope",
		patterns(`\b(unauthorized|denied): `, `: (unauthorized|denied)$`, `requesting bearer token.* 40[13]\b`)},
	{PullUnexplained, "from content store|parent snapshot", nil}, // what is not found is on the node
	{PullNotFound, ": not found|manifest unknown|blob unknown|unknown blob|name unknown|code = notfound|404 not found|not present with pull policy of never",
		patterns(`manifest for \S+ not found`, `content at \S+ not found`, `repository \S+ not found`)},
	{PullUnreachable, "failed to do request|pinging container registry|pinging docker registry|dial tcp", nil},
}

func patterns(expressions ...string) (compiled []*lazy.Pattern) {
	for _, expression := range expressions {
		compiled = append(compiled, lazy.Regexp(expression))
	}
	return compiled
}

var (
	// quotedImage matches both "Image" and "image" by leaving out the first letter. A literal start makes the search much faster.
	quotedImage = lazy.Regexp(`mage(?: tag| name| reference)? \\?"([^"\\]+)\\?"`)
	pullTime    = lazy.Regexp(`" in ([0-9.hmsµun]+)(?: \(([0-9.hmsµun]+) including waiting\))?`)
	pullWrapper = lazy.Regexp(`^(?:Back-off pulling image "[^"]*": |ErrImagePull: |Failed to (?:pull|inspect) image "[^"]*": |Failed to apply default image tag "[^"]*": |rpc error: code = \w+ desc = |failed to pull and unpack image "[^"]*": |failed to resolve (?:reference "[^"]*"|image): )+`)
	byContainer = lazy.Regexp(`^(?:Created container:?|Started container|Back-off restarting failed container|Init container|Container) ([-a-z0-9]+)(?:$| in pod| failed \w+ probe)`)
)

// ClassifyPull says why a pull failed, in the wording of containerd, CRI-O or Docker.
func ClassifyPull(text string) PullError {
	text = strings.ToLower(text)
	// CRI-O puts its mirrors' errors before the registry's own, which is the one that counts.
	if _, own, ok := strings.Cut(text, "]): "); ok && strings.Contains(text, "(mirrors also failed: ") {
		text = own
	}
	for _, candidate := range pullErrors {
		for phrase := range strings.SplitSeq(candidate.phrases, "|") {
			if strings.Contains(text, phrase) {
				return candidate.class
			}
		}
		if slices.ContainsFunc(candidate.patterns, func(pattern *lazy.Pattern) bool { return pattern.MatchString(text) }) {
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
	if _, name, _ := strings.Cut(strings.TrimSuffix(eventFieldPath, "}"), "{"); name != "" {
		return name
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
