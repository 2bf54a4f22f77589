package paste

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/ingest/text/output"
	tables "github.com/inquest/inquest/internal/ingest/text/table"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/message"
)

var (
	namedPod    = lazy.Regexp(`Successfully assigned ([^/\s]+)/(\S+) to| in pod ([^_\s]+)_([^(\s]+)\(`)
	helmLogLine = lazy.Regexp(`^\d{4}-\d\d-\d\dT[\d:.]+Z: `)
)

func (r *reader) readEvent(text string) int {
	row := tables.EventIn(text)
	if row == nil {
		return 0
	}
	r.closeTable()
	event := &bundle.Event{Origin: r.origin()}
	event.Type, event.Reason, event.Message, event.Count = row.Type, row.Reason, row.Message, row.Count
	event.InvolvedObject.FieldPath = row.FieldPath
	more := r.continuation()
	event.Message += more.text
	r.setSubject(event, row)
	r.setAge(&event.LastTimestamp, row.Last)
	r.setAge(&event.FirstTimestamp, row.First)
	if age, ok := output.ParseAge(row.Last); ok && event.InvolvedObject.Kind == "HelmRelease" {
		r.clocks.current().events = append(r.clocks.current().events, agedEvent{event, age})
	}
	r.found.addEvent(event)
	return 1 + more.lines
}

type extension struct {
	text  string
	lines int
}

// continuation returns the rest of a message that describe prints unindented: Helm's list of errors, and its log tail.
func (r *reader) continuation() (more extension) {
	var pending string
	for i := r.at + 1; i < len(r.lines) && i-r.at < 60; i++ {
		text := strings.TrimSpace(r.lines[i].Text)
		isHelmsLog := text == "Last Helm logs:" || helmLogLine.MatchString(text)
		isFirstListed := strings.HasPrefix(text, "* ") && strings.HasSuffix(r.lines[i-1].Text, "occurred:")
		isListedError := isFirstListed || strings.HasPrefix(r.lines[i].Text, "\t* ")
		switch {
		case text == "":
			pending += "\n"
		case isHelmsLog, isListedError:
			more, pending = extension{more.text + pending + "\n" + text, i - r.at}, ""
		case pending == "" && r.continuesEvent(i):
			more = extension{more.text + " " + text, i - r.at}
		default:
			return more
		}
	}
	return more
}

// mountOutput matches the lines that the kubelet adds to the error of a mount.
var mountOutput = lazy.Regexp(`^(Mounting command|Mounting arguments|Output): `)

// continuesEvent reports whether a line is more of the current event's message. It is if a terminal or an editor has
// wrapped the row, or if the line above ends in a colon.
func (r *reader) continuesEvent(i int) bool {
	const leastPadding = 8
	line := r.lines[i].Text
	text := strings.TrimSpace(line)
	if tables.EventIn(text) != nil || isFence(text) || isTyped(text) {
		return false
	}
	return indentOf(line) > indentOf(r.lines[r.at].Text)+leastPadding || strings.HasSuffix(r.lines[i-1].Text, ":") || mountOutput.MatchString(text)
}

var kindsByReporter = map[string]string{
	"helm-controller": "HelmRelease", "kustomize-controller": "Kustomization", "source-controller": "HelmChart",
	"persistentvolume-controller": "PersistentVolumeClaim", "replicaset-controller": "ReplicaSet", "deployment-controller": "Deployment",
	"daemonset-controller": "DaemonSet", "statefulset-controller": "StatefulSet", "job-controller": "Job",
	"service-controller": "Service", "horizontal-pod-autoscaler": "HorizontalPodAutoscaler",
}

// setSubject records what an event is about, if its row, its message, the description above it or the command names that.
// row is nil for an error that was quoted alone. The object above such an error need not be its owner, so it is only noted in Origin.Subject.
func (r *reader) setSubject(event *bundle.Event, row *tables.Event) {
	cells := cmp.Or(row, &tables.Event{})
	reporter := cells.Reporter
	about := bundle.Ref{Kind: cmp.Or(kindsByReporter[reporter], "Pod")}
	fromNodeOrScheduler := strings.HasPrefix(reporter, "kubelet") || strings.HasSuffix(reporter, "scheduler")
	aboutPod := row == nil || fromNodeOrScheduler || podTrouble.MatchString(event.Message)
	var above bundle.Ref
	for _, candidate := range []bundle.Ref{r.command.target, r.subject} {
		if canHaveEvent(candidate, about.Kind, aboutPod) {
			above = candidate
		}
	}
	pod := namedPod.FindStringSubmatch(event.Message)
	release, namesRelease := message.Release(event.Message)
	switch resource, name, _ := strings.Cut(cells.Object, "/"); {
	case name != "":
		about = bundle.Ref{Kind: kindOf(resource), Namespace: cmp.Or(cells.Namespace, r.command.namespaceOfEvents()), Name: name}
	case pod != nil:
		about = bundle.Ref{Kind: "Pod", Namespace: pod[1] + pod[4], Name: pod[2] + pod[3]}
		r.subject = about
	case row == nil:
		event.Origin.Subject = above
	case above.Name != "":
		about = above
	case namesRelease:
		about, event.Origin = r.installerOf(release)
		r.subject = about
	case !aboutPod && about.Kind == "Pod" && isOperatorsWarning(row):
		about.Kind = bundle.AnyKind
	}
	if about.Kind == "Node" {
		about.Namespace = ""
	}
	event.InvolvedObject = corev1.ObjectReference{Kind: about.Kind, Namespace: about.Namespace, Name: about.Name, FieldPath: event.InvolvedObject.FieldPath}
	if cells.Object == "" && about.Name != "" {
		r.nameEarlierRows(about)
	}
}

// podReasons are the reasons of a pod's warnings that come from others than the kubelet and the default scheduler.
var podReasons = []string{"FailedScheduling", "Unschedulable", "FailedAttachVolume", "NodeNotReady", "Evicted", "Failed", "BackOff", "Unhealthy", "FailedMount"}

// isOperatorsWarning reports whether a row is a warning that names its reporter and whose reason is not a usual one for a pod.
func isOperatorsWarning(row *tables.Event) bool {
	return row.Type == corev1.EventTypeWarning && row.Reporter != "" && !slices.Contains(podReasons, row.Reason)
}

// namespaceOfEvents returns the command's namespace, unless it lists pods and so cannot have printed the events below it.
func (c command) namespaceOfEvents() string {
	if listsPods := c.target.Name == "" && kinds.Named(c.target.Kind) == kinds.Pod; listsPods {
		return ""
	}
	return c.target.Namespace
}

// canHaveEvent reports whether an event can be about an object. kind is the kind that its reporter suggests, or Pod for an
// unknown reporter. aboutPod is set if the reporter or the message shows that the event really is about a pod.
func canHaveEvent(object bundle.Ref, kind string, aboutPod bool) bool {
	switch {
	case object.Name == "":
		return false
	case object.Kind == kind:
		return true
	case kind == "HelmChart":
		return strings.HasSuffix(object.Kind, "Repository") // source-controller reports on these too
	case kind != "Pod" || object.Kind == "Release":
		return false
	}
	return !aboutPod || object.Kind == "Node" // the kubelet reports on its node too
}

// nameEarlierRows passes a name on to the rows above in the same list of events, which were read before any row gave it.
func (r *reader) nameEarlierRows(about bundle.Ref) {
	for _, event := range slices.Backward(r.found.Events) {
		earlier := &event.InvolvedObject
		if earlier.Name != "" || earlier.Kind != about.Kind || event.Origin.Subject.Name != "" {
			return
		}
		if isQuotedAlone := event.Prose != ""; isQuotedAlone {
			event.Origin.Subject = about
		} else {
			earlier.Namespace, earlier.Name = about.Namespace, about.Name
		}
	}
}
