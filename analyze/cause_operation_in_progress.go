package analyze

import (
	"fmt"
	"regexp"
)

var releaseLocked = regexp.MustCompile(`another operation \(install/upgrade/rollback\) is in progress|unlocked from stale|Unlock(ed| of) Helm release`)

var _ = register(rule{
	CauseInfo: CauseInfo{
		Code: "operation-in-progress", Family: "Helm",
		Meaning: "The newest revision is pending, so Helm refuses to act. An earlier Helm or controller was probably killed half way.",
		Next:    "if no Helm is running, roll the release back, or uninstall it if it never deployed",
	},
	rank: rankCrash + 50,
	find: func(s *scene) *diagnosis {
		if r, match := s.refusedWith(releaseLocked); match != nil {
			return r.diagnosis("An earlier Helm operation never finished and left the release locked.")
		}
		action, since, running := s.unit.running()
		if !running || s.unit.ref.Kind != "Release" {
			return nil
		}
		// Helm's storage cannot show whether a Helm is still at work. A young revision is given the benefit of the doubt.
		if age := (interval{since, s.now}).length(); !s.testFailed() && !s.Time.IsZero() && !since.IsZero() && age < grace/2 {
			return nil
		}
		revision := s.unit.lastRevision()
		d := &diagnosis{
			text:     fmt.Sprintf("Revision %d is still pending. Unless a Helm is still running, its %s was killed half way, and the next will be refused.", revision.Version, action),
			evidence: []Citation{s.cite(revision.Origin, s.unit.ref, since, revision.Status+": "+revision.Description)},
		}
		if holdUp := s.whatHoldsUp(); holdUp.text != "" {
			d.text += " " + capitalized(holdUp.text) + "."
		}
		return d
	},
})
