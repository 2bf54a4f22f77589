package cause

import (
	"path"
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
	claim, isOfAClaim := f.Lacks.(wantProvisioner)
	switch {
	case f.Is(resourceNotReady) && len(f.Trail) > 0:
		said = f.Trail[len(f.Trail)-1].Text
	case f.Cause.OfImage && f.Shared == "":
		return f.commonToImages()
	case isOfAClaim && claim.claim.Claim() != nil:
		return commonToClaims(claim.claim.Claim().Spec.StorageClassName)
	case f.Lacks != nil:
		return f.Lacks.String(), f.Lacks.String()
	case f.Shared != "":
		return f.Shared, "the same " + strings.TrimPrefix(f.Shared, "the ")
	case isLogged && len(hosts) > 0 && !isOwnHost(hosts[0]):
		return f.Culprit.Namespace + "/" + hosts[0], hosts[0]
	case !isLogged && f.Cause.Stage != Starting:
		return "", ""
	}
	if essence := message.Essence(said); len(strings.Fields(essence)) >= fewestTellingWords {
		return essence, "the same error"
	}
	return "", ""
}

// commonToImages names the registry that refuses the pulls or fails them for no known reason. Images that do not exist
// have one fault only if they share their tag too, as those of a version that was never published do.
func (f *Finding) commonToImages() (key, title string) {
	image := f.Culprit.Image
	registry := message.Registry(image)
	_, tag, _ := strings.Cut(path.Base(image), ":")
	isOnDockerHub := registry == "docker.io" // which denies access to a misspelt name too
	switch {
	case image == "" || f.OfNode:
	case f.Is(imageNotFound) && tag != "" && tag != "latest":
		return registry + ":" + tag, "tag " + tag + " of registry " + registry
	case (f.Is(imageUnauthorized) || f.Is(imagePullFailed)) && !isOnDockerHub:
		return registry, "registry " + registry
	}
	return image, "the same image"
}

// commonToClaims names the storage class that provides no volumes.
func commonToClaims(class *string) (key, title string) {
	title = "claims with no storage class"
	if class != nil && *class != "" {
		title = "storage class " + *class
	}
	return title, title
}

func isOwnHost(host string) bool {
	return slices.Contains([]string{"localhost", "127.0.0.1", "0.0.0.0", "::1"}, host)
}

// MayBeASymptom reports whether a finding is of a kind that often follows from another fault: a client that cannot
// reach its server, a server that runs but is not ready, a Job that gave up waiting, or a resource that sums up its parts.
func (f *Finding) MayBeASymptom() bool {
	if f.Is(resourceNotReady) {
		return true
	}
	if len(f.Evidence) == 0 || f.Cause.Stage != Running || f.Is(serviceUnavailable) {
		return false
	}
	said, isLogged := strings.CutPrefix(f.Evidence[0].Text, "log: ")
	if !isLogged {
		return f.Is(probeFailing) && strings.HasPrefix(said, "Readiness probe")
	}
	_, failsToConnect := message.FailedConnection(said)
	return failsToConnect || f.Is(jobFailed) && saysItGaveUp.MatchString(said)
}
