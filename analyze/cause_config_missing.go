package analyze

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/inquest/inquest/internal/message"
)

var (
	missingForFlux = regexp.MustCompile(`(?i)decryption secret|KubeConfig secret|substitute from|error looking up service account|(secret|configmap|serviceaccount)s? \\?"[^"]+" not found`)
	missingMount   = regexp.MustCompile(`(?i)(secret|configmap)s? "[^"]+" not found|references non-existent (secret|config) key`)
)

var _ = register(rule{
	CauseInfo: CauseInfo{
		Code: "config-missing", Family: "Workload",
		Meaning: "A Secret, ConfigMap or ServiceAccount that a pod or Flux needs is absent, or lacks a key.",
		Next:    "create it before the release, or add a dependsOn on whatever does",
	},
	rank: rankStart + 50,
	find: func(s *scene) *diagnosis {
		for _, c := range s.containers() {
			if waiting := c.waiting(); waiting.Reason == "CreateContainerConfigError" && waiting.Message != "" && s.heldByConfig(c) {
				return s.explainMissingConfig(waiting.Message, c.culprit(), c.title(), s.cite(c.pod.origin, c.pod.ref, s.now, waiting.Message))
			}
			if e := s.configError(c); e != nil {
				return s.explainMissingConfig(e.Message, c.culprit(), c.title(), s.citeEvent(e))
			}
			if c.waiting().Reason == "CreateContainerConfigError" && s.heldByConfig(c) {
				return s.explainMissingConfig("", c.culprit(), c.title(), s.cite(c.pod.origin, c.pod.ref, s.now, c.waiting().Reason))
			}
		}
		for _, p := range s.pods {
			if e := s.podObstacle(p, func(e *event) bool { return e.Reason == "FailedMount" && missingMount.MatchString(e.Message) }); e != nil {
				return s.explainMissingConfig(e.Message, p.culprit(), "the pod", s.citeEvent(e))
			}
		}
		if r, match := s.refusedWith(missingForFlux); match != nil && (r.ofPods || !s.failure.isPrerequisite()) {
			who := "Flux"
			if r.ofPods || !s.unit.isFlux() {
				who = r.about.Kind + " " + r.about.Name
			}
			return s.explainMissingConfig(r.text, Culprit{Ref: r.about}, who, r.citation)
		}
		return nil
	},
})

// heldByConfig allows a moment for a Secret that an operator is about to create, if the moment can be measured.
func (s *scene) heldByConfig(c *container) bool {
	return s.untilNow && (s.persists(c.pod.born()) || s.Time.IsZero() && s.unit.settled())
}

// configError finds an env reference that held a container back, even if it has since been met.
func (s *scene) configError(c *container) *event {
	events := filter(c.events, func(e *event) bool {
		_, missing := message.MissingConfig(e.Message)
		return e.Reason == "Failed" && missing
	})
	if len(events) == 0 {
		return nil
	}
	obstacle := interval{events[0].began(), c.firstStart()}
	if c.hasRun() {
		obstacle.end = firstKnown(obstacle.end, newestEvent(events).last)
	}
	if !s.stalledBy(obstacle) || !s.persists(obstacle.start) {
		return nil
	}
	return newestEvent(events)
}

func (s *scene) explainMissingConfig(text string, culprit Culprit, who string, citation Citation) *diagnosis {
	d := &diagnosis{culprit: culprit, evidence: []Citation{citation}}
	missing, ok := message.MissingConfig(text)
	if strings.Contains(text, "runAsNonRoot") {
		d.text = capitalized(who) + " must run as non-root, and its image does not name a numeric, non-root user."
		d.next = "set runAsUser in the security context, or USER in the image"
		return d
	}
	if !ok {
		d.text = "The configuration that " + who + " needs is missing or unusable."
		d.next = describeCommand(culprit.Ref)
		return d
	}
	ref := Ref{Kind: missing.Kind, Namespace: cmp.Or(missing.Namespace, culprit.Namespace), Name: missing.Name}
	d.owed = &debt{object: ref}
	if strings.Contains(text, "find key") {
		d.text = capitalized(who) + " needs a key that " + title(ref) + " does not have."
		d.next = "add the key, or correct the reference to it"
	} else {
		d.text = capitalized(who) + " needs " + title(ref) + ", which does not exist."
		d.next = "create " + ref.Name + " before the release, or add a dependsOn on whatever creates it"
		if o := s.inquiry.objects[ref]; o != nil && o.unit == s.unit && s.failure != nil && strings.Contains(s.failure.err, "pre-") {
			d.next = "the chart has " + ref.Name + " itself, but its hooks run first; make it a hook too"
		}
	}
	return d
}
