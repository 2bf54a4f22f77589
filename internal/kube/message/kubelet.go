package message

import (
	"cmp"
	"strings"
	"time"

	"github.com/inquest/inquest/internal/base/lazy"
)

var (
	// quotedImage matches both "Image" and "image" by leaving out the first letter. A literal start makes the search much faster.
	quotedImage = lazy.Regexp(`mage(?: tag| name| reference)? \\?"([^"\\]+)\\?"`)
	pullTime    = lazy.Regexp(`" in ([0-9.hmsµun]+)(?: \(([0-9.hmsµun]+) including waiting\))?`)
	pullWrapper = lazy.Regexp(`^(?:Back-off pulling image "[^"]*": |ErrImagePull: |Failed to (?:pull|inspect) image "[^"]*": |Failed to apply default image tag "[^"]*": |rpc error: code = \w+ desc = |failed to pull and unpack image "[^"]*": |failed to resolve (?:reference "[^"]*"|image): )+`)
	byContainer = lazy.Regexp(`^(?:Created container:?|Started container|Back-off restarting failed container|Init container|Container) ([-a-z0-9]+)(?:$| in pod| failed \w+ probe)`)
)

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
