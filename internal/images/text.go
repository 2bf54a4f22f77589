package images

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/inquest/inquest/internal/images/registry"
	"github.com/inquest/inquest/internal/message"
)

const shownUses = 3

var headings = map[Outcome]string{Passed: "OK", Tolerated: "WARNING", Unchecked: "COULD NOT CHECK", Failed: "FAILED"}

// WriteText puts problems first, and then a line for each image that is fine. verbose lists every use.
func (r *Report) WriteText(w io.Writer, verbose bool) error {
	var out strings.Builder
	line := func(format string, values ...any) {
		out.WriteString(message.Inert(strings.TrimRight(fmt.Sprintf(format, values...), " ")) + "\n")
	}
	uses := func(uses []Use) {
		for i, use := range uses {
			if i == shownUses && len(uses) > shownUses+1 && !verbose {
				line("  and %d more places; --verbose lists them", len(uses)-i)
				return
			}
			line("  used by  %s", use)
		}
	}

	line("%s  %s", headings[r.Outcome], r.summary())
	for _, gap := range r.Gaps {
		line("  could not read %s", gap)
	}
	for i, image := range r.Images {
		if i == 0 || r.Images[i-1].Status != registry.OK {
			line("")
		}
		if image.Status == registry.OK {
			line("ok  %s  %s", image.Ref, digestUnlessWritten(image))
		} else {
			line("%s  %s", image.Status, quoteIfBlank(image.Ref))
		}
		for _, detail := range image.Details {
			line("  %s", detail)
		}
		if image.Status != registry.OK || verbose {
			uses(image.Uses)
		}
	}
	if len(r.Skipped)+len(r.Notes) > 0 {
		line("")
	}
	for _, skipped := range r.Skipped {
		line("skipped  %s  (%s)", skipped.Ref, skipped.Why)
		if verbose {
			uses(skipped.Uses)
		}
	}
	for _, note := range r.Notes {
		line("note: %s", note)
	}
	_, err := io.WriteString(w, out.String())
	return err
}

func digestUnlessWritten(image Image) string {
	if strings.HasSuffix(image.Ref, "@"+image.Digest) {
		return ""
	}
	return image.Digest
}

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
	summary := strings.TrimSuffix(count(len(r.Images), "image")+": "+strings.Join(parts, ", "), ": ")
	if len(r.Skipped) > 0 {
		summary += fmt.Sprintf("; %d more skipped", len(r.Skipped))
	}
	return summary
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
