package ingest

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// This file reads a path as the name of a pod's log. Every dump script has a layout of its own, but all build it from
// the same names. So a path must name a known pod, and each word after that name must be accounted for.
// For the pod web-0, this accepts shop_web-0_app.previous.log. It rejects web-0-describe.log, and also web-0-1.log, which is of another pod.

// podNames finds the pods of one cluster by name.
type podNames struct {
	pods       map[string][]*bundle.Pod
	namespaces map[string]bool
}

func newPodNames(parts ...*bundle.Evidence) podNames {
	names := podNames{pods: map[string][]*bundle.Pod{}, namespaces: map[string]bool{}}
	for _, e := range parts {
		for _, pod := range e.Pods {
			names.add(pod)
		}
		for object := range e.All() {
			if names.namespaces[object.Namespace] = true; object.Kind == kinds.Namespace.Name {
				names.namespaces[object.Name] = true
			}
		}
	}
	for _, e := range parts {
		for _, event := range e.Events {
			if about := event.InvolvedObject; about.Kind == kinds.Pod.Name && !names.has(about.Namespace, about.Name) {
				gone := &bundle.Pod{Origin: bundle.Origin{Source: event.Origin.Source, Partial: true}}
				gone.Namespace, gone.Name = about.Namespace, about.Name
				names.add(gone)
			}
		}
	}
	delete(names.namespaces, "")
	return names
}

// add indexes a pod. If the pod is already known only from a table or as deleted, a record with containers replaces it.
func (n podNames) add(pod *bundle.Pod) {
	namesakes := n.pods[pod.Name]
	isSame := func(other *bundle.Pod) bool {
		return other.Namespace == pod.Namespace || other.Namespace == "" || pod.Namespace == ""
	}
	if i := slices.IndexFunc(namesakes, isSame); i < 0 {
		n.pods[pod.Name] = append(namesakes, pod)
	} else if len(pod.Spec.Containers) > 0 && (namesakes[i].Origin.Partial || namesakes[i].Origin.Gone()) {
		namesakes[i] = pod
	}
}

// logName is what a path says of a log.
type logName struct {
	pod *bundle.Pod
	// container is empty if the path names none.
	container string
	previous  bool
	// instance is the restart count by which the kubelet names a file, or noInstance.
	instance int
	// hasNamespace and hasID say that the path holds the pod's namespace, and its UID or its container's ID.
	hasNamespace, hasID bool
}

const noInstance = -1

// isUnique reports whether no pod of another namespace or cluster can be meant.
func (l logName) isUnique() bool { return l.hasID || hasRandomName(l.pod) }

// isDeliberate reports whether the path identifies the pod by more than a plain name.
// A file e2e.log may match a pod named e2e by chance.
func (l logName) isDeliberate() bool { return l.isUnique() || l.hasNamespace || l.container != "" }

// randomSuffix is what the API server appends to a generateName.
var randomSuffix = lazy.Regexp(`-[bcdfghjklmnpqrstvwxz24-9]{5}$`)

func hasRandomName(pod *bundle.Pod) bool { return randomSuffix.MatchString(pod.Name) }

// longestName is the most bytes that a pod's name can have.
const longestName = 253

// find returns the pod whose log a path names. The name that starts first wins, and then the longest.
func (n podNames) find(path string) (logName, bool) {
	for start := range len(path) {
		if start > 0 && isWordByte(path[start-1]) {
			continue
		}
		segment, _, _ := strings.Cut(path[start:min(len(path), start+longestName)], "/")
		for end := start + len(segment); end > start; end-- {
			if end < len(path) && isWordByte(path[end]) {
				continue
			}
			if found := n.fitting(path, start, end); len(found) > 0 {
				return found[0], len(found) == 1
			}
		}
	}
	return logName{}, false
}

// spelledOut is the layout that the manual gives, logs/NAMESPACE/POD/CONTAINER.log, with Cluster API's folder for the
// Deployment or without it.
var spelledOut = lazy.Regexp(`(?:^|/)logs/([a-z0-9-]+)/(?:([a-z0-9.-]+)/)?([a-z0-9.-]+)/([a-z0-9-]+)(\.previous)?\.log$`)

// findUnlisted reads the path of a log whose pod appears in no file.
// Such a log is worth keeping, because a controller's errors may explain another object.
func (n podNames) findUnlisted(path string) (logName, bool) {
	m := spelledOut.FindStringSubmatch(path)
	if m == nil {
		return logName{}, false
	}
	namespace, workload, name := m[1], m[2], m[3]
	if workload != "" && !strings.HasPrefix(name, workload+"-") || n.has(namespace, name) {
		return logName{}, false
	}
	pod := &bundle.Pod{}
	pod.Namespace, pod.Name = namespace, name
	return logName{pod: pod, container: m[4], previous: m[5] != "", instance: noInstance, hasNamespace: true}, true
}

func (n podNames) has(namespace, name string) bool {
	return slices.ContainsFunc(n.pods[name], func(pod *bundle.Pod) bool { return pod.Namespace == namespace })
}

// fitting returns the pods named path[start:end] that agree with the rest of the path. If the path has the namespace or
// the ID of some of them, it returns only those.
func (n podNames) fitting(path string, start, end int) (found []logName) {
	for _, pod := range n.pods[path[start:end]] {
		name := logName{pod: pod, instance: noInstance}
		if name.readAfter(path[end:]) && name.readBefore(path[:start], n.namespaces) {
			found = append(found, name)
		}
	}
	isVague := func(name logName) bool { return !name.hasNamespace && !name.hasID }
	if exact := slices.DeleteFunc(slices.Clone(found), isVague); len(exact) > 0 {
		return exact
	}
	return found
}

var (
	// fillerWords may appear in a log's path without saying which log it is.
	fillerWords   = strings.Fields("log logs txt out stdout stderr current insecure pod pods container containers init all ns namespace kubectl k8s")
	previousWords = strings.Fields("previous prev p")
	// otherOutputs matches the words that mark other saved output about a pod, as in describe-web-0.log.
	otherOutputs = lazy.Regexp(`(?i)(?:^|[^a-z])(?:desc|describes?|descriptions?|events?|env|exec|top|metrics)[^a-z]*$`)

	pathTime     = lazy.Regexp(`^(?:\d{4}-\d\d-\d\d(?:[T_ -]\d\d[:_.-]?\d\d[:_.-]?\d\dZ?)?|\d{8}[T_-]?\d{4,6}Z?|\d{8,19})`)
	pathUID      = lazy.Regexp(`^(?:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{32})`)
	containerID  = lazy.Regexp(`-([0-9a-f]{64})\.log$`)
	instanceFile = lazy.Regexp(`/(\d{1,9})\.log$`)
	// earlierFile is how Strimzi and Longhorn name the log of the previous instance.
	earlierFile = lazy.Regexp(`\.log\.[01]$`)
	// rotatedFile is an older part of a log, which the kubelet has moved aside.
	rotatedFile = lazy.Regexp(`\.log\.\d{8}-\d{6}`)
	// ownFile is what follows a pod's folder when the file or its folder is named after the container.
	ownFile = lazy.Regexp(`^(?:/|_[^/]+/)([a-z0-9-]+?)(?:[.-]previous)?(?:\.log$|/)`)
)

// readAfter reads what follows the pod's name, and reports whether it is all accounted for.
func (l *logName) readAfter(rest string) bool {
	if rotatedFile.MatchString(rest) {
		return false
	}
	containers := containerNames(l.pod)
	if m := ownFile.FindStringSubmatch(rest); m != nil && len(containers) == 0 && !isCommonWord(m[1]) {
		containers = []string{m[1]} // a row of a table does not name them
	}
	if m := containerID.FindStringSubmatch(rest); m != nil {
		return l.readWords(strings.TrimSuffix(rest, m[0]), containers) && l.readContainerID(m[1])
	}
	if m := instanceFile.FindStringSubmatch(rest); m != nil {
		l.instance, _ = strconv.Atoi(m[1]) // at most nine digits
		rest = strings.TrimSuffix(rest, m[0])
	} else if suffix := earlierFile.FindString(rest); suffix != "" {
		l.previous, rest = true, strings.TrimSuffix(rest, suffix)
	}
	return l.readWords(rest, containers)
}

// readWords reports whether each word of rest is something known about the pod, such as its container, namespace, node or
// UID, or else a filler word or a time. It notes in l what it finds.
func (l *logName) readWords(rest string, containers []string) bool {
	// The kubelet knows a static pod by the hash of its manifest.
	uid := cmp.Or(l.pod.Annotations[corev1.MirrorPodAnnotationKey], string(l.pod.UID))
	for rest = trimSeparators(rest); rest != ""; rest = trimSeparators(rest) {
		container := longestAtStart(rest, containers...)
		word := cmp.Or(container, longestAtStart(rest, l.pod.Namespace, l.pod.Name, l.pod.Spec.NodeName, uid), firstWord(rest))
		mayNameContainer := l.container == "" || l.container == l.pod.Namespace && !isCommonWord(container)
		switch {
		case word == l.pod.Namespace:
			// A container can have the same name as the namespace. The word counts as the container until another container is named.
			l.hasNamespace, l.container = l.hasNamespace || container == "", cmp.Or(l.container, container)
		case container != "" && mayNameContainer:
			l.hasNamespace, l.container = l.hasNamespace || l.container != "", container
		case word == uid:
			l.hasID = true
		case slices.Contains(previousWords, strings.ToLower(word)) && word != l.pod.Name:
			l.previous = true
		case isCommonWord(word), word == l.container, word == l.pod.Name, word == l.pod.Spec.NodeName:
		case uid == "" && pathUID.MatchString(rest):
			word = pathUID.FindString(rest)
		case pathTime.MatchString(rest) && !pathUID.MatchString(rest):
			word = pathTime.FindString(rest)
		default:
			return false
		}
		rest = rest[len(word):]
	}
	return true
}

// readContainerID reports whether an ID is that of the container's present or previous instance.
func (l *logName) readContainerID(id string) bool {
	status := statusOf(l.pod, l.container)
	if strings.HasSuffix(status.ContainerID, id) {
		l.hasID = true
	} else if last := status.LastTerminationState.Terminated; last != nil && strings.HasSuffix(last.ContainerID, id) {
		l.hasID, l.previous = true, true
	}
	return l.hasID
}

// readBefore reads what precedes the pod's name, and reports whether it fits the pod.
// Folders may have any name, such as a test's, but the nearest that is a namespace must be the pod's.
func (l *logName) readBefore(before string, namespaces map[string]bool) bool {
	folders := folderOf(before + "x")
	lead := before[len(folders):]
	if otherOutputs.MatchString(withoutFillers(lead)) && !strings.Contains(lead, l.pod.Namespace) {
		return false
	}
	// "previous" marks a previous instance only below the folders that the log shares with the file of pods.
	// In previous-run/pods.json and previous-run/web-0.log, it describes the whole dump.
	own := before[len(folderOf(before[:sharedPrefix(before, l.pod.Origin.Source)]+"x")):]
	if l.pod.Namespace != "" {
		own = strings.Replace("/"+own, "/"+l.pod.Namespace+"/", "/", 1)
	}
	l.previous = l.previous || previousMark.MatchString(own)

	// my-web-0.log may be the log of a pod my-web-0, and not of web-0.
	joined := lead[strings.LastIndexFunc(lead, func(r rune) bool { return strings.ContainsRune("_. ", r) })+1:]
	if strings.HasSuffix(joined, "--") {
		joined = ""
	}
	if word := withoutFillers(joined); word != "" && word != l.pod.Namespace && !l.isUnique() {
		return false
	}
	named := nearestNamespace(before, namespaces)
	l.hasNamespace = l.hasNamespace || named != "" && named == l.pod.Namespace
	isInOtherNamespace := !l.hasNamespace && named != "" && l.pod.Namespace != ""
	return !isInOtherNamespace || l.isUnique()
}

var previousMark = lazy.Regexp(`(?i)(?:^|[^a-z])prev(?:ious)?(?:logs?)?(?:[^a-z]|$)`)

// nearestNamespace returns the last namespace that a part of a path names, as in shop/, namespace-shop/ or logs_shop_.
func nearestNamespace(path string, namespaces map[string]bool) string {
	for _, piece := range slices.Backward(strings.FieldsFunc(path, func(r rune) bool { return strings.ContainsRune("/_. ", r) })) {
		for _, name := range []string{strings.Trim(piece, "-"), withoutFillers(piece)} {
			if namespaces[name] {
				return name
			}
		}
	}
	return ""
}

// withoutFillers drops the common words at both ends: logs-pod-shop- gives shop.
func withoutFillers(text string) string {
	words := strings.FieldsFunc(text, func(r rune) bool { return r == '-' || r == '_' })
	for len(words) > 0 && isCommonWord(words[0]) {
		words = words[1:]
	}
	for len(words) > 0 && isCommonWord(words[len(words)-1]) {
		words = words[:len(words)-1]
	}
	return strings.Join(words, "-")
}

func isCommonWord(word string) bool {
	word = strings.ToLower(word)
	return slices.Contains(fillerWords, word) || slices.Contains(previousWords, word)
}

func isWordByte(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9'
}

func trimSeparators(text string) string { return strings.TrimLeft(text, "/_-.: ") }

func firstWord(text string) string {
	end := 1
	for end < len(text) && isWordByte(text[end]) {
		end++
	}
	return text[:end]
}

// longestAtStart returns the longest of the names that a text starts with, as whole words.
func longestAtStart(text string, names ...string) (longest string) {
	for _, name := range names {
		rest, found := strings.CutPrefix(text, name)
		endsWord := rest == "" || !isWordByte(rest[0])
		if found && endsWord && len(name) > len(longest) {
			longest = name
		}
	}
	return longest
}

func containerNames(pod *bundle.Pod) (names []string) {
	for _, container := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
		names = append(names, container.Name)
	}
	for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		names = append(names, status.Name)
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "" })
}

func statusOf(pod *bundle.Pod, container string) corev1.ContainerStatus {
	for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		if status.Name == container {
			return status
		}
	}
	return corev1.ContainerStatus{}
}
