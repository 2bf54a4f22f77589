package cause

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/internal/kube/message"
	"github.com/inquest/inquest/internal/kube/wording"
	"github.com/inquest/inquest/internal/secret/redact"
)

// This file has the rules for images that cannot be pulled, or that are built for another platform.

// The rules for pull errors differ only in the error's class and their wording, so pullErrorRule builds them all.
var (
	imageNotFound = pullErrorRule("The image %s does not exist in its registry.", Cause{
		Code: "image-not-found", Meaning: "The registry has no such tag or digest.",
		Next: "publish the image before the install, or correct the reference"})
	imageUnauthorized = pullErrorRule("The registry denied access to %s: it is private, or the repository does not exist.", Cause{
		Code: "image-unauthorized", Meaning: "The registry denied the pull. Many answer a missing repository the same way.",
		Next: "check the repository's name, then the pod's imagePullSecrets"})
	imageRateLimited = pullErrorRule("The pull of %s was rate-limited.", Cause{
		Code: "image-rate-limited", Meaning: "The registry, or the kubelet's own pull limit, refused more pulls for now.",
		Next: "pull with credentials or through a mirror, or pre-pull the image"})
	imageUnreachable = pullErrorRule("The node could not reach the registry of %s.", Cause{
		Code: "image-registry-unreachable", Meaning: "DNS, the network, TLS or the registry's server failed.",
		Next: "check the registry, and DNS, routes and TLS trust from the node"})
	// ImagePlatformMismatch is an image for another architecture.
	ImagePlatformMismatch = pullErrorRule("The image %s is not built for the node's platform.", Cause{
		Code: "image-platform-mismatch", Meaning: "The image has no build for the node's architecture, or its binary cannot run there.",
		Next: "publish a multi-architecture index, or schedule the pod on matching nodes"})
	imageInvalidName = pullErrorRule("%s is not a valid image reference.", Cause{
		Code: "image-invalid-name", Meaning: "The reference cannot be parsed.", Final: true,
		Next: "correct the reference in the chart's values; an empty value or a capital letter is the usual slip"})
	imagePullFailed = pullErrorRule("The image %s could not be pulled.", Cause{
		Code: "image-pull-failed", Meaning: "A pull failed on the node's full disk, or the evidence does not show why.",
		Next: "read the pod's \"Failed to pull image\" event"})
)

const freeTheDisk = "free space on the node, or give it a larger disk"

// pullErrorRule builds the rule for one class of pull error. The %s in sentence stands for the image.
func pullErrorRule(sentence string, cause Cause) *Rule {
	cause.Family, cause.Stage, cause.OfImage, cause.Identity = "Image", Starting, true, ByImage
	return &Rule{Cause: cause, find: func(a *Attempt) *Finding {
		if p := a.failedPull(); p != nil && p.Class.Cause == cause.Code {
			return a.explainFailedPull(p, sentence)
		}
		if cause.Code == wording.PullPlatform.Cause {
			return a.findExecFormatError(sentence)
		}
		return nil
	}}
}

// failedPull returns the pull whose errors stalled the attempt, or nil.
func (a *Attempt) failedPull() *cluster.Pull {
	failing := list.Where(a.pulls, func(p *cluster.Pull) bool { return p.Failing != nil })
	if len(failing) == 0 {
		return nil
	}
	if stalling := list.Where(failing, a.stalledByErrors); len(stalling) > 0 {
		explained := slices.IndexFunc(stalling, func(p *cluster.Pull) bool { return p.IsExplained() })
		return stalling[max(explained, 0)]
	}
	busy, lost := a.PullTime()
	if mostlyFailed := 2*lost > busy; a.Failure != nil && mostlyFailed && a.pullsTookHalf() {
		return failing[0]
	}
	return nil
}

// stalledByErrors reports whether a pull was failing when the attempt ended, or is failing now and the attempt is the
// latest.
func (a *Attempt) stalledByErrors(p *cluster.Pull) bool {
	stands, hasEnded := p.Failing.End.IsZero(), a.Failure != nil && !a.Window.End.IsZero()
	coversTheEnd := !p.Failing.Start.After(a.Window.End) && (stands || !p.Failing.End.Before(a.Window.End))
	if hasEnded && coversTheEnd {
		return true
	}
	isUndated := !hasEnded || p.Failing.Start.IsZero()
	presentCounts := a.isLatest && (isUndated || a.Unit.Running != nil)
	return stands && presentCounts
}

// explainFailedPull words the finding for a failed pull. It uses sentence unless the error allows a more exact one.
func (a *Attempt) explainFailedPull(p *cluster.Pull, sentence string) *Finding {
	culprit := a.blameContainer(p.Container)
	culprit.Image = redact.Identifier(cmp.Or(message.Image(p.Error), culprit.Image))
	f := &Finding{Text: fmt.Sprintf(sentence, cmp.Or(culprit.Image, "of "+p.Title())), Culprit: culprit, Evidence: cited(a.citePullError(p))}
	if p.Finished != nil {
		f.Text = fmt.Sprintf("The image %s could not be pulled in time, though it has been since.", culprit.Image)
		f.Evidence = append(f.Evidence, a.ix.CiteEvent(p.Finished))
	}
	switch {
	case p.Class == wording.PullNever:
		f.Text = "The image " + culprit.Image + " is not on the node, and its pull policy is Never."
		f.Next = "load the image onto the node before the install, or change the policy"
	case p.Class == wording.PullDiskFull:
		f.Text, f.Next, f.OfNode = "The node's disk is full, so the image "+culprit.Image+" could not be pulled.", freeTheDisk, true
	case p.Class == wording.PullNotFound && p.Finished != nil:
		f.Text = fmt.Sprintf("The image %s was published too late: it did not exist while %s waited.", culprit.Image, a.Unit.Tool.Waiter)
		f.Next = "make the install wait until the image is published"
	case p.Class.Cause == wording.PullUnreachable.Cause || p.Class == wording.PullRateLimited:
		f.Shared = "registry " + message.Registry(culprit.Image)
	case !p.IsExplained() && !wording.PullAttempted.In(p.Error):
		f.Unsettled, f.Next = "the pod's \"Failed to pull image\" event would say why", p.Pod.Describe()
	case !p.IsExplained():
		f.Next = "pull the image by hand on the node, to see the runtime's whole error"
	}
	return f
}

func (a *Attempt) citePullError(p *cluster.Pull) cluster.Citation {
	if p.ErrorEvent != nil {
		return a.ix.CiteEventAs(p.ErrorEvent, message.PullDetail(p.Error))
	}
	reason := p.Waiting().Reason
	return a.ix.CiteNow(p.Pod.Object, cmp.Or(message.PullDetail(strings.TrimPrefix(p.Error, reason+": ")), reason))
}

// findExecFormatError recognises an image built for another architecture. Its pull succeeds, and the container then
// exits with "exec format error".
func (a *Attempt) findExecFormatError(sentence string) *Finding {
	for _, c := range list.Where(a.containers, a.crashed) {
		for _, line := range a.ix.CiteLog(c, true, 1) {
			if wording.NotExecutable.In(line.Text) {
				return &Finding{
					Text: fmt.Sprintf(sentence, c.Image), Culprit: a.blameContainer(c),
					Evidence: cited(line, a.ix.Infer(c.Pod.Key, "the kernel refuses a binary of another architecture, and also a script with no #! line")),
				}
			}
		}
	}
	return nil
}
