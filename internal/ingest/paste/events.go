package paste

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/kube/message"
)

const (
	seenPattern = `(?P<last>` + agePattern + `)(?: \(x(?P<count>\d+) over (?P<first>` + agePattern + `)\))?`
	typePattern = `(?P<type>Normal|Warning)\s+(?P<reason>\w+)`
	// fromPattern is a reporter: "kubelet", "kubelet, node-1", or the blank that the new event API leaves.
	fromPattern = `(?:(?P<from>[a-z][-a-z0-9./_]*(?:, \S+)?)\s{2,}|(?P<from2>kubelet|[-a-z]+-(?:controller|scheduler))\s)?\s*`
)

// The rows of kubectl describe, and of kubectl get events, kubectl events and flux events.
var eventRows = []*lazy.Pattern{
	lazy.Regexp(`^(?:(?P<namespace>[a-z0-9][-a-z0-9]*)\s+)?` + seenPattern + `\s+` + typePattern + `\s+(?P<object>[A-Za-z.]+/\S+)\s+(?P<message>.*)$`),
	lazy.Regexp(`^` + typePattern + `\s+` + seenPattern + `\s+` + fromPattern + `(?P<message>.*)$`),
}

var (
	// wideColumns are what -o wide puts around the message: the subobject and source before, and more after.
	wideColumns = lazy.Regexp(`^(?:(spec\.\w+\{[^}]+\})\s+)?(?:[a-z][-a-z0-9./_]*(?:, \S+)?\s{2,})?(.*?)\s{2,}(` + agePattern + `)\s+(\d+)\s+\S+\.[0-9a-f]+$`)
	namedPod    = lazy.Regexp(`Successfully assigned ([^/\s]+)/(\S+) to| in pod ([^_\s]+)_([^(\s]+)\(`)
	helmLogLine = lazy.Regexp(`^\d{4}-\d\d-\d\dT[\d:.]+Z: `)
)

func groups(pattern *lazy.Pattern, text string) map[string]string {
	match := pattern.FindStringSubmatch(text)
	if match == nil {
		return nil
	}
	named := map[string]string{}
	for i, name := range pattern.SubexpNames() {
		named[name] = match[i]
	}
	return named
}

func eventRow(text string) map[string]string {
	if !strings.Contains(text, "Normal") && !strings.Contains(text, "Warning") {
		return nil
	}
	for _, pattern := range eventRows {
		if row := groups(pattern, strings.ReplaceAll(text, "\t", "  ")); row != nil {
			return row
		}
	}
	return nil
}

func (r *reader) readEvent(text string) int {
	row := eventRow(text)
	if row == nil {
		return 0
	}
	r.closeTable()
	event := &bundle.Event{Origin: r.origin()}
	event.Type, event.Reason, event.Message = row["type"], row["reason"], row["message"]
	if m := wideColumns.FindStringSubmatch(event.Message); m != nil && row["object"] != "" {
		event.InvolvedObject.FieldPath, event.Message, row["first"], row["count"] = m[1], m[2], m[3], m[4]
	}
	more := r.continuation()
	event.Message += more.text
	r.setSubject(event, row)
	// A count of zero says that the row does not show how often, or since when, the event has happened.
	if count, err := strconv.ParseInt(row["count"], 10, 32); err == nil || row["object"] == "" {
		event.Count = max(int32(count), 1)
	}
	r.setAge(&event.LastTimestamp, row["last"])
	r.setAge(&event.FirstTimestamp, cmp.Or(row["first"], row["last"]))
	if age, ok := parseAge(row["last"]); ok && event.InvolvedObject.Kind == "HelmRelease" {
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
		switch {
		case text == "":
			pending += "\n"
		case text == "Last Helm logs:", helmLogLine.MatchString(text), strings.HasPrefix(r.lines[i].Text, "\t* "), strings.HasPrefix(text, "* ") && strings.HasSuffix(r.lines[i-1].Text, "occurred:"):
			more, pending = extension{more.text + pending + "\n" + text, i - r.at}, ""
		case pending == "" && indentOf(r.lines[i].Text) > indentOf(r.lines[r.at].Text)+8 && eventRow(text) == nil: // wrapped by a terminal or an editor
			more = extension{more.text + " " + text, i - r.at}
		default:
			return more
		}
	}
	return more
}

var kindsByReporter = map[string]string{
	"helm-controller": "HelmRelease", "kustomize-controller": "Kustomization", "source-controller": "HelmChart",
	"persistentvolume-controller": "PersistentVolumeClaim", "replicaset-controller": "ReplicaSet", "deployment-controller": "Deployment",
	"daemonset-controller": "DaemonSet", "statefulset-controller": "StatefulSet", "job-controller": "Job",
}

// setSubject records what an event is about, if its row, its message, the description above it or the command names that.
// row is nil for an error that was quoted alone. The object above such an error need not be its owner, so it is only noted in Origin.Subject.
func (r *reader) setSubject(event *bundle.Event, row map[string]string) {
	reporter := row["from"] + row["from2"]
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
	switch resource, name, _ := strings.Cut(row["object"], "/"); {
	case name != "":
		about = bundle.Ref{Kind: kindOf(resource), Namespace: cmp.Or(row["namespace"], r.command.target.Namespace), Name: name}
	case pod != nil:
		about = bundle.Ref{Kind: "Pod", Namespace: pod[1] + pod[4], Name: pod[2] + pod[3]}
		r.subject = about
	case row == nil:
		event.Origin.Subject = above
	case above.Name != "":
		about = above
	case namesRelease:
		about = r.found.releaseOf(release)
		r.subject = about
	}
	if about.Kind == "Node" {
		about.Namespace = ""
	}
	event.InvolvedObject = corev1.ObjectReference{Kind: about.Kind, Namespace: about.Namespace, Name: about.Name, FieldPath: event.InvolvedObject.FieldPath}
	if row["object"] == "" && about.Name != "" {
		r.nameEarlierRows(about)
	}
}

// canHaveEvent reports whether an event can be about an object. kind is what its reporter suggests, which is Pod for an unknown reporter.
// aboutPod is set if the reporter or the message really is one of a pod.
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
