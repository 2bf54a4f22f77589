package view

import (
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/kube/message"
)

// logLine is a line without the kubelet's timestamp, and with its line break.
type logLine struct {
	at   time.Time
	text string
}

// kubeletStamp matches a log that has the kubelet's timestamps. Those have nanoseconds, unlike the ones that most
// programs write. A container runtime drops trailing zeros, which can make a timestamp short, so a long one on any of
// the first three lines is enough.
var kubeletStamp = lazy.Regexp(`\A(?:\d{4}-\d\d-\d\dT.*\n){0,2}\d{4}-\d\d-\d\dT[\d:]{8}\.\d{7,9}(?:Z|[+-][\d:]{5})\s`)

// stampLayout is how the kubelet writes a timestamp.
const stampLayout = "2006-01-02T15:04:05.000000000Z07:00"

// linesOf joins the stored pieces of one log, and scrubs them. A line that two pieces have is kept once.
func (c *Cluster) linesOf(logs []*bundle.Log) (lines []logLine, areStamped bool) {
	areStamped = true
	inEarlierPiece := map[logLine]bool{}
	for _, log := range logs {
		isStamped := log.Text == "" || kubeletStamp.MatchString(log.Text)
		areStamped = areStamped && isStamped
		piece := c.split(c.redactor.Text(log.Text), isStamped)
		piece = slices.DeleteFunc(piece, func(line logLine) bool { return inEarlierPiece[line] })
		if len(logs) > 1 {
			for _, line := range piece {
				inEarlierPiece[line] = true
			}
		}
		lines = append(lines, piece...)
	}
	if len(logs) > 1 {
		slices.SortStableFunc(lines, func(a, b logLine) int { return a.at.Compare(b.at) })
	}
	return lines, areStamped
}

func (c *Cluster) split(text string, isStamped bool) (lines []logLine) {
	last := c.Time
	for line := range strings.Lines(text) {
		if at, said := message.SplitTimestamp(strings.TrimSuffix(line, "\n")); isStamped && !at.IsZero() {
			last, line = at.UTC(), said+"\n"
		}
		lines = append(lines, logLine{last, line})
	}
	return lines
}

// render applies a request's options. An age such as --since=5m counts back from the cluster's moment.
func (c *Cluster) render(lines []logLine, options corev1.PodLogOptions) string {
	var since time.Time
	if options.SinceTime != nil {
		since = options.SinceTime.Time
	} else if options.SinceSeconds != nil {
		since = c.Time.Add(-time.Duration(*options.SinceSeconds) * time.Second)
	}
	if tail := options.TailLines; tail != nil && *tail < int64(len(lines)) {
		lines = lines[len(lines)-int(*tail):]
	}
	var text strings.Builder
	for _, line := range lines {
		if line.at.Before(since) {
			continue
		}
		if options.Timestamps {
			text.WriteString(line.at.UTC().Format(stampLayout) + " ")
		}
		text.WriteString(line.text)
	}
	if limit := options.LimitBytes; limit != nil && *limit < int64(text.Len()) {
		return text.String()[:*limit]
	}
	return text.String()
}
