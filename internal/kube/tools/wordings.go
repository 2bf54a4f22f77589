package tools

import "github.com/inquest/inquest/internal/base/lazy"

// Fault is what an error message shows.
type Fault int

const (
	// KindNotServed means that the release holds an object of a kind that the cluster lacks.
	KindNotServed Fault = iota
	// StoredKindRemoved means that this object is in the tool's record of an earlier install, and not in the new manifests.
	StoredKindRemoved
	// OwnedElsewhere means that an object or a name belongs to someone else.
	OwnedElsewhere
	// DoesNotRender means that no manifests could be built.
	DoesNotRender
	// NeverRenders means that building the manifests will fail again, whatever changes in the cluster.
	NeverRenders
	// TooLarge means that the tool cannot store its record of the release.
	TooLarge
	// Locked means that an earlier operation never finished, and blocks this one.
	Locked
	// BadRecord means that the tool's own record of the release keeps it from acting.
	BadRecord
)

// Wording is an error message of a deployer, and what a verdict says of it. Empty texts leave that to the rule.
type Wording struct {
	Fault   Fault
	Pattern *lazy.Pattern
	// Text explains the error, and Next is the step to take. Fingerprints are made from Text, so see cause.Finding before you reword it.
	Text, Next string
	// Unsettled names the evidence that would say more.
	Unsettled string
}

// Recognise returns the wording by which an error shows a fault, or nil.
// It tries those of every tool, because one tool passes on the errors of another, as Flux does with Helm's.
func Recognise(fault Fault, err string) *Wording {
	for _, tool := range All {
		for i, wording := range tool.Wordings {
			if wording.Fault == fault && wording.Pattern.MatchString(err) {
				return &tool.Wordings[i]
			}
		}
	}
	return nil
}

// Shows reports whether an error shows a fault, in the words of any tool.
func Shows(fault Fault, err string) bool { return Recognise(fault, err) != nil }
