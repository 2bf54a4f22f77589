package analyze

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/analyze/internal/meanwhile"
	"github.com/inquest/inquest/analyze/internal/trace"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/order"
)

// This file gathers the status, events and logs that a report shows beside the verdict.

// Details is the evidence behind a verdict, scrubbed and cut to a size that a page can hold.
type Details struct {
	// Objects starts with those that the verdict mentions.
	Objects []Detail
	// Output is the end of what the test printed.
	Output []Line
	// Messages holds each failed test's multi-line message, by the test's name. Test.Message has the same text
	// shortened to one line.
	Messages map[string][]Line
	// Moments are the containers' restarts and the Warning events, oldest first.
	Moments []Moment
	// LeftOut counts the objects that were dropped for lack of room, and MomentsLeftOut the oldest moments that were
	// dropped.
	LeftOut, MomentsLeftOut int
}

// Detail holds the status, events and logs of one object.
type Detail struct {
	Ref
	Cluster string
	// Unit is the release or root that it belongs to, if any.
	Unit   Ref
	Images []string
	// Facts sum it up in inquest's words, such as a Service's endpoints or what holds a release back.
	Facts []Line
	// Status holds its conditions, and the state of its containers.
	Status, Events []Line
	// Attempts are a release's failed attempts, labelled with their reason. TimedOut is set if one ran out of time.
	Attempts []Line
	TimedOut bool
	// Callers are the lines in which clients log that they cannot reach a Service.
	Callers []Citation
	Logs    []LogEnd
}

// Line is one condition, event or line of a log.
type Line struct {
	// Last is set if it happened again after Time.
	Time, Last metav1.Time
	// Label is a condition's type and status, an event's reason or a container's name. A log's line has none.
	Label, Text string
	// QuotedBy are the citations that quote this line of a log.
	QuotedBy []Citation
	// Skipped, if not zero, makes this a placeholder for that many omitted lines.
	Skipped int
}

// LogEnd is the end of a log, and the parts before it that the verdict quotes.
type LogEnd struct {
	Container, Source string
	Previous          bool
	Lines             []Line
}

// Moment is a point on the page's timeline. Its Kind is "restart" or "warning".
type Moment struct {
	// Last is set if it happened again after Time.
	Time, Last  metav1.Time
	Kind, Text  string
	About, Unit Ref
	Cluster     string
}

const (
	// detailBytes bounds the size of all details. Each line counts as its text plus lineCost bytes.
	detailBytes, lineCost = 1 << 20, 60
	podsPerUnit           = 5
	mostMoments           = 2000
)

// depth is how much of one object is shown.
type depth struct{ events, logLines int }

// An object that the verdict mentions is shown in more depth than the others.
var ofCited, ofOthers = depth{30, 150}, depth{10, 20}

// Inspect is Compare, and also sets the verdict's Details.
func (internalAPI) Inspect(failure *bundle.Evidence, passes ...*bundle.Evidence) *Verdict {
	run := compareAll(failure, passes)
	for _, c := range run.clusters {
		inspect(c)
	}
	return run.combined()
}

// inspect finishes the verdict on one cluster, and sets its Details.
func inspect(run judged) {
	v := run.finished()
	in := &inspector{Details: &Details{}, seen: map[cluster.Key]bool{}, quotes: map[string][]Citation{}, cited: map[string]bool{}, noted: map[Citation]bool{}}
	in.addQuotes(v.citations())
	in.lookAt(run.Result)
	if output := run.Index.Evidence().Output; output != nil {
		in.Output = in.logEnd(output, ofCited.logLines).Lines
	}
	in.addMessages(run.Tests)
	in.addRootsAndLeads(run.earlier, v)
	in.addCited(run.Tests, v)
	in.addCalledServices()
	in.addUnits()
	in.addMoments()
	tidy(run.Index.Scrub, reflect.ValueOf(in.Details))
	v.Details = in.Details
}

// inspector gathers the Details of one cluster.
type inspector struct {
	*trace.Result
	*Details
	pods map[cluster.Key]*cluster.Pod
	// writers has the pod of each log, by the log's source.
	writers map[string]*cluster.Pod
	// callers has the Services that findings lead to, each with the lines that clients logged about it.
	callers map[cluster.Key][]Citation
	seen    map[cluster.Key]bool
	bytes   int
	// quotes holds the citations of each file, and cited the titles of the objects that citations name.
	quotes map[string][]Citation
	cited  map[string]bool
	// noted has the citations that are in quotes already.
	noted map[Citation]bool
}

// citations returns all evidence that the verdict quotes, for its roots and for its findings.
func (v *Verdict) citations() (all []Citation) {
	findings := slices.Concat(v.Doubts, v.Notes)
	for _, test := range v.Tests {
		findings = append(findings, test.Meanwhile...)
	}
	if d := v.Comparison; d != nil {
		findings = slices.Concat(findings, d.OnlyInFailure, d.InBoth)
	}
	for _, root := range v.Roots {
		all = append(all, root.Evidence...)
	}
	for _, finding := range findings {
		all = append(all, finding.Evidence...)
	}
	return all
}

// addQuotes records the file and the object that each citation refers to. A citation's source is either a file name or
// a phrase such as "Failed event of Pod shop/web in events.json".
func (in *inspector) addQuotes(citations []Citation) {
	for _, citation := range citations {
		file := citation.Source
		if object, rest, namesBoth := strings.Cut(citation.Source, " in "); namesBoth && !isOfLog(citation) {
			if _, title, isEvent := strings.Cut(object, " event of "); isEvent {
				object = title
			}
			file, in.cited[object] = rest, true
		}
		if !in.noted[citation] {
			in.quotes[file], in.noted[citation] = append(in.quotes[file], citation), true
		}
	}
}

// lookAt sets the state of the cluster from which details are taken.
func (in *inspector) lookAt(r *trace.Result) {
	in.Result, in.pods, in.writers = r, map[cluster.Key]*cluster.Pod{}, map[string]*cluster.Pod{}
	for _, p := range r.Index.Pods() {
		in.pods[p.Key] = p
		for _, log := range r.Index.Logs(p) {
			in.writers[log.Origin.Source] = p
		}
	}
	in.findCallers()
}

// addRootsAndLeads adds the objects that explain each failed test, as they were when it failed: first those of the
// roots, then those of the leads. A root that is still present in the final state is shown as it is in that state.
func (in *inspector) addRootsAndLeads(states []*earlierState, v *Verdict) {
	final := in.Result
	defer in.lookAt(final)
	addRoots := func(r *trace.Result, isEarlier bool) {
		in.lookAt(r)
		for _, n := range r.Roots() {
			if slices.ContainsFunc(v.Roots, func(root Root) bool { return root.Ref == n.Ref && (root.AsOf != nil) == isEarlier }) {
				in.addRoot(n)
			}
		}
	}
	addRoots(final, false)
	for _, then := range states {
		addRoots(then.Result, true)
	}
	for _, then := range states {
		in.lookAt(then.Result)
		failedThen := list.Where(then.Tests, func(test meanwhile.Test) bool { return slices.Contains(then.tests, then.nameOf(test.Test)) })
		in.addWithPods(leadsOf(failedThen))
	}
}

// addRoot adds the details of a root, its culprit, the objects on its trail, and the pods whose logs it quotes.
func (in *inspector) addRoot(root *trace.Node) {
	in.add(root.Finding.Culprit.Key, root.Ref, ofCited)
	in.add(root.Key, root.Ref, ofCited)
	for _, step := range root.Trail() {
		in.add(step.Key, root.Ref, ofCited)
	}
	// An operator's error is in a pod that is not on the trail.
	for _, citation := range root.Finding.Evidence {
		if p := in.writers[citation.Source]; p != nil {
			in.add(p.Key, root.Ref, ofCited)
		}
	}
}

// addCited adds the objects that the verdict mentions, before others can use up the room.
func (in *inspector) addCited(tests []meanwhile.Test, v *Verdict) {
	isCited := leadsOf(tests)
	for _, finding := range slices.Concat(v.Doubts, v.Notes) {
		isCited[finding.Ref] = true
	}
	for source, p := range in.writers {
		if in.quotes[source] != nil {
			isCited[p.Ref] = true
		}
	}
	for _, o := range in.Index.Objects() {
		if in.cited[o.Title()] {
			isCited[o.Ref] = true
		}
	}
	in.addWithPods(isCited)
}

func leadsOf(tests []meanwhile.Test) map[Ref]bool {
	isLead := map[Ref]bool{}
	for _, test := range tests {
		for _, lead := range test.Leads {
			isLead[lead.Ref] = true
		}
	}
	return isLead
}

func (in *inspector) addWithPods(isCited map[Ref]bool) {
	for _, o := range in.Index.Objects() {
		if isCited[o.Ref] || in.pods[o.Key] != nil && isCited[o.Top().Ref] {
			in.add(o.Key, in.unitOf(o), ofCited)
		}
	}
}

// addUnits adds the roots, then the units that are not ready, then the rest.
func (in *inspector) addUnits() {
	rank := func(n *trace.Node) int {
		return slices.Index([]string{StateRoot, StateInProgress, StateBlocked, StateUnknown, StateReady}, stateOf(n))
	}
	nodes := slices.SortedStableFunc(slices.Values(in.Nodes), func(a, b *trace.Node) int { return rank(a) - rank(b) })
	for _, n := range nodes {
		in.add(n.Key, n.Ref, ofOthers)
		pods := slices.Clone(n.Pods)
		slices.SortStableFunc(pods, func(a, b *cluster.Pod) int { return order.FalseFirst(a.Fine(), b.Fine()) })
		for i, p := range pods {
			if i < podsPerUnit {
				in.add(p.Key, n.Ref, ofOthers)
			} else if !in.seen[p.Key] {
				in.LeftOut++
			}
		}
	}
}

func (in *inspector) unitOf(o *cluster.Object) Ref {
	if owner := in.OwnerOf(o); owner != nil {
		return owner.Ref
	}
	return Ref{}
}

// add adds the details of one object, once. d says how many events and log lines to keep. When the details have reached
// their size limit, it only counts the object as left out.
func (in *inspector) add(key cluster.Key, unit Ref, d depth) {
	if in.seen[key] {
		return
	}
	if in.seen[key] = true; in.bytes > detailBytes {
		in.LeftOut++
		return
	}
	detail := Detail{Ref: key.Ref, Unit: unit, Facts: in.facts(key), Events: in.events(key, d.events), Callers: in.callers[key]}
	if n := in.Node(key); n != nil && n.IsRelease() {
		detail.Attempts, detail.TimedOut = in.attempts(n, d.events)
	}
	if o := in.Index.Object(key); o != nil {
		detail.Status = in.conditions(o)
	}
	if p := in.pods[key]; p != nil {
		detail.Status, detail.Images = in.podStatus(p)
		for _, log := range in.Index.Logs(p) {
			detail.Logs = append(detail.Logs, in.logEnd(log, d.logLines))
		}
	}
	if len(detail.Facts)+len(detail.Status)+len(detail.Events)+len(detail.Attempts)+len(detail.Logs) > 0 {
		in.Objects = append(in.Objects, detail)
	}
}

// addMoments lists the restarts and warning events in time order, and keeps the latest mostMoments of them.
func (in *inspector) addMoments() {
	ix := in.Index
	for _, p := range ix.Pods() {
		for _, c := range p.Containers {
			if exit := c.LastExit(); exit != nil && c.Restarts() > 0 {
				text := fmt.Sprintf("%s: %s, exitCode %d", c.Name, exit.Reason, exit.ExitCode)
				in.Moments = append(in.Moments, Moment{Time: cluster.Stamp(exit.FinishedAt.Time), Kind: "restart", Text: text, About: p.Ref, Unit: in.unitOf(p.Object)})
			}
		}
	}
	for _, key := range ix.WithEvents() {
		for _, e := range ix.AllEvents(key) {
			if e.Type == "Warning" {
				in.Moments = append(in.Moments, Moment{
					Time: cluster.Stamp(e.First), Last: repeatedUntil(e.First, e.Last), Kind: "warning", Text: withCount(e.Reason, e.Times),
					About: key.Ref, Unit: in.unitOf(ix.Object(key)),
				})
			}
		}
	}
	in.Moments = slices.DeleteFunc(in.Moments, func(m Moment) bool { return m.Time.IsZero() })
	slices.SortStableFunc(in.Moments, func(a, b Moment) int { return cmp.Compare(a.Time.Unix(), b.Time.Unix()) })
	in.MomentsLeftOut = max(0, len(in.Moments)-mostMoments)
	in.Moments = in.Moments[in.MomentsLeftOut:]
}
