// Package junit writes results as JUnit XML.
package junit

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/internal/kube/message"
	"github.com/inquest/inquest/report/internal/cascade"
	"github.com/inquest/inquest/report/internal/phrase"
	"github.com/inquest/inquest/report/internal/text"
)

// junitSuite has no system-out: Jenkins and GitLab attach any file that an [[ATTACHMENT|path]] in it names.
type junitSuite struct {
	Name      string      `xml:"name,attr"`
	Tests     int         `xml:"tests,attr"`
	Failures  int         `xml:"failures,attr"`
	Errors    int         `xml:"errors,attr"`
	Skipped   int         `xml:"skipped,attr"`
	Timestamp string      `xml:"timestamp,attr,omitempty"`
	Cases     []junitCase `xml:"testcase"`
}

// A junitCase with no result passed.
type junitCase struct {
	Class   string `xml:"classname,attr"`
	Name    string `xml:"name,attr"`
	Seconds string `xml:"time,attr,omitempty"`
	Result  *junitResult
}

// junitResult is a failure, error or skipped element. GitLab shows only the element's text, so the text repeats the
// message.
type junitResult struct {
	XMLName xml.Name
	Type    string `xml:"type,attr,omitempty"`
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

func newJUnitResult(element, code, summary string, facts []phrase.Fact) *junitResult {
	return &junitResult{XMLName: xml.Name{Local: element}, Type: message.Inert(code), Message: message.Inert(summary), Text: text.WithFacts(summary, facts)}
}

func newJUnitSuite(v *analyze.Verdict, title string) *junitSuite {
	suite := &junitSuite{Name: phrase.Labelled(v, title)}
	if !v.Time.IsZero() {
		suite.Timestamp = v.Time.UTC().Format("2006-01-02T15:04:05")
	}
	return suite
}

func (s *junitSuite) add(class, name string, seconds float64, result *junitResult) {
	c := junitCase{Class: message.Inert("inquest." + class), Name: message.Inert(name), Result: result}
	if seconds > 0 {
		c.Seconds = fmt.Sprintf("%.3f", seconds)
	}
	s.Cases = append(s.Cases, c)
}

// addOutcome adds the verdict as a case of its own, so that a suite with no failing case is green only if the run was healthy.
func (s *junitSuite) addOutcome(v *analyze.Verdict) {
	var result *junitResult
	if v.Outcome != analyze.Healthy {
		element := "error"
		if v.Outcome == analyze.Failed {
			element = "failure"
		}
		result = newJUnitResult(element, string(v.Outcome), v.Summary, junitContext(v))
	}
	s.add("verdict", "outcome", 0, result)
}

func junitContext(v *analyze.Verdict) []phrase.Fact {
	facts := slices.Concat(phrase.ClusterFacts(v), phrase.DoubtFacts(v), phrase.WaiterFacts(v.Waiters, false), phrase.InputFacts(v), phrase.GapFacts(v.Gaps))
	if v.Comparison != nil {
		facts = slices.Concat(facts, []phrase.Fact{{Label: "baseline", Text: v.Comparison.Summary}}, phrase.DiffRemarks(v.Comparison))
	}
	return facts
}

// write counts the results and writes the suite. Cases with the same name are numbered, since readers would merge them.
func (s *junitSuite) write(w io.Writer) error {
	s.Name, s.Tests = message.Inert(s.Name), len(s.Cases)
	counts := map[string]*int{"failure": &s.Failures, "error": &s.Errors, "skipped": &s.Skipped}
	seen := map[[2]string]int{}
	for i, c := range s.Cases {
		if c.Result != nil {
			*counts[c.Result.XMLName.Local]++
		}
		// GitLab keeps only one of the cases that share a name, so number the repeats.
		key := [2]string{c.Class, c.Name}
		if seen[key]++; seen[key] > 1 {
			s.Cases[i].Name += fmt.Sprintf(" (%d)", seen[key])
		}
	}
	data, err := xml.MarshalIndent(struct {
		XMLName xml.Name    `xml:"testsuites"`
		Suite   *junitSuite `xml:"testsuite"`
	}{Suite: s}, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, data)
	}
	return err
}

// Verdict has a case for each release and each failed test. A root fails, and what it blocks is skipped.
func Verdict(w io.Writer, v *analyze.Verdict) error {
	suite := newJUnitSuite(v, "inquest")
	if len(v.Roots) == 0 {
		suite.addOutcome(v)
	}
	seconds, blockers := map[analyze.Ref]float64{}, map[analyze.Ref]analyze.Blocked{}
	for _, release := range v.Releases {
		seconds[release.Ref] = release.WorkingSeconds
	}
	for _, blocked := range v.Blocked {
		blockers[blocked.Ref] = blocked
	}
	context := append([]phrase.Fact{{Label: "verdict", Text: v.Summary}}, junitContext(v)...)
	for _, n := range cascade.Whole(v).Nodes {
		var result *junitResult
		switch n.State {
		case "missing":
			continue
		case analyze.StateReady:
		case analyze.StateRoot:
			facts := slices.Concat(phrase.RootFacts(*n.Root, len(n.Root.Evidence)), []phrase.Fact{{Label: "signature", Text: n.Root.Signature}}, context)
			result = newJUnitResult("failure", string(n.Root.Cause), string(n.Root.Cause)+": "+n.Root.Text, facts)
		case analyze.StateBlocked:
			result = newJUnitResult("skipped", "", blockedPhrase(blockers[n.Ref]), nil)
		default:
			result = newJUnitResult("skipped", "", "not known to be ready: its state is "+n.State, nil)
		}
		suite.add(n.Kind, n.String(), seconds[n.Ref], result)
	}
	for _, test := range phrase.FailedTests(v) {
		took := test.End.Sub(cmp.Or(test.Start, test.End).Time)
		result := newJUnitResult("failure", "test-failed", phrase.TestMessage(test), phrase.TestFacts(v, test, len(test.Meanwhile)))
		suite.add("test", test.Name, took.Seconds(), result)
	}
	return suite.write(w)
}

func blockedPhrase(blocked analyze.Blocked) string {
	const shown = 5
	named := blocked.Roots[:min(shown, len(blocked.Roots))]
	text := "blocked by " + phrase.FirstFew(named, shown, phrase.Name)
	if others := len(blocked.Roots) - len(named) + blocked.MoreRoots; others > 0 {
		text += ", and " + phrase.Plural(others, "other")
	}
	return text
}

// Diff writes a case for each finding. A finding that only this run has is a failure, unless the run is healthy: a
// difference alone is not a failure. Other findings are skipped cases.
func Diff(w io.Writer, v *analyze.Verdict) error {
	suite := newJUnitSuite(v, "inquest diff")
	suite.addOutcome(v)
	for _, section := range phrase.DiffSections(v.Comparison) {
		element := "skipped"
		if section.IsNews && v.Outcome != analyze.Healthy {
			element = "failure"
		}
		for _, f := range section.Findings {
			var facts []phrase.Fact
			for _, citation := range f.Evidence {
				facts = append(facts, phrase.Fact{Label: "evidence", Text: phrase.Citation(citation)})
			}
			suite.add("diff", phrase.Name(f.Ref)+": "+f.Code, 0, newJUnitResult(element, f.Code, section.Title+": "+f.Text, facts))
		}
	}
	return suite.write(w)
}

// Triage has a case for each run.
func Triage(w io.Writer, t *analyze.Triage) error {
	suite := &junitSuite{Name: "inquest triage"}
	groupsOf := map[string][]analyze.Group{}
	for _, group := range t.Groups {
		for _, run := range group.Runs {
			groupsOf[run] = append(groupsOf[run], group)
		}
	}
	for _, run := range slices.Sorted(maps.Keys(groupsOf)) {
		var signatures []string
		var facts []phrase.Fact
		for _, group := range groupsOf[run] {
			signatures = append(signatures, group.Signature)
			facts = append(facts, groupFacts(group, run)...)
		}
		suite.add("triage", run, 0, newJUnitResult("failure", string(groupsOf[run][0].Cause), strings.Join(signatures, ", "), facts))
	}
	for _, run := range t.Unreadable {
		suite.add("triage", run.Run, 0, newJUnitResult("error", "unreadable", run.Error, nil))
	}
	for _, run := range t.Inconclusive {
		if groupsOf[run] != nil {
			continue
		}
		suite.add("triage", run, 0, newJUnitResult("error", "inconclusive", "inconclusive; inquest analyze says why", nil))
	}
	for _, run := range t.Healthy {
		suite.add("triage", run, 0, nil)
	}
	return suite.write(w)
}

// groupFacts describes a group of failures, and the history of the variant that one run had.
func groupFacts(group analyze.Group, run string) []phrase.Fact {
	facts := []phrase.Fact{{
		Label: "in " + phrase.Plural(len(group.Runs), "run"),
		Text:  phrase.Name(group.Root) + ", as in " + group.Runs[0] + ": " + group.Text,
	}}
	for _, variant := range group.Variants {
		if slices.Contains(variant.Runs, run) {
			facts = append(facts, phrase.Fact{Label: "history", Text: phrase.Variant(variant)})
		}
	}
	return facts
}
