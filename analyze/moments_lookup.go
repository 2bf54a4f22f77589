package analyze

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/analyze/internal/suite"
	"github.com/inquest/inquest/analyze/internal/when"
	"github.com/inquest/inquest/analyze/internal/words"
	"github.com/inquest/inquest/bundle"
)

// MomentOf returns the time at which the verdict judges a failed test: when it failed, before its cleanup. The time lies
// within the recording. The evidence is that of one cluster. Any part of a name will do, if only one failed test has it.
func (internalAPI) MomentOf(evidence *bundle.Evidence, name string) (time.Time, error) {
	if evidence.Recording == nil {
		return time.Time{}, errors.New("the cluster was not recorded, so only its final state is known")
	}
	judgeAlone := func(e *bundle.Evidence) judged { return judgeState(e, nil) }
	final := judgeAlone(evidence)
	test, err := final.failedTestNamed(name)
	if err != nil {
		return time.Time{}, err
	}
	r := newReplayer(final, evidence, judgeAlone)
	_, at := r.momentOf(test)
	return when.Latest(r.from, when.Earliest(at, r.until)), nil
}

// failedTestNamed returns the failed test with a name, or else the only one whose name contains it.
func (j judged) failedTestNamed(name string) (*suite.Test, error) {
	failed := j.Units.Suite.Failed
	if len(failed) == 0 {
		return nil, errors.New("no test is known to have failed")
	}
	matches := list.Where(failed, func(test *suite.Test) bool { return test.Name == name || j.nameOf(test) == name })
	if len(matches) > 0 {
		return matches[0], nil
	}
	matches = list.Where(failed, func(test *suite.Test) bool { return strings.Contains(test.Name, name) })
	switch len(matches) {
	case 0:
		return nil, fmt.Errorf("no failed test is named %q; the failed tests are %s", name, j.listTests(failed))
	case 1:
		return matches[0], nil
	}
	return nil, fmt.Errorf("%q fits several failed tests: %s", name, j.listTests(matches))
}

func (j judged) listTests(tests []*suite.Test) string {
	const mostNamed = 5
	var names []string
	for _, test := range tests {
		names = append(names, fmt.Sprintf("%q", j.nameOf(test)))
	}
	return words.Listed(names, mostNamed)
}
