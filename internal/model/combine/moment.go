package combine

import (
	"time"

	"github.com/inquest/inquest/bundle"
)

// At returns the evidence of one cluster as it was at a time, with all that is known of the test.
// The evidence must have a Recording.
func At(e *bundle.Evidence, moment time.Time) *bundle.Evidence {
	then := e.Recording.At(moment)
	TakeTestFrom(then, e)
	then.Label, then.KeptFor, then.Secrets, then.Inputs = e.Label, e.KeptFor, e.Secrets, e.Inputs
	then.Recording, then.APIOutages = e.Recording, e.APIOutages
	then.Waiters, then.WaitResults, then.ClientErrors = e.Waiters, e.WaitResults, e.ClientErrors
	return then
}
