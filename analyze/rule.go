package analyze

import (
	"cmp"
	"regexp"
	"slices"
)

// CauseInfo documents one cause.
type CauseInfo struct {
	Code    Cause
	Family  string
	Meaning string
	// Next is the usual next step; a verdict gives one that fits its evidence.
	Next string
	// Final is set if, as a rule, no retry can mend the cause. Root.Final says so of one instance.
	Final bool
}

// rule recognises one cause. Adding a cause is registering a rule in a file of its own.
type rule struct {
	CauseInfo
	// rank orders the rules: when several match, the lowest tells the reader most and wins.
	rank int
	// find returns nil if the scene does not show the cause.
	find func(*scene) *diagnosis
}

// The tiers of rank.
const (
	rankGraph   = 100 * iota // Flux never got as far as an attempt
	rankStart                // something kept a pod from starting
	rankRefused              // Helm or the API server refused the release
	rankKilled
	rankHook
	rankCrash
	rankNoCause
)

// diagnosis is what a rule found.
type diagnosis struct {
	rule     *rule
	text     string
	culprit  Culprit
	evidence []Citation
	// next overrides the rule's next step.
	next      string
	unsettled string
	shared    string
	// mendable marks an instance of a final cause that a retry could mend after all.
	mendable   bool
	waitingFor string
	// owed is what the unit lacks that another unit may have been meant to provide.
	owed *debt
}

var rules []*rule

func register(r rule) *rule {
	rules = append(rules, &r)
	slices.SortFunc(rules, func(a, b *rule) int { return cmp.Or(a.rank-b.rank, cmp.Compare(a.Code, b.Code)) })
	return &r
}

// Causes lists every cause, those that tell the reader most first.
func Causes() []CauseInfo {
	causes := make([]CauseInfo, len(rules))
	for i, r := range rules {
		causes[i] = r.CauseInfo
	}
	return causes
}

// judge applies the rules in order. The last one always matches.
func (s *scene) judge() *diagnosis {
	for _, r := range rules {
		if d := r.find(s); d != nil {
			d.rule = r
			if d.culprit.Name == "" {
				d.culprit.Ref = s.unit.ref
			}
			return d
		}
	}
	panic("analyze: no rule matched")
}

// deep reports whether a diagnosis names a fault, as opposed to saying that none is visible.
func (d *diagnosis) deep() bool { return d != nil && d.rule.rank < rankNoCause }

// diagnose finds what stalled a unit's latest attempt, or what ails the objects of one that reports no failure.
func (q *inquiry) diagnose(u *unit) {
	f := u.latestFailure()
	if f == nil || u.state == stateWorking || u.settled() {
		u.scene = q.newScene(u, nil, q.now, true)
		u.diagnosis = u.scene.judge()
		return
	}
	u.scene = q.newScene(u, f, f.last, true)
	u.diagnosis = u.scene.judge()
	if _, _, retrying := u.running(); retrying && !u.scene.waiting {
		// The retry has got further than the failure did; what holds it now is the news.
		retry := q.newScene(u, nil, q.now, true)
		if d := retry.judge(); d.deep() {
			u.scene, u.diagnosis = retry, d
		}
	}
}

// refusedWith returns the first refusal whose text matches.
func (s *scene) refusedWith(pattern *regexp.Regexp) (refusal, []string) {
	for _, r := range s.refusals() {
		if match := pattern.FindStringSubmatch(r.text); match != nil {
			return r, match
		}
	}
	return refusal{}, nil
}

func (r refusal) diagnosis(text string) *diagnosis {
	return &diagnosis{text: text, culprit: Culprit{Ref: r.about}, evidence: []Citation{r.citation}}
}

// subject names what was refused, for use in a sentence.
func (r refusal) subject() string {
	if r.ofPods {
		return "the pods of " + r.about.Kind + " " + r.about.Name
	}
	return "one of the release's objects"
}
