package analyze

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/trace"
	"github.com/inquest/inquest/analyze/internal/when"
	"github.com/inquest/inquest/internal/kube/tools"
)

// This file turns an object's status and events into lines. It keeps the API's own names for fields and reasons.

func (in *inspector) line(at time.Time, label, text string) Line {
	line := Line{Time: cluster.Stamp(at), Label: strings.TrimSpace(label), Text: in.Index.Quote(text)}
	in.bytes += len(line.Label) + len(line.Text) + lineCost
	return line
}

// conditions returns a line for each of an object's conditions, and for a custom resource's phase, state and message.
func (in *inspector) conditions(o *cluster.Object) (lines []Line) {
	for _, c := range o.Conditions() {
		lines = append(lines, in.line(c.LastTransitionTime.Time, fmt.Sprintf("%s=%s %s", c.Type, c.Status, c.Reason), c.Message))
	}
	if node := o.Node(); node != nil {
		for _, c := range node.Status.Conditions {
			lines = append(lines, in.line(c.LastTransitionTime.Time, fmt.Sprintf("%s=%s %s", c.Type, c.Status, c.Reason), c.Message))
		}
	}
	if o.Resource() != nil {
		common := []string{"phase", "state", "message", "sync.status", "health.status", "health.message"}
		for _, path := range slices.Concat(common, tools.StatusFields("phase"), tools.StatusFields("message")) {
			for _, text := range o.Fields().Texts("status." + path) {
				lines = append(lines, in.line(time.Time{}, path, text))
			}
		}
	}
	return lines
}

// podStatus returns the lines for a pod's phase, its unmet conditions and its containers' states, and the images that
// it uses.
func (in *inspector) podStatus(p *cluster.Pod) (lines []Line, images []string) {
	if p.Status.Phase != "" {
		lines = append(lines, in.line(time.Time{}, string(p.Status.Phase)+" "+p.Status.Reason, p.Status.Message))
	}
	for _, c := range p.Status.Conditions {
		if c.Status != corev1.ConditionTrue || c.Type == corev1.PodReady {
			lines = append(lines, in.line(c.LastTransitionTime.Time, fmt.Sprintf("%s=%s %s", c.Type, c.Status, c.Reason), c.Message))
		}
	}
	for _, c := range p.Containers {
		if c.Image != "" && !slices.Contains(images, c.Image) {
			images = append(images, c.Image)
		}
		if waiting := c.Waiting(); waiting.Reason != "" {
			lines = append(lines, in.line(time.Time{}, c.Name+" "+waiting.Reason, waiting.Message))
		}
		if exit := c.LastExit(); exit != nil {
			label := fmt.Sprintf("%s %s, exitCode %d, restartCount %d", c.Name, exit.Reason, exit.ExitCode, c.Restarts())
			lines = append(lines, in.line(exit.FinishedAt.Time, label, exit.Message))
		}
	}
	return lines, images
}

// firstAndLast turns at most limit items into lines. A third of the limit goes to the earliest items, which include the
// first failure, and the rest to the latest.
func firstAndLast[T any](items []T, limit int, lineOf func(T) Line) (lines []Line) {
	for i, item := range items {
		if first := limit / 3; i >= first && i < len(items)-(limit-first) {
			lines = skip(lines)
			continue
		}
		lines = append(lines, lineOf(item))
	}
	return lines
}

// skip counts a line that is left out.
func skip(lines []Line) []Line {
	if len(lines) == 0 || lines[len(lines)-1].Skipped == 0 {
		lines = append(lines, Line{})
	}
	lines[len(lines)-1].Skipped++
	return lines
}

func (in *inspector) events(key cluster.Key, limit int) []Line {
	events := slices.SortedStableFunc(slices.Values(in.Index.Events(key)), func(a, b *cluster.Event) int {
		return cmp.Or(cmp.Compare(a.First.Unix(), b.First.Unix()), cmp.Compare(nanosecondOf(a), nanosecondOf(b)), a.Origin.Line-b.Origin.Line)
	})
	return firstAndLast(events, limit, func(e *cluster.Event) Line {
		line := in.line(e.First, withCount(e.Type+" "+e.Reason, e.Times), e.Message)
		line.Last = repeatedUntil(e.First, e.Last)
		return line
	})
}

// nanosecondOf orders the events of one second. Most timestamps have no fraction, but client-go ends an event's name
// with the time in hexadecimal nanoseconds, as in "web-1.18f4c1f039e1375c".
func nanosecondOf(e *cluster.Event) int64 {
	if at, err := strconv.ParseInt(e.Name[strings.LastIndex(e.Name, ".")+1:], 16, 64); err == nil {
		return at
	}
	return e.First.UnixNano()
}

func withCount(label string, times int) string {
	if times > 1 {
		return fmt.Sprintf("%s (x%d)", label, times)
	}
	return label
}

// repeatedUntil returns when something last happened, or zero if that is in the same second as the first time.
func repeatedUntil(first, last time.Time) metav1.Time {
	if last.Unix() <= first.Unix() {
		return metav1.Time{}
	}
	return cluster.Stamp(last)
}

// attempts lists each failed attempt once, although an event, the status and Helm's storage may all record it.
func (in *inspector) attempts(n *trace.Node, limit int) (lines []Line, timedOut bool) {
	type attempt struct {
		reason, text string
		first, last  time.Time
	}
	var attempts []attempt
	for _, f := range n.FailedAttempts() {
		timedOut = timedOut || f.TimedOut
		if i := len(attempts) - 1; i >= 0 && attempts[i].reason == f.Reason && f.First.Sub(attempts[i].first) <= when.SameMoment {
			attempts[i].text, attempts[i].last = cmp.Or(attempts[i].text, f.Err), when.Latest(attempts[i].last, f.Last)
			continue
		}
		attempts = append(attempts, attempt{f.Reason, f.Err, f.First, f.Last})
	}
	return firstAndLast(attempts, limit, func(a attempt) Line {
		line := in.line(a.first, a.reason, a.text)
		if a.last.Sub(a.first) > when.SameMoment {
			line.Last = cluster.Stamp(a.last)
		}
		return line
	}), timedOut
}
