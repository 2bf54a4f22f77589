package analyze

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/inquest/inquest/internal/message"
	"github.com/inquest/inquest/internal/redact"
)

const causePlatform Cause = "image-platform-mismatch"

// The pull errors differ only in their words, so they share one finder.
var (
	_ = register(pullErrorRule(message.PullNotFound, "The image %s does not exist in its registry.", CauseInfo{
		Code: "image-not-found", Meaning: "The registry has no such tag or digest.",
		Next: "publish the image before the install, or correct the reference"}))
	_ = register(pullErrorRule(message.PullUnauthorized, "The registry denied access to %s: it is private, or the repository does not exist.", CauseInfo{
		Code: "image-unauthorized", Meaning: "The registry denied the pull. Many answer a missing repository the same way.",
		Next: "check the repository's name, then the pod's imagePullSecrets"}))
	_ = register(pullErrorRule(message.PullRateLimited, "The pull of %s was rate-limited.", CauseInfo{
		Code: "image-rate-limited", Meaning: "The registry, or the kubelet's own pull limit, refused more pulls for now.",
		Next: "pull with credentials or through a mirror, or pre-pull the image"}))
	_ = register(pullErrorRule(message.PullUnreachable, "The node could not reach the registry of %s.", CauseInfo{
		Code: "image-registry-unreachable", Meaning: "DNS, the network, TLS or the registry's server failed.",
		Next: "check the registry, and DNS, routes and TLS trust from the node"}))
	_ = register(pullErrorRule(message.PullPlatform, "The image %s is not built for the node's platform.", CauseInfo{
		Code: causePlatform, Meaning: "The image has no build for the node's architecture, or its binary cannot run there.",
		Next: "publish a multi-architecture index, or schedule the pod on matching nodes"}))
	_ = register(pullErrorRule(message.PullInvalidName, "%s is not a valid image reference.", CauseInfo{
		Code: "image-invalid-name", Meaning: "The reference cannot be parsed.", Final: true,
		Next: "correct the reference in the chart's values; an empty value or a capital letter is the usual slip"}))
	_ = register(pullErrorRule(message.PullUnexplained, "The image %s could not be pulled.", CauseInfo{
		Code: "image-pull-failed", Meaning: "A pull failed and the evidence does not show why.",
		Next: "read the pod's \"Failed to pull image\" event"}))
)

func pullErrorRule(class message.PullError, sentence string, info CauseInfo) rule {
	info.Family = "Image"
	return rule{CauseInfo: info, rank: rankStart + 10, find: func(s *scene) *diagnosis {
		if p := s.failedPull(); p != nil && p.class == class {
			return s.explainFailedPull(p, sentence)
		}
		if class == message.PullPlatform {
			return s.findExecFormatError(sentence)
		}
		return nil
	}}
}

func (s *scene) explainFailedPull(p *pull, sentence string) *diagnosis {
	culprit := p.culprit()
	culprit.Image = redact.Identifier(cmp.Or(message.Image(p.errorMsg), culprit.Image))
	d := &diagnosis{text: fmt.Sprintf(sentence, cmp.Or(culprit.Image, "of "+p.title())), culprit: culprit}
	if p.errorEvent != nil {
		d.evidence = append(d.evidence, s.citeEventAs(p.errorEvent, message.PullDetail(p.errorMsg)))
	} else {
		detail := strings.TrimPrefix(p.errorMsg, p.waiting().Reason+": ")
		d.evidence = append(d.evidence, s.cite(p.pod.origin, p.pod.ref, s.now, cmp.Or(message.PullDetail(detail), p.waiting().Reason)))
	}
	if p.finished != nil {
		d.text = fmt.Sprintf("The image %s could not be pulled in time, though it has been since.", culprit.Image)
		d.evidence = append(d.evidence, s.citeEvent(p.finished))
		if p.class == message.PullNotFound {
			d.text = fmt.Sprintf("The image %s was published too late: it did not exist while %s waited.", culprit.Image, s.unit.waiter())
			d.next = "make the install wait until the image is published"
		}
	}
	switch {
	case strings.Contains(p.errorMsg, "pull policy of Never"):
		d.text = "The image " + culprit.Image + " is not on the node, and its pull policy is Never."
		d.next = "load the image onto the node before the install, or change the policy"
	case p.class == message.PullUnreachable || p.class == message.PullRateLimited:
		d.shared = "registry " + message.Registry(culprit.Image)
	case p.class == message.PullUnexplained && !strings.Contains(p.errorMsg, "Failed to pull image"):
		d.unsettled = "the pod's \"Failed to pull image\" event would say why"
		d.next = describeCommand(p.pod.ref)
	case p.class == message.PullUnexplained:
		d.next = "pull the image by hand on the node, to see the runtime's whole error"
	}
	return d
}

// findExecFormatError catches a single-platform image, which pulls fine and then cannot start.
func (s *scene) findExecFormatError(sentence string) *diagnosis {
	for _, c := range filter(s.containers(), s.crashed) {
		for _, line := range s.citeLog(c, true, 1) {
			if strings.Contains(line.Text, "exec format error") {
				return &diagnosis{
					text: fmt.Sprintf(sentence, c.image), culprit: c.culprit(),
					evidence: []Citation{line, s.infer(c.pod.ref, "the kernel refuses a binary of another architecture, and also a script with no #! line")},
				}
			}
		}
	}
	return nil
}
