package cause

import (
	"cmp"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/deploy"
	"github.com/inquest/inquest/analyze/internal/words"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/message"
)

// OfClientError explains an error in pasted text or a log. u is the placeholder unit for the object that the error is
// about. If the error says only that a wait timed out, the object's pods may say why.
func OfClientError(ix *cluster.Index, units *deploy.Set, u *deploy.Unit, err bundle.ClientError) *Finding {
	byRules := Diagnose(ix, units, u)
	if err.Waited || err.Deleting {
		return byRules
	}
	met := Met{Who: "the client", Text: ix.Scrub(err.Text), Citation: byRules.Attempt.citeFailure(), About: u.Key}
	if err.Logged {
		met.Who = "the program"
	}
	f := FromText(ix, met)
	blamesNoService := f != nil && !u.Is(kinds.Service) && f.Culprit.Key == u.Key
	switch {
	case f == nil, blamesNoService && f.Is(serviceUnavailable):
		f = unrecognised(u, err, met)
	case f.Cause == byRules.Cause && !err.Logged:
		return byRules // its rule has also looked at the objects that the text shows
	}
	f.Attempt, f.symptom = byRules.Attempt, f.Cause
	if f.Is(unknown) {
		f.Next, f.Gist = cmp.Or(f.Next, nextLook(u, err)), message.Shape(met.Text)
	}
	return f
}

func unrecognised(u *deploy.Unit, err bundle.ClientError, met Met) *Finding {
	f := &Finding{Cause: &unknown.Cause, Culprit: Culprit{Key: u.Key}, Evidence: cited(met.Citation)}
	switch {
	case err.Crashes:
		f.Cause, f.Text, f.Next = &crashLoop.Cause, "The text says that a container keeps crashing, and quotes an error.", nextLook(u, err)
	case err.OfStatus:
		f.Cause, f.Text, f.Next = &resourceNotReady.Cause, "A status reports that it is not ready.", nextLook(u, err)
	case err.Logged:
		f.Text, f.Unsettled = "The log has an error that no rule recognises.", "its status would show whether it still fails"
	default:
		f.Text, f.Unsettled = "The text has an error about it that no rule recognises.", "its status and events would say more"
	}
	return f
}

func nextLook(u *deploy.Unit, err bundle.ClientError) string {
	switch {
	case u.Name == bundle.Unnamed:
		return "fix the error that is quoted"
	case err.Logged && u.Is(kinds.Pod):
		return "fix the error that is quoted; see " + words.Command("kubectl logs", u.Ref)
	}
	return "fix the error that is quoted; see " + u.Describe()
}
