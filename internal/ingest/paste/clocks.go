package paste

import (
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/ingest/text/output"
	"github.com/inquest/inquest/internal/kube/message"
)

// clocks turns ages such as "5m" into times. Each command printed its ages at a different moment, which settle works
// out once the whole text has been read.
type clocks struct{ blocks []*block }

// block holds the ages that one command printed.
type block struct {
	// now is when it was printed, if the text says.
	now    time.Time
	ages   []pendingAge
	events []agedEvent
}

type pendingAge struct {
	age  time.Duration
	into *metav1.Time
}

type agedEvent struct {
	*bundle.Event
	age time.Duration
}

func (c *clocks) startBlock() {
	if len(c.blocks) == 0 || len(c.current().ages) > 0 {
		c.blocks = append(c.blocks, &block{})
	}
}

func (c *clocks) current() *block {
	if len(c.blocks) == 0 {
		c.blocks = []*block{{}}
	}
	return c.blocks[len(c.blocks)-1]
}

// setAge parses an age, and has settle fill in the time later. It ignores an age that is too rough, such as one in
// days.
func (r *reader) setAge(into *metav1.Time, text string) {
	if _, exact := output.ParseAge(text); exact {
		r.setRoughAge(into, text)
	}
}

// setRoughAge also takes an age in hours or days, which still tells an old object from a new one.
func (r *reader) setRoughAge(into *metav1.Time, text string) {
	age, exact := output.ParseAge(text)
	if age == 0 && !exact {
		return
	}
	current := r.clocks.current()
	current.ages = append(current.ages, pendingAge{age, into})
	if current.now.IsZero() {
		current.now = r.lines[r.at].Time
	}
}

// settle works out when each block was printed, and fills in the times. It uses the line's timestamp, or else an event
// that matches a HelmRelease condition with an exact time, or else the neighbouring block's time. If the text has no
// date anywhere, the ages only give an order.
func (c *clocks) settle(f *findings) {
	var now time.Time
	for _, b := range c.blocks {
		if b.now.IsZero() {
			b.now = b.dateByConditions(f)
		}
		if now.IsZero() {
			now = b.now
		}
	}
	if now.IsZero() {
		now = lastDate(f)
	}
	for _, b := range c.blocks {
		if !b.now.IsZero() {
			now = b.now
		}
		for _, pending := range b.ages {
			*pending.into = metav1.NewTime(now.Add(-pending.age))
		}
		if len(b.ages) > 0 && now.After(f.Time) {
			f.Time = now
		}
	}
}

func (b *block) dateByConditions(f *findings) (now time.Time) {
	youngest := time.Duration(-1) // the youngest age is the least rounded
	for _, event := range b.events {
		for _, release := range f.releases.byName["HelmRelease/"+event.InvolvedObject.Name] {
			for _, condition := range release.Status.Conditions {
				same := condition.Type == "Released" && event.Count <= 1 && strings.HasPrefix(condition.Message, strings.TrimSuffix(message.Head(event.Message), "..."))
				if at := condition.LastTransitionTime; same && !at.IsZero() && event.Message != "" && (youngest < 0 || event.age < youngest) && b.saysOnce(event) {
					now, youngest = at.Add(event.age), event.age
				}
			}
		}
	}
	return now
}

// saysOnce reports whether no other event of the object has the same first line. If one does, the condition's time may
// belong to either, since a condition keeps the time of the first.
func (b *block) saysOnce(event agedEvent) bool {
	head := func(e agedEvent) string {
		text, _, _ := strings.Cut(e.Message, "\n")
		return text
	}
	for _, other := range b.events {
		if other.Event != event.Event && other.InvolvedObject == event.InvolvedObject && head(other) == head(event) {
			return false
		}
	}
	return true
}

// lastDate returns the latest absolute time in the findings, which the ages cannot have been printed before.
func lastDate(f *findings) time.Time {
	last := bundle.Undated
	note := func(at metav1.Time) {
		if at.After(last) {
			last = at.Time
		}
	}
	for _, release := range f.releases.all {
		for _, condition := range release.Status.Conditions {
			note(condition.LastTransitionTime)
		}
	}
	for _, pod := range f.pods.all {
		for _, status := range pod.Status.ContainerStatuses {
			if status.State.Running != nil {
				note(status.State.Running.StartedAt)
			}
			if exit := status.LastTerminationState.Terminated; exit != nil {
				note(exit.FinishedAt)
			}
		}
	}
	return last
}
