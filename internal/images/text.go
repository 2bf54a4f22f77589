package images

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/inquest/inquest/internal/base/texts"
	"github.com/inquest/inquest/internal/images/registry"
	"github.com/inquest/inquest/internal/images/screen"
)

// This file writes the report of images check and images drift for a terminal.

const shownPlaces = 3

var headings = map[Outcome]string{Passed: "OK", Tolerated: "WARNING", Unchecked: "COULD NOT CHECK", Failed: "FAILED"}

var colors = map[Outcome]screen.Color{Passed: screen.Green, Tolerated: screen.Yellow, Unchecked: screen.Yellow, Failed: screen.Red}

// WriteText puts problems first, and then a line for each image that is fine.
func (r *Report) WriteText(w io.Writer, style screen.Style) error {
	s := &screen.Screen{Style: style}
	s.Labelled(0, colors[r.Outcome], headings[r.Outcome]+"  ", r.summary())
	for _, gap := range r.Gaps {
		s.Line(2, "could not read "+gap)
	}
	for i, image := range r.Images {
		if i == 0 || r.Images[i-1].Status != registry.OK {
			s.Blank()
		}
		r.writeImage(s, image)
	}
	if len(r.Skipped)+len(r.Notes) > 0 {
		s.Blank()
	}
	for _, skipped := range r.Skipped {
		s.Labelled(0, screen.Dim, "skipped  ", fmt.Sprintf("%s  (%s)", skipped.Ref, skipped.Why))
		if s.Verbose {
			writePlaces(s, "used by  ", skipped.Uses, "places")
		}
	}
	for _, note := range r.Notes {
		s.Labelled(0, screen.Yellow, "note: ", note)
	}
	return s.Flush(w)
}

func (r *Report) writeImage(s *screen.Screen, image Image) {
	subject := quoteIfBlank(image.Ref)
	if image.Status == registry.OK {
		subject += "  " + digestUnlessWritten(image)
	}
	s.Labelled(0, colors[r.outcomeOf(image)], string(image.Status)+"  ", subject)
	for _, detail := range image.Details {
		s.Line(2, detail)
	}
	writePlaces(s, "restart  ", image.Outdated, "to restart")
	if image.Status != registry.OK || s.Verbose {
		writePlaces(s, "used by  ", image.Uses, "places")
	}
}

// writePlaces lists the first few places, and counts the others. more is the noun for that count.
func writePlaces[T fmt.Stringer](s *screen.Screen, label string, places []T, more string) {
	for i, place := range places {
		if i == shownPlaces && len(places) > shownPlaces+1 && !s.Verbose {
			s.Line(2, fmt.Sprintf("and %d more %s; --verbose lists them", len(places)-i, more))
			return
		}
		s.Labelled(2, screen.Dim, label, place.String())
	}
}

// digestUnlessWritten returns an image's digest, or "" if its reference already shows it.
func digestUnlessWritten(image Image) string {
	if strings.HasSuffix(image.Ref, "@"+image.Digest) {
		return ""
	}
	return image.Digest
}

// quoteIfBlank quotes a reference that is empty or has spaces around it, so that the mistake can be seen.
func quoteIfBlank(ref string) string {
	if ref == "" || strings.TrimSpace(ref) != ref {
		return fmt.Sprintf("%q", ref)
	}
	return ref
}

// summary counts the statuses in the order in which they come: "5 images: 1 not-found, 4 ok".
func (r *Report) summary() string {
	var statuses []registry.Status
	counts := map[registry.Status]int{}
	for _, image := range r.Images {
		if counts[image.Status]++; !slices.Contains(statuses, image.Status) {
			statuses = append(statuses, image.Status)
		}
	}
	var parts []string
	for _, status := range statuses {
		parts = append(parts, fmt.Sprintf("%d %s", counts[status], status))
	}
	summary := strings.TrimSuffix(texts.Counted(len(r.Images), "image")+": "+strings.Join(parts, ", "), ": ")
	if len(r.Skipped) > 0 {
		summary += fmt.Sprintf("; %d more skipped", len(r.Skipped))
	}
	return summary
}
