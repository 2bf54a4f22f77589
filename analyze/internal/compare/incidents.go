package compare

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/inquest/inquest/analyze/internal/cause"
	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/meanwhile"
	"github.com/inquest/inquest/analyze/internal/notes"
	"github.com/inquest/inquest/analyze/internal/trace"
	"github.com/inquest/inquest/analyze/internal/words"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/message"
	"github.com/inquest/inquest/internal/model/readname"
)

// The kinds of incident, which are also the codes of their findings. A diff lists them in this order, after all other
// codes.
const (
	retried   = "retried"
	restarted = meanwhile.CodeRestarted
	logged    = meanwhile.CodeLogError
	warned    = meanwhile.CodeWarning
)

// incidentKey identifies an incident across runs. It leaves out what varies, such as pod names and numbers in a
// message.
type incidentKey struct {
	code      string
	subject   trace.StableName
	container string
	detail    string
}

func (a incidentKey) compare(b incidentKey) int {
	order := []string{retried, restarted, logged, warned}
	return cmp.Or(slices.Index(order, a.code)-slices.Index(order, b.code), strings.Compare(a.code, b.code),
		strings.Compare(a.subject.Namespace, b.subject.Namespace), strings.Compare(a.subject.Name, b.subject.Name),
		strings.Compare(a.container, b.container), strings.Compare(a.detail, b.detail))
}

// incident is something that went wrong in a run, such as a retry, a restart or a Warning event.
type incident struct {
	cause.Note
	count int
	// reason is how a restarted container ended, if that is known.
	reason string
	// isOfRunningContainer is set for an error logged by a container that did not crash. isOfStartUp is set if the
	// error was logged only before the pod was Ready.
	isOfRunningContainer, isOfStartUp bool
}

func newIncident(about cluster.Key, text string, citation cluster.Citation) incident {
	return incident{Note: cause.Note{Key: about, Text: text, Evidence: []cluster.Citation{citation}}}
}

func (s *side) add(key incidentKey, i incident) {
	if known := s.incidents[key]; known != nil {
		known.count, known.isOfStartUp = max(known.count, i.count), known.isOfStartUp && i.isOfStartUp
		return
	}
	i.Code = key.code
	s.incidents[key] = &i
}

// newSide prepares one run for the comparison, and gathers its incidents: restarts, logged errors, warnings, node
// trouble and retries.
func newSide(run Run) *side {
	s := &side{
		Run: run, deployment: deploymentOf(run.Result),
		incidents: map[incidentKey]*incident{}, workloads: map[trace.StableName][]*cluster.Pod{}, shapes: map[string]string{},
		blamed: map[trace.StableName]*incident{},
	}
	for _, p := range s.Index.Pods() {
		if p.Meta != nil {
			workload := s.StableWorkload(p.Object)
			s.workloads[workload] = append(s.workloads[workload], p)
		}
	}
	for c := range meanwhile.Restarts(s.Index) {
		if c.Restarts() > 0 {
			s.addRestart(s.StableWorkload(c.Pod.Object), c)
		}
	}
	for _, p := range s.Index.Pods() {
		s.addLoggedErrors(s.StableWorkload(p.Object), p)
	}
	for w := range meanwhile.Warnings(s.Index) {
		s.addWarning(w)
	}
	for _, note := range s.Notes {
		switch note.Code {
		case cause.NodeNotReady.Code:
			s.add(incidentKey{code: note.Code}, incident{Note: note})
		case notes.UnhealthyPod, cause.ControllerDown.Code:
			s.add(incidentKey{code: note.Code, subject: s.subjectOf(note)}, incident{Note: note})
		}
	}
	for i, root := range s.Roots() {
		s.blamed[s.BlamedWorkload(root)] = &incident{Note: s.RootNotes[i]}
	}
	for _, t := range s.Timeline {
		s.addRetries(t)
	}
	return s
}

func (s *side) addRetries(t *Timing) {
	failures := t.FailedAttempts()
	if len(failures) == 0 {
		return
	}
	first := failures[0]
	citation := s.Index.Cite(first.Origin, t.Key, first.First, first.Text(s.Index))
	i := newIncident(t.Key, fmt.Sprintf("It failed %s; first %s: %s", words.Times(t.FailureCount), first.Reason, citation.Text), citation)
	i.count = t.FailureCount
	s.add(incidentKey{code: retried, subject: trace.Stable(t.Key)}, i)
}

// addRestart adds a container's restarts, and the errors that it logged before its last crash.
func (s *side) addRestart(workload trace.StableName, c *cluster.Container) {
	ix, container := s.Index, words.Capitalized(c.Title())
	text := container + " restarted " + words.Times(c.Restarts())
	i := newIncident(c.Pod.Top().Key, text+".", ix.CiteAt(c.Pod.Object, c.RunningSince(), text))
	i.count = c.Restarts()
	if exit := c.LastCrash(); exit != nil && exit.ExitCode != kube.UnknownExitCode {
		i.reason = fmt.Sprintf("%s, status %d", exit.Reason, exit.ExitCode)
		i.Text = text + " (" + i.reason + ")."
	}
	s.add(incidentKey{code: restarted, subject: workload, container: c.Name}, i)
	log := s.previousLog(c)
	if log == nil {
		return
	}
	for _, line := range meanwhile.CrashLines(ix, log) {
		citation := ix.CiteLine(log, line)
		s.add(loggedKey(workload, c.Name, c.Pod.Namespace, citation.Text), newIncident(i.Key, container+"'s previous "+citation.Text, citation))
	}
}

// previousLog returns the log of a container's last ended instance, or nil. While a container waits to restart, its
// current log is that log.
func (s *side) previousLog(c *cluster.Container) *bundle.Log {
	if log := s.Index.Log(c, true); log != nil && (log.Previous || !c.Running()) {
		return log
	}
	return nil
}

// addWarning adds a Warning event. It skips those of releases and failed pulls, and routine warnings about a pod that
// became ready.
func (s *side) addWarning(w meanwhile.Warning) {
	e, o, text := w.Event, w.Object, w.Headline
	// Failed releases and failed image pulls have findings of their own.
	if o.Row().Is(kinds.Release) || message.IsPullFailure(strings.TrimPrefix(text, "Error: ")) {
		return
	}
	workload := s.StableWorkload(o)
	isRoutine := message.IsRoutineWarning(e.Reason) && !strings.HasPrefix(text, "Liveness")
	if isRoutine && !s.neverBecameReady(o, workload) {
		return
	}
	if o.Is(kinds.Node) {
		workload = trace.StableName{Name: "any node"}
	}
	if s.shapes[text] == "" {
		s.shapes[text] = message.Shape(s.Index.Quote(text))
	}
	key := incidentKey{code: warned, subject: workload, detail: e.Reason + " " + s.shapes[text]}
	if s.incidents[key] == nil {
		citation := s.Index.CiteEvent(e)
		s.add(key, newIncident(o.Top().Key, e.Reason+": "+citation.Text, citation))
	}
}

func (s *side) neverBecameReady(o *cluster.Object, workload trace.StableName) bool {
	if owner := s.OwnerOf(o); owner != nil && (owner.IsRoot || !owner.Settled()) {
		return true
	}
	return o.Top().Shortfall() != "" || slices.ContainsFunc(s.workloads[workload], func(p *cluster.Pod) bool { return p.Living() && p.Unready() })
}

// find returns a run's incident for a key, or nil. A kubectl table does not say which container restarted, so a
// restart from a table matches any container of the workload. An unhealthy pod matches a root that blames its workload.
func (s *side) find(key incidentKey) *incident {
	if key.code == notes.UnhealthyPod {
		return cmp.Or(s.incidents[key], s.blamed[key.subject])
	}
	if i := s.incidents[key]; i != nil || key.code != restarted {
		return i
	}
	for _, p := range s.workloads[key.subject] {
		for _, c := range p.Containers {
			i := s.incidents[incidentKey{code: key.code, subject: key.subject, container: c.Name}]
			if i != nil && (c.Name == "" || key.container == "") {
				return i
			}
		}
	}
	return nil
}

// wouldShow reports whether a run collected the evidence in which an incident would appear, and names that evidence.
// If it did not, the incident's absence proves nothing.
func (s *side) wouldShow(key incidentKey, i *incident) (shows bool, evidence string) {
	ix, pods, namespace := s.Index, s.workloads[key.subject], i.Namespace
	hasEvents, hasPods := ix.Complete(kinds.Event.Plural, namespace), len(pods) > 0 || ix.Complete(kinds.Pod.Plural, namespace)
	switch key.code {
	case warned:
		return hasEvents, "events"
	case retried:
		return hasEvents || ix.Complete(readname.HelmStorage, namespace), "events or Helm's history"
	case cause.NodeNotReady.Code:
		return len(ix.Nodes()) > 0, "nodes"
	case cause.ControllerDown.Code:
		return hasPods, "pods"
	case restarted, notes.UnhealthyPod:
		return hasPods, "that pod"
	}
	if i.isOfRunningContainer && len(pods) > 0 {
		return s.hasLogOf(key.subject, key.container), "that log"
	}
	for _, p := range pods {
		for _, c := range p.Containers {
			if c.Restarts() > 0 && (c.Name == key.container || c.Name == "") {
				return s.previousLog(c) != nil, "that log"
			}
		}
	}
	return s.hasLogs() && hasPods, "that log"
}

// compareIncidents sorts the incidents by the runs that have them. One that only green runs have is not comparable if
// the failing run lacks the evidence that would show it.
func (c *comparison) compareIncidents() {
	for _, key := range slices.SortedFunc(maps.Keys(c.failure.incidents), incidentKey.compare) {
		if ours := c.failure.incidents[key]; !ours.isOfStartUp {
			c.place(key, ours)
		}
	}
	ofPasses := map[incidentKey]*incident{}
	for _, pass := range slices.Backward(c.passes) {
		maps.Copy(ofPasses, pass.incidents)
	}
	for _, key := range slices.SortedFunc(maps.Keys(ofPasses), incidentKey.compare) {
		if c.failure.find(key) != nil || ofPasses[key].isOfStartUp {
			continue
		}
		note := ofPasses[key].Note
		note.GreenRuns = c.countPasses(func(pass *side) bool { return pass.find(key) != nil })
		note.Text = "In " + greenRuns(note.GreenRuns, len(c.passes)) + ": " + note.Text
		if shows, evidence := c.failure.wouldShow(key, ofPasses[key]); !shows {
			note.Text = "This run did not collect " + evidence + ". " + note.Text
			c.NotComparable = append(c.NotComparable, note)
			continue
		}
		c.OnlyInPass = append(c.OnlyInPass, note)
	}
}

// IsFarMore reports whether a count is well above the highest of the green runs. It adds a margin, because 1 becomes 2
// or 3 by chance.
func IsFarMore(count, most int) bool { return count > 2*(most+1) }

// place adds an incident of the failing run to the right list of the diff: only in this run, in both, or not
// comparable.
func (c *comparison) place(key incidentKey, ours *incident) {
	note := ours.Note
	compared, most, sameReason := 0, 0, false
	var evidence string
	for _, pass := range c.passes {
		theirs, shows := pass.find(key), false
		shows, evidence = pass.wouldShow(key, ours)
		if theirs != nil || shows {
			compared++
		}
		if theirs != nil {
			note.GreenRuns, most = note.GreenRuns+1, max(most, theirs.count)
			sameReason = sameReason || ours.mayHaveReasonOf(theirs)
		}
	}
	into, seen := &c.OnlyInFailure, greenRuns(note.GreenRuns, max(compared, min(len(c.passes), 2)))
	switch {
	case compared == 0:
		into, note.Text = &c.NotComparable, "No green run collected "+evidence+". "+note.Text
	case note.GreenRuns == 0:
	case !sameReason:
		note.Text = "For another reason than in " + seen + ": " + note.Text
	case IsFarMore(ours.count, most):
		note.Text = fmt.Sprintf("Far more than the %d in %s: %s", most, seen, note.Text)
	case len(c.passes) > 1:
		into, note.Text = &c.InBoth, "In "+seen+" too: "+note.Text
	default:
		into = &c.InBoth
	}
	*into = append(*into, note)
}

func (i *incident) mayHaveReasonOf(other *incident) bool {
	return i.reason == other.reason || i.reason == "" || other.reason == ""
}

// compareLeads adds the leads of failed tests that are not incidents, such as rollouts and lost endpoints.
func (c *comparison) compareLeads() {
	add := func(into *[]cause.Note, leads []cause.Note) {
		for _, lead := range leads {
			isReported := func(note cause.Note) bool {
				return note.Key == lead.Key && len(note.Evidence) > 0 && message.Shape(note.Evidence[0].Text) == message.Shape(lead.Evidence[0].Text)
			}
			isIncident := lead.Code == restarted || lead.Code == warned || lead.Code == meanwhile.CodeOOMKilled
			if !isIncident && !slices.ContainsFunc(*into, isReported) && !slices.ContainsFunc(c.NotComparable, isReported) {
				*into = append(*into, lead)
			}
		}
	}
	for _, test := range c.failure.Tests {
		add(&c.OnlyInFailure, test.Leads)
		add(&c.InBoth, test.SetAside)
	}
}
