package paste

import (
	apimeta "k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/lazy"
)

var (
	conditionsHeading = lazy.Regexp(`^--- Non-ready HelmRelease: ([a-z0-9-]+)/([a-z0-9.-]+)$`)
	conditionLine     = lazy.Regexp(`^(\w+)=(True|False|Unknown) reason=(\w*): ?(.*)$`)
)

// readListedCondition reads the conditions that Cozystack's e2e scripts print under each "--- Non-ready HelmRelease:"
// heading.
func (r *reader) readListedCondition(text string) int {
	if m := conditionsHeading.FindStringSubmatch(text); m != nil {
		r.closeTable()
		r.listing = bundle.Ref{Kind: "HelmRelease", Namespace: m[1], Name: m[2]}
		return 1
	}
	if r.listing.Name == "" {
		return 0
	}
	m := conditionLine.FindStringSubmatch(text)
	if m == nil {
		return 0
	}
	conditions := &r.found.release(r.listing, r.origin()).Status.Conditions
	apimeta.RemoveStatusCondition(conditions, m[1])
	*conditions = append(*conditions, metav1.Condition{Type: m[1], Status: metav1.ConditionStatus(m[2]), Reason: m[3], Message: m[4]})
	return 1
}
