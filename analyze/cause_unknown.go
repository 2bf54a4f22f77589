package analyze

import (
	"strings"

	"github.com/inquest/inquest/internal/message"
)

var _ = register(rule{
	CauseInfo: CauseInfo{
		Code: "unknown", Family: "No deeper cause",
		Meaning: "The release is not Ready, and no rule recognises why. The verdict quotes what there is.",
		Next:    "read the release's conditions and events",
	},
	rank: rankNoCause + 20,
	find: func(s *scene) *diagnosis {
		u := s.unit
		d := &diagnosis{next: describeCommand(u.ref)}
		switch f := s.failure; {
		case f == nil && len(u.awaitedBy) > 0:
			witness := u.awaitedBy[0].from
			d.text, d.unsettled = "Others say that it is not ready, but it is not in the evidence itself.", "its own status would say why"
			d.evidence = []Citation{s.citeCondition(witness, witness.condition("Ready"))}
		case f == nil:
			d.text = "It is not ready, and gives no reason."
		case s.waiting:
			d.text, d.unsettled = "It failed, and the error that says why is not in the evidence.", "its Released condition and its events would have the error"
			d.evidence = []Citation{s.citeFailure(f, f.last)}
			if len(s.named) > 0 {
				d.text, d.unsettled = listed(shortTitles(s.named), 3)+" failed while "+u.waiter()+" waited.", s.missingWitnesses()
				d.culprit.Ref, d.next = s.named[0], describeCommand(s.named[0])
			}
		case strings.Contains(f.err, "has no deployed releases"):
			d.text, d.evidence = "Helm refuses to upgrade, because no revision in the release's history is deployed.", []Citation{s.citeFailure(f, f.last)}
			d.unsettled, d.next = "`helm history` would show how the earlier revisions ended", "roll back to a revision that worked, or uninstall the release and install it anew"
		case message.IsUnanswered(f.err):
			d.text, d.evidence = "It failed because a server did not answer.", []Citation{s.citeFailure(f, f.last)}
			d.next = "check that server at that time: the API server's restarts, etcd and the network"
		default:
			d.text, d.evidence = "It failed with an error that no rule recognises.", []Citation{s.citeFailure(f, f.last)}
		}
		return d
	},
})
