package analyze

import (
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/message"
	"github.com/inquest/inquest/internal/kube/record"
	"github.com/inquest/inquest/internal/kube/tools"
)

// This file turns an object's status, events and logs into lines. It keeps the API's own names for fields and reasons.

func (in *inspector) line(at time.Time, label, text string) Line {
	line := Line{cluster.Stamp(at), strings.TrimSpace(label), in.Index.Quote(text)}
	in.bytes += len(line.Label) + len(line.Text) + lineCost
	return line
}

func (in *inspector) conditions(o *cluster.Object) (lines []Line) {
	for _, c := range o.Conditions() {
		lines = append(lines, in.line(c.LastTransitionTime.Time, fmt.Sprintf("%s=%s %s", c.Type, c.Status, c.Reason), c.Message))
	}
	if node := o.Node(); node != nil {
		for _, c := range node.Status.Conditions {
			lines = append(lines, in.line(c.LastTransitionTime.Time, fmt.Sprintf("%s=%s %s", c.Type, c.Status, c.Reason), c.Message))
		}
	}
	if service := o.Service(); service != nil {
		lines = append(lines, in.line(time.Time{}, "selector", labels.Set(service.Spec.Selector).String()))
		for _, port := range service.Spec.Ports {
			lines = append(lines, in.line(time.Time{}, "port", fmt.Sprintf("%d/%s, targetPort %s", port.Port, port.Protocol, port.TargetPort.String())))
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

// events returns at most limit events: the first third, where the first failure is, and then the latest.
func (in *inspector) events(key cluster.Key, limit int) (lines []Line) {
	events := in.Index.Events(key)
	for i, e := range events {
		if first := limit / 3; i >= first && i < len(events)-(limit-first) {
			lines = in.skip(lines)
			continue
		}
		label := e.Type + " " + e.Reason
		if e.Times > 1 {
			label += fmt.Sprintf(" (x%d)", e.Times)
		}
		lines = append(lines, in.line(e.First, label, e.Message))
	}
	return lines
}

// skipped stands for lines that are left out.
const skipped = "…"

func (in *inspector) skip(lines []Line) []Line {
	if len(lines) > 0 && lines[len(lines)-1].Text == skipped {
		return lines
	}
	return append(lines, Line{Text: skipped})
}

// logEnd returns the last limit lines of a log, and a few lines around each that the verdict quotes.
func (in *inspector) logEnd(log *bundle.Log, limit int) LogEnd {
	const around, longest = 5, 1000
	end := LogEnd{Container: log.Container, Source: log.Origin.Source, Previous: log.Previous}
	raw := strings.Split(strings.TrimRight(in.Index.Tail(log), "\n"), "\n")
	var quoted []int
	for _, quote := range in.quotes[log.Origin.Source] {
		for i, line := range slices.Backward(raw) {
			if _, text := message.SplitTimestamp(line); record.IsQuotedBy(text, quote) {
				quoted = append(quoted, i)
				break
			}
		}
	}
	for i, line := range raw {
		if i < len(raw)-limit && !slices.ContainsFunc(quoted, func(at int) bool { return max(at-i, i-at) <= around }) {
			end.Lines = in.skip(end.Lines)
			continue
		}
		at, text := message.SplitTimestamp(strings.TrimRight(line, "\r"))
		if len(text) > longest {
			text = record.Abridge(text, longest)
		}
		end.Lines, in.bytes = append(end.Lines, Line{Time: cluster.Stamp(at), Text: text}), in.bytes+len(text)+lineCost
	}
	return end
}
