package analyze

import (
	"cmp"
	"strings"

	"github.com/inquest/inquest/internal/message"
)

var _ = register(rule{
	CauseInfo: CauseInfo{
		Code: "hook-failed", Family: "Helm",
		Meaning: "A Helm hook ran and failed, or did not finish.",
		Next:    "fix what the hook logs before it exits",
	},
	rank: rankHook + 10,
	find: func(s *scene) *diagnosis {
		hook, inHook := s.hook()
		c := s.firstCrashed(func(c *container) bool { return inHook || s.unit.hookEventsOf(c.pod.object) != "" })
		if c != nil {
			hook, _, _ = strings.Cut(cmp.Or(hook, s.unit.hookEventsOf(c.pod.object)), ",")
			return s.explainExit(c, "The "+hook+" hook "+c.pod.top().ref.Name+" failed: its "+c.title()+" "+c.exitWords()+".")
		}
		if !inHook {
			return nil
		}
		if strings.Contains(s.failure.err, "already exists") {
			d := s.refusals()[0].diagnosis("The " + hook + " hook could not be created, because its object exists already.")
			d.next = "delete that object, and give the hook the before-hook-creation delete policy"
			return d
		}
		return s.explainHookWithoutCrash("The " + hook + " hook")
	},
})

// explainHookWithoutCrash covers a hook or test that hung, or whose pod is gone.
func (s *scene) explainHookWithoutCrash(subject string) *diagnosis {
	d := &diagnosis{evidence: []Citation{s.citeFailure(s.failure, s.window.end)}}
	if len(s.named) > 0 {
		d.culprit.Ref = s.named[0]
	} else if len(s.pods) > 0 {
		d.culprit.Ref = s.pods[0].top().ref
	} else if revision := s.unit.lastRevision(); revision != nil {
		for _, hook := range revision.Hooks {
			if hook.Phase == "Failed" || hook.Phase == "Running" {
				d.culprit.Ref = s.unit.locate(hook.Ref)
			}
		}
	}
	subject = strings.TrimSpace(subject + " " + d.culprit.Name)
	if d.text = subject + " failed."; message.IsTimeout(s.failure.err) {
		d.text, d.next = subject+" did not finish before the timeout.", "find what it waits for, or raise the timeout"
	}
	for _, c := range s.containers() {
		if lines := s.citeLog(c, c.lastExit() != nil, 1); len(lines) > 0 {
			d.culprit, d.evidence = c.culprit(), append(lines, d.evidence...)
			return d
		}
	}
	d.unsettled = "its pod's events and log would say why"
	d.next = cmp.Or(d.next, "read its pod's log; if a hook-delete-policy removes the pod, record the run with `inquest run`")
	return d
}
