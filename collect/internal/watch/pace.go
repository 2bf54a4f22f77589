package watch

import (
	"time"

	"github.com/inquest/inquest/collect/internal/client"
)

const (
	// maxPause is the longest wait between two tries; maxRefusedPause, between two that were refused.
	maxPause        = 3 * time.Second
	maxRefusedPause = 15 * time.Second
)

// pace holds the intervals at which a feed retries and renews its watch.
type pace struct {
	// watchPeriod is how long the server is asked to keep a watch open. One that outlasts it has stalled.
	watchPeriod time.Duration
	// maxPause is the longest wait after a fault.
	maxPause time.Duration
	// The pause after a 403 grows from minForbiddenPause to maxForbiddenPause.
	minForbiddenPause, maxForbiddenPause time.Duration
	// warmUpRetries is how many 429s the first watch may get before that is reported as a gap.
	warmUpRetries int
}

var (
	usualPace = pace{watchPeriod: time.Minute, maxPause: maxPause, maxForbiddenPause: maxRefusedPause, warmUpRetries: client.RetriesWhenBroken}
	// discoveredPace keeps hundreds of idle or forbidden kinds to about one request a second.
	discoveredPace = pace{
		watchPeriod: 5 * time.Minute, maxPause: 30 * time.Second,
		minForbiddenPause: 30 * time.Second, maxForbiddenPause: 5 * time.Minute, warmUpRetries: client.RetriesWhenBusy,
	}
)

func (f *feed) pace() pace {
	if f.resource.Discovered {
		return discoveredPace
	}
	return usualPace
}
