package cluster

import (
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/internal/base/lazy"
)

// This file finds the events in which an object's controller reports an error.

// LongestRetry is how long a controller that still fails can go without a new event. Its back-off and the event
// recorder's rate limit are both five minutes.
const LongestRetry = 6 * time.Minute

// failureReason matches the reasons of Warning events that report an error, such as SyncLoadBalancerFailed or MetalLB's AllocationFailed.
var failureReason = lazy.Regexp(`(?i)fail|error|invalid|unavailable|rejected|(un|not)supported|denied|exceeded|exhausted`)

// LastFailure returns the newest event in which an object's controller reports an error, or nil. A Service's
// FailedToUpdateEndpointSlices does not count: it comes from another controller, which retries at once.
func (ix *Index) LastFailure(o *Object) *Event {
	failures := list.Where(ix.Events(o.Key), func(e *Event) bool {
		return e.Type == corev1.EventTypeWarning && failureReason.MatchString(e.Reason) && !strings.Contains(e.Reason, "Endpoint")
	})
	if len(failures) == 0 {
		return nil
	}
	return Newest(failures)
}
