package infer

import (
	"slices"
	"strings"
	"time"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/base/texts"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/message"
	"github.com/inquest/inquest/internal/kube/record"
)

// clues are what an error's own words, and the prose around it, say about its owner.
// The choice of an owner looks only at clues, so it serves any kind of record that can supply them.
type clues struct {
	// pod is the pod that the error names, or the zero Ref.
	pod bundle.Ref
	// images are the images that could not be pulled.
	images []string
	// latest is the latest time at which the error can have happened, or zero if that is not known.
	latest time.Time
	// elsewhere is set if the prose says that the error is from another pod or time, as in "last week we saw".
	elsewhere bool
}

var (
	otherPlace = lazy.Regexp(`(?i)\b(another|other|different|unrelated) (pod|cluster|namespace)\b`)
	otherTime  = lazy.Regexp(`(?i)\b(yesterday|last (week|month|year)|(days?|weeks?|months?|years?) ago|(earlier|previous) (run|incident))\b`)
	// stillGoingOn tells "it has failed since last week" from "it failed last week".
	stillGoingOn = lazy.Regexp(`(?i)\b(since|still|now|today|again|started|began|until|worked)\b`)
	date         = lazy.Regexp(`\b\d{4}-\d\d-\d\d`)
)

func cluesOf(event *bundle.Event) clues {
	c := clues{pod: podNamedIn(event), latest: event.LastTimestamp.Time}
	if image := message.Image(event.Message); image != "" {
		c.images = []string{image}
	}
	c.elsewhere = otherPlace.MatchString(event.Prose) || otherTime.MatchString(event.Prose) && !stillGoingOn.MatchString(event.Prose)
	if day, err := time.Parse(time.DateOnly, date.FindString(texts.LastLine(event.Prose))); err == nil && c.latest.IsZero() {
		const endOfDayInAnyZone = 36 * time.Hour
		c.latest = day.Add(endOfDayInAnyZone)
	}
	return c
}

// podNamedIn returns the pod that an event's message names, or else the rest of its line, or the zero Ref.
func podNamedIn(event *bundle.Event) bundle.Ref {
	line := texts.LastLine(event.Prose)
	// Inside the message, a word that looks like a pod's name is more often that of a node or a volume.
	opening, _, _ := strings.Cut(line, event.Message[:min(len(event.Message), len("Back-off"))])
	for _, name := range slices.Concat(record.Names(record.Record{Message: event.Message}), record.Names(record.Parse(line)), record.Hints(opening)) {
		if ref := refOf(name); ref.Kind == kinds.Pod.Name {
			return ref
		}
	}
	return bundle.Ref{}
}

// ruleOut reports whether the clues show that an error is not this pod's.
func (c clues) ruleOut(pod *bundle.Pod) bool { return c.namesOtherImage(pod) || c.predates(pod) }

// namesOtherImage reports whether the error is about an image that the pod does not use. It is false for a table row,
// which shows no images.
func (c clues) namesOtherImage(pod *bundle.Pod) bool {
	var own []string
	for _, container := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
		if container.Image != "" {
			own = append(own, imageName(container.Image))
		}
	}
	isOwn := func(image string) bool { return slices.Contains(own, imageName(image)) }
	return len(own) > 0 && len(c.images) > 0 && !slices.ContainsFunc(c.images, isOwn)
}

// imageName returns "nginx" for docker.io/library/nginx:1.27. A runtime or a mirror may rewrite the rest.
func imageName(image string) string {
	repository := message.Repository(image)
	return repository[strings.LastIndexByte(repository, '/')+1:]
}

// predates reports whether the error was over before the pod was created.
func (c clues) predates(pod *bundle.Pod) bool {
	// The commands of one text were run at different moments, so their ages agree only roughly.
	const tolerance = time.Hour
	return !c.latest.IsZero() && pod.CreationTimestamp.Sub(c.latest) > tolerance
}
