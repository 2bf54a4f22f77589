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
			if waiting := c.waiting(); waiting.Reason == "CreateContainerConfigError" && waiting.Message != "" && s.untilNow && s.persists(c.pod.born()) {
				return explainMissingConfig(waiting.Message, c.culprit(), c.title(), s.cite(c.pod.origin, c.pod.ref, s.now, waiting.Message))
			}
			if e := s.configError(c); e != nil {
				return explainMissingConfig(e.Message, c.culprit(), c.title(), s.citeEvent(e))
			}
			if c.waiting().Reason == "CreateContainerConfigError" && s.untilNow && s.persists(c.pod.born()) {
				return explainMissingConfig("", c.culprit(), c.title(), s.cite(c.pod.origin, c.pod.ref, s.now, c.waiting().Reason))
			}
		}
		for _, p := range s.pods {
			if e := s.podObstacle(p, func(e *event) bool { return e.Reason == "FailedMount" && missingMount.MatchString(e.Message) }); e != nil {
				return explainMissingConfig(e.Message, p.culprit(), "the pod", s.citeEvent(e))
			}
		}
		if r, match := s.refusedWith(missingForFlux); match != nil && (r.ofPods || !s.failure.isPrerequisite()) {
			who := "Flux"
			if r.ofPods || !s.unit.isFlux() {
				who = r.about.Kind + " " + r.about.Name
			}
			return explainMissingConfig(r.text, Culprit{Ref: r.about}, who, r.citation)
		}
		return nil
	},
})

// configError finds an env reference that held a container back, even if it has since been met.
func (s *scene) configError(c *container) *event {
	events := filter(c.events, func(e *event) bool {
		_, missing := message.MissingConfig(e.Message)
		return e.Reason == "Failed" && missing
	})
	if len(events) == 0 {
		return nil
	}
	obstacle := interval{events[0].first, c.firstStart()}
	if c.hasRun() {
		obstacle.end = firstKnown(obstacle.end, newestEvent(events).last)
	}
	if !s.stalledBy(obstacle) || !s.persists(obstacle.start) {
		return nil
	}
	return newestEvent(events)
}

func explainMissingConfig(text string, culprit Culprit, who string, citation Citation) *diagnosis {
	d := &diagnosis{culprit: culprit, evidence: []Citation{citation}}
	missing, ok := message.MissingConfig(text)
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
	}
	return d
}
