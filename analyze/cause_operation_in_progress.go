package analyze

import (
	"fmt"
	"regexp"
	"time"
)

var releaseLocked = regexp.MustCompile(`another operation \(install/upgrade/rollback\) is in progress|unlocked from stale|Unlock(ed| of) Helm release`)

// abandonedAfter is three times Helm's default timeout; Helm's storage does not record the real one.
const abandonedAfter = 15 * time.Minute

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
		// A live Helm would have finished soon after its objects became ready.
		idle := len(s.unit.pods) > 0
		readyAt := since
		for _, p := range s.unit.pods {
			idle, readyAt = idle && p.fine(), latest(readyAt, p.fineSince())
		}
		age := interval{since, s.now}.length()
		if revision := s.unit.lastRevision(); idle && s.now.Sub(readyAt) > 10*time.Second || age > abandonedAfter || revision.Origin.Partial {
			return &diagnosis{
				text: fmt.Sprintf("Revision %d is still pending: its %s never finished, and Helm will refuse the next one.", revision.Version, action),
				evidence: []Citation{
					s.cite(revision.Origin, s.unit.ref, since, revision.Status+": "+revision.Description),
					s.infer(s.unit.ref, "no Helm seems to be waiting on it any more"),
				},
			}
		}
		return nil
	},
})
