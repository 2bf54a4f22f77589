package journal

import (
	"regexp"
	"slices"
	"time"

	"github.com/inquest/inquest/bundle"
)

// notAnOutage matches the errors of a recorder whose own credentials or kubeconfig failed, while the API server may have been fine.
var notAnOutage = regexp.MustCompile(`^HTTP 40[13]|^credential plugin |remote error: tls|x509: |kubeconfig`)

// sameOutage is the longest recovery that does not end an outage. An API server that is starting answers some requests and fails others.
const sameOutage = 3 * time.Second

// apiOutages returns the times in which the API server did not answer, after it had first answered.
func (r *recorded) apiOutages() (outages []bundle.APIOutage) {
	add := func(start, end time.Time, problem string) {
		if n := len(outages); n > 0 && (outages[n-1].End.IsZero() || start.Sub(outages[n-1].End) < sameOutage) {
			if last := &outages[n-1]; !last.End.IsZero() {
				last.End = end
			}
			return
		}
		outages = append(outages, bundle.APIOutage{Start: start, End: end, Error: problem, Origin: bundle.Origin{Source: r.source(), Seen: start}})
	}
	firstAnswer := slices.IndexFunc(r.entries, func(e *entry) bool { return e.Op == opCluster })
	for _, e := range r.entries[firstAnswer+1:] {
		switch n := len(outages); {
		case e.Op == opLost && !notAnOutage.MatchString(e.Detail):
			add(e.Time, time.Time{}, e.Detail)
		case e.Op == opStall:
			add(e.Since, e.Time, "a request got no answer")
		case e.Op == opFound && n > 0 && outages[n-1].End.IsZero():
			outages[n-1].End = e.Time
		}
	}
	return outages
}
