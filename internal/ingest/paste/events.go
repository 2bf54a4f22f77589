package paste

import (
	"cmp"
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

// setSubject works out what an event is about: from its row, its message, the description above it or the command.
func (r *reader) setSubject(event *bundle.Event, row map[string]string) {
	about := bundle.Ref{Kind: cmp.Or(kindsByReporter[row["from"]+row["from2"]], "Pod")}
	aboutPod := row == nil || strings.HasPrefix(row["from"]+row["from2"], "kubelet") || strings.HasSuffix(row["from"]+row["from2"], "scheduler") || podTrouble.MatchString(event.Message)
	fits := func(ref bundle.Ref) bool {
		return ref.Name != "" && (ref.Kind == about.Kind || about.Kind == "HelmChart" && strings.HasSuffix(ref.Kind, "Repository") ||
			about.Kind == "Pod" && ref.Kind != "Release" && (!aboutPod || ref.Kind == "Node"))
	}
	pod := namedPod.FindStringSubmatch(event.Message)
	release, namesRelease := message.Release(event.Message)
	switch resource, name, _ := strings.Cut(row["object"], "/"); {
	case name != "":
		about = bundle.Ref{Kind: kindOf(resource), Namespace: cmp.Or(row["namespace"], r.command.target.Namespace), Name: name}
	case pod != nil:
		about = bundle.Ref{Kind: "Pod", Namespace: pod[1] + pod[4], Name: pod[2] + pod[3]}
		r.subject = about
	case fits(r.subject):
		about = r.subject
	case fits(r.command.target):
		about = r.command.target
	case namesRelease:
		about = r.found.releaseOf(release)
		r.subject = about
	}
	if about.Kind == "Node" {
		about.Namespace = ""
	}
	event.InvolvedObject = corev1.ObjectReference{Kind: about.Kind, Namespace: about.Namespace, Name: about.Name, FieldPath: event.InvolvedObject.FieldPath}
	// Earlier rows of the same description could not know whom they were about.
	for i := len(r.found.Events) - 1; row["object"] == "" && about.Name != "" && i >= 0; i-- {
		earlier := &r.found.Events[i].InvolvedObject
		if earlier.Name != "" || earlier.Kind != about.Kind {
			break
		}
		earlier.Namespace, earlier.Name = about.Namespace, about.Name
	}
}
