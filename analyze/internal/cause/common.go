package cause

import (
	"slices"
	"strings"

	"github.com/inquest/inquest/internal/kube/message"
)

// This file finds what the failures of several workloads have in common.

// fewestTellingWords is how many words an error needs in order to identify a fault. "ImagePullBackOff" is too short.
const fewestTellingWords = 5

// Common returns what a finding has in common with those of other workloads that fail on the same thing: a server, a
// missing object or an error. The key tells such things apart, and title names the thing. Both are empty if nothing is known.
func (f *Finding) Common() (key, title string) {
	if len(f.Evidence) == 0 || !f.NamesFault() {
		return "", ""
	}
	said, isLogged := strings.CutPrefix(f.Evidence[0].Text, "log: ")
	hosts := message.HostsIn(said)
	switch {
	case f.Is(resourceNotReady) && len(f.Trail) > 0:
		said = f.Trail[len(f.Trail)-1].Text
	case f.Lacks != nil:
		return f.Lacks.String(), f.Lacks.String()
	case f.Shared != "":
		return f.Shared, "the same " + strings.TrimPrefix(f.Shared, "the ")
	case isLogged && len(hosts) > 0 && !isOwnHost(hosts[0]):
		return f.Culprit.Namespace + "/" + hosts[0], hosts[0]
	case !isLogged && f.Cause.Stage != Starting, f.Cause.OfImage:
		return "", ""
	}
	if essence := message.Essence(said); len(strings.Fields(essence)) >= fewestTellingWords {
		return essence, "the same error"
	}
	return "", ""
}

func isOwnHost(host string) bool {
	return slices.Contains([]string{"localhost", "127.0.0.1", "0.0.0.0", "::1"}, host)
}

// MayBeASymptom reports whether a finding is of a kind that often follows from another fault: a client that cannot
// reach its server, or a resource that sums up its parts.
func (f *Finding) MayBeASymptom() bool {
	if f.Is(resourceNotReady) {
		return true
	}
	if len(f.Evidence) == 0 || f.Cause.Stage != Running || f.Is(serviceUnavailable) {
		return false
	}
	_, failsToConnect := message.FailedConnection(f.Evidence[0].Text)
	return failsToConnect && strings.HasPrefix(f.Evidence[0].Text, "log: ")
}
