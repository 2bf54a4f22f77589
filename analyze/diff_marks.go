package analyze

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/message"
)

// The kinds of mark, which are also their findings' codes.
const (
	markRetried        = "retried"
	markRestarted      = "restarted"
	markLogged         = "log-error"
	markWarning        = "warning-event"
	markNodeDown       = "node-not-ready"
	markControllerDown = "controller-down"
)

// markKey identifies something that happened in a way that holds across runs.
type markKey struct {
	code      string
	subject   Ref
	container string
	detail    string
}

// mark is something that happened in a run.
type mark struct {
	Finding
	count int
	// reason is how a restarted container ended, if that is known.
	reason string
}

// generatedTail matches the end of a namespace made for one run: by Kubernetes, from a hash or a number, or by Chainsaw or KUTTL.
var generatedTail = regexp.MustCompile(`-(?:[bcdfghjklmnpqrstvwxz0-9]{5,}|[0-9a-f]{6,}|\d{4})$|^(chainsaw|kuttl-test)-[a-z]+-[a-z]+$|\b(pr|mr|run|build)-\d+$`)

// stableRef drops the kind, which some inputs do not show, and the suffix of a namespace made for one run.
func stableRef(ref Ref) Ref {
	return Ref{Namespace: generatedTail.ReplaceAllString(ref.Namespace, "$1$2"), Name: ref.Name}
}

// stableWorkload names an object by its workload, whatever its pods are called and whichever node they are on.
func (q *inquiry) stableWorkload(o *object) Ref {
	ref := o.top().ref
	if ref.Kind == "Pod" {
		for node := range q.nodes {
			if name, static := strings.CutSuffix(o.top().ref.Name, "-"+node); static && len(name) < len(ref.Name) {
				ref.Name = name
			}
		}
	}
	if ref.Name == o.top().ref.Name {
		ref.Name = withoutGeneratedSuffix(ref)
	}
	return stableRef(ref)
}

func (s *side) addMark(key markKey, m mark) {
	if known := s.marks[key]; known != nil {
		known.count = max(known.count, m.count)
		return
	}
	m.Code = key.code
	s.marks[key] = &m
}

func (s *side) findMarks() {
	s.marks, s.workloads = map[markKey]*mark{}, map[Ref][]*pod{}
	for _, p := range s.pods {
		workload := s.stableWorkload(p.object)
		if p.meta != nil {
			s.workloads[workload] = append(s.workloads[workload], p)
		}
		for _, c := range filter(p.containers, func(c *container) bool { return c.status.RestartCount > 0 }) {
			s.markRestart(workload, c)
		}
	}
	for _, ref := range sortedRefs(s.events) {
		for _, e := range s.events[ref] {
			s.markWarning(ref, e)
		}
	}
	for _, note := range s.verdict.Notes {
		switch note.Code {
		case markNodeDown:
			s.addMark(markKey{code: note.Code}, mark{Finding: note})
		case noteUnhealthy, markControllerDown:
			s.addMark(markKey{code: note.Code, subject: s.noteKey(note)}, mark{Finding: note})
		}
	}
	for _, release := range s.verdict.Releases {
		u := s.unitByRef[release.Ref]
		if failures := filter(slices.Concat(u.recovered, u.failures), func(f *failure) bool { return !f.isPrerequisite() && !f.isAftermath() }); len(failures) > 0 {
			first := s.cite(failures[0].origin, u.ref, failures[0].first, s.failureText(failures[0]))
			s.addMark(markKey{code: markRetried, subject: stableRef(u.ref)}, mark{count: release.Failures, Finding: Finding{
				Ref: u.ref, Text: fmt.Sprintf("It failed %s; first %s: %s", times(release.Failures), failures[0].reason, first.Text), Evidence: []Citation{first},
			}})
		}
	}
}

func (s *side) markRestart(workload Ref, c *container) {
	m := mark{count: int(c.status.RestartCount), Finding: Finding{Ref: c.pod.top().ref, Text: capitalized(c.title()) + " restarted " + times(int(c.status.RestartCount))}}
	m.Evidence = []Citation{s.cite(c.pod.origin, c.pod.ref, c.runningSince(), m.Text)}
	if exit := c.lastCrash(); exit != nil && exit.ExitCode != unknownExitCode {
		m.reason = fmt.Sprintf("%s, status %d", exit.Reason, exit.ExitCode)
		m.Text += " (" + m.reason + ")"
	}
	m.Text += "."
	s.addMark(markKey{code: markRestarted, subject: workload, container: c.name}, m)
	if log := s.previousLog(c); log != nil {
		for _, line := range s.tellingLines(log, 5) {
			if line.Severity >= message.Problem {
				citation := s.citeLine(log, line)
				s.addMark(markKey{markLogged, workload, c.name, message.Shape(citation.Text)}, mark{Finding: Finding{
					Ref: m.Ref, Text: capitalized(c.title()) + "'s previous " + citation.Text, Evidence: []Citation{citation},
				}})
			}
		}
	}
}

// previousLog returns the log of an instance that ended. While a container waits to restart, that is its current one too.
func (q *inquiry) previousLog(c *container) *bundle.Log {
	if log := q.logOf(c, true); log != nil && (log.Previous || c.status.State.Running == nil) {
		return log
	}
	return nil
}

// routineWarnings come and go by chance in any start-up, so they count only on what never became ready.
var routineWarnings = []string{
	"Unhealthy", "FailedMount", "FailedScheduling", "FailedCreate", "FailedCreatePodSandBox", "NetworkNotReady", "FailedKillPod", "FailedSync",
	"FailedToUpdateEndpoint", "FailedToUpdateEndpointSlices", "FailedToCreateEndpoint", "FailedToRetrieveImagePullSecret", "InvalidDiskCapacity",
	"CgroupV1", "PossibleMemoryBackedVolumesOnDisk",
}

func (s *side) markWarning(ref Ref, e *event) {
	text := message.Head(e.Message)
	// A release's failures and a container's restarts have marks of their own.
	if e.Type != "Warning" || s.unitByRef[ref] != nil && s.unitByRef[ref].isFlux() || e.Reason == "BackOff" || message.IsPullFailure(strings.TrimPrefix(text, "Error: ")) {
		return
	}
	o := cmp.Or(s.objects[ref], &object{ref: ref})
	workload := s.stableWorkload(o)
	troubled := o.top().shortfall() != "" || o.unit != nil && (o.unit.isRoot || !o.unit.settled()) || slices.ContainsFunc(s.workloads[workload], func(p *pod) bool { return p.living() && !p.fine() })
	if !troubled && slices.Contains(routineWarnings, e.Reason) && !strings.HasPrefix(text, "Liveness") {
		return
	}
	if ref.Kind == "Node" {
		workload = Ref{Name: "any node"}
	}
	citation := s.citeEvent(e)
	s.addMark(markKey{code: markWarning, subject: workload, detail: e.Reason + " " + message.Shape(s.quote(text))}, mark{Finding: Finding{
		Ref: o.top().ref, Text: e.Reason + ": " + citation.Text, Evidence: []Citation{citation},
	}})
}

// find returns a run's mark for a key. A table names no container, and then any will do.
func (s *side) find(key markKey) *mark {
	if m := s.marks[key]; m != nil || key.code != markRestarted {
		return m
	}
	for _, p := range s.workloads[key.subject] {
		for _, c := range p.containers {
			if m := s.marks[markKey{code: key.code, subject: key.subject, container: c.name}]; m != nil && (c.name == "" || key.container == "") {
				return m
			}
		}
	}
	return nil
}

// wouldShow reports whether a run collected what it takes to have a mark, so that its absence means something.
func (s *side) wouldShow(key markKey, namespace string) bool {
	pods := s.workloads[key.subject]
	switch key.code {
	case markWarning:
		return s.complete("events", namespace)
	case markRetried:
		return s.complete("events", namespace) || s.complete(bundle.ReadHelmStorage, namespace)
	case markNodeDown:
		return len(s.nodes) > 0
	case markRestarted, noteUnhealthy, markControllerDown:
		return len(pods) > 0 || s.complete("pods", namespace)
	}
	for _, p := range pods {
		for _, c := range p.containers {
			if c.status.RestartCount > 0 && (c.name == key.container || c.name == "") {
				return s.previousLog(c) != nil
			}
		}
	}
	return s.hasLogs() && (len(pods) > 0 || s.complete("pods", namespace))
}

// hasLogs is also true of inquest's own snapshot of a cluster in which no log was worth taking.
func (q *inquiry) hasLogs() bool {
	return len(q.Logs) > 0 || slices.ContainsFunc(q.Reads, func(read bundle.Read) bool { return read.What == bundle.ReadNodeUsage }) &&
		!slices.ContainsFunc(q.Reads, func(read bundle.Read) bool { return read.What == bundle.ReadLog || read.What == bundle.ReadPreviousLog })
}

var markEvidence = map[string]string{
	markRetried: "events or Helm's history", markRestarted: "that pod", markLogged: "that log", markWarning: "events",
	noteUnhealthy: "that pod", markNodeDown: "nodes", markControllerDown: "pods",
}

func compareKeys(a, b markKey) int {
	order := []string{markRetried, markRestarted, markLogged, markWarning}
	return cmp.Or(slices.Index(order, a.code)-slices.Index(order, b.code), strings.Compare(a.code, b.code),
		compareRefs(a.subject, b.subject), strings.Compare(a.container, b.container), strings.Compare(a.detail, b.detail))
}

func (c *comparison) compareMarks() {
	for _, key := range slices.SortedFunc(maps.Keys(c.failure.marks), compareKeys) {
		c.placeFailureMark(key, c.failure.marks[key])
	}
	ofPasses := map[markKey]*mark{}
	for _, pass := range slices.Backward(c.passes) {
		maps.Copy(ofPasses, pass.marks)
	}
	for _, key := range slices.SortedFunc(maps.Keys(ofPasses), compareKeys) {
		finding := ofPasses[key].Finding
		finding.GreenRuns = len(filter(c.passes, func(pass *side) bool { return pass.find(key) != nil }))
		switch {
		case c.failure.find(key) != nil:
		case c.failure.wouldShow(key, finding.Namespace):
			finding.Text = "In " + greenRuns(finding.GreenRuns, len(c.passes)) + ": " + finding.Text
			c.OnlyInPass = append(c.OnlyInPass, finding)
		default:
			finding.Text = "This run did not collect " + markEvidence[key.code] + ". In " + greenRuns(finding.GreenRuns, len(c.passes)) + ": " + finding.Text
			c.NotComparable = append(c.NotComparable, finding)
		}
	}
}

func (c *comparison) placeFailureMark(key markKey, m *mark) {
	finding := m.Finding
	compared, most, sameReason := 0, 0, false
	for _, pass := range c.passes {
		theirs := pass.find(key)
		if theirs != nil || pass.wouldShow(key, m.Namespace) {
			compared++
		}
		if theirs != nil {
			finding.GreenRuns++
			most, sameReason = max(most, theirs.count), sameReason || theirs.reason == m.reason || theirs.reason == "" || m.reason == ""
		}
	}
	list, seen := &c.OnlyInFailure, greenRuns(finding.GreenRuns, max(compared, min(len(c.passes), 2)))
	switch {
	case compared == 0:
		list, finding.Text = &c.NotComparable, "No green run collected "+markEvidence[key.code]+". "+finding.Text
	case finding.GreenRuns == 0:
	case !sameReason:
		finding.Text = "For another reason than in " + seen + ": " + finding.Text
	case m.count > 2*most+2:
		finding.Text = fmt.Sprintf("Far more than the %d in %s: %s", most, seen, finding.Text)
	default:
		if list = &c.InBoth; len(c.passes) > 1 {
			finding.Text = "In " + seen + " too: " + finding.Text
		}
	}
	*list = append(*list, finding)
}

// compareCoverage names the kinds of evidence that only one side has, since a difference could hide there.
func (c *comparison) compareCoverage() {
	for _, topic := range []struct {
		name string
		has  func(*side) bool
	}{
		{"releases", func(s *side) bool { return len(s.HelmReleases)+len(s.Revisions) > 0 }},
		{"pods", func(s *side) bool { return len(s.Pods) > 0 || s.collected("pods") }},
		{"events", func(s *side) bool { return s.collected("events") }},
		{"logs", func(s *side) bool { return s.hasLogs() }},
		{"nodes", func(s *side) bool { return len(s.verdict.Resources.Nodes) > 0 }},
		{"usage", func(s *side) bool { return len(s.Usage) > 0 }},
	} {
		ref, ours := Ref{Kind: "Cluster", Name: topic.name}, topic.has(c.failure)
		if ours != slices.ContainsFunc(c.passes, topic.has) {
			text := map[bool]string{true: "No green run collected ", false: "This run did not collect "}[ours] + topic.name + "."
			c.NotComparable = append(c.NotComparable, Finding{Ref: ref, Code: notCollected, Text: text, Evidence: []Citation{c.failure.infer(ref, text)}})
		}
	}
}
