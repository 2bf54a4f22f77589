package cluster

import (
	"fmt"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/texts"
	"github.com/inquest/inquest/internal/kube/message"
	"github.com/inquest/inquest/internal/kube/record"
	"github.com/inquest/inquest/internal/secret/redact"
)

const longestQuote = 1000

// Citation is one piece of evidence for a claim.
type Citation struct {
	Source   string
	Time     metav1.Time
	Text     string
	Inferred bool
	// Gist is the text that fingerprints are made from, if that is not Text. For a log, it is the whole line.
	Gist string
}

// learnSecrets sets up the redactor with the secrets in the evidence. The names of objects, containers and images are
// never masked.
func (ix *Index) learnSecrets() {
	ix.redactor = redact.New()
	ix.redactor.Learn(ix.evidence.Secrets...)
	if len(ix.evidence.Secrets) == 0 {
		return
	}
	for key := range ix.objects {
		ix.redactor.Keep(key.Name, key.Namespace)
	}
	for _, p := range ix.pods {
		for _, c := range p.Containers {
			ix.redactor.Keep(c.Name, c.Image)
		}
	}
}

// Scrub masks the secrets in a text.
func (ix *Index) Scrub(text string) string { return ix.redactor.Text(text) }

// ScrubForDigest masks a value as a collector does before it takes a digest. The result must not be printed.
func (ix *Index) ScrubForDigest(value string) string { return ix.redactor.ForDigest(value) }

// Quote redacts cluster text, puts it on one line and shortens it. Redaction comes first, because a truncated secret
// would not be recognised.
func (ix *Index) Quote(text string) string { return record.Abridge(ix.Scrub(text), longestQuote) }

// QuoteForFingerprint is like Quote, but truncates the text in the way that stored fingerprints depend on.
func (ix *Index) QuoteForFingerprint(text string) string {
	return texts.Truncated(strings.Join(strings.Fields(ix.Scrub(text)), " "), longestQuote, "…")
}

// Stamp converts a time for the verdict. A time derived from an age in pasted text is no real date, and gives the zero
// time.
func Stamp(t time.Time) metav1.Time {
	if !t.After(bundle.Undated) {
		return metav1.Time{}
	}
	return metav1.NewTime(t.UTC().Truncate(time.Second))
}

// Cite quotes what a record says of an object.
func (ix *Index) Cite(origin bundle.Origin, about Key, at time.Time, text string) Citation {
	source := about.Title()
	if origin.Source != "" {
		source += " in " + origin.Source
	}
	return Citation{Source: source, Time: Stamp(at), Text: ix.Quote(text)}
}

// CiteAt cites an object's own record.
func (ix *Index) CiteAt(o *Object, at time.Time, text string) Citation {
	return ix.Cite(o.Origin, o.Key, at, text)
}

// CiteNow cites an object's present state.
func (ix *Index) CiteNow(o *Object, text string) Citation { return ix.CiteAt(o, ix.now, text) }

// Infer marks a claim as concluded, not observed.
func (ix *Index) Infer(about Key, text string) Citation {
	return Citation{Source: about.Title(), Time: Stamp(ix.now), Text: ix.Quote(text), Inferred: true}
}

// CiteEvent quotes an event's own message.
func (ix *Index) CiteEvent(e *Event) Citation { return ix.CiteEventAs(e, message.Head(e.Message)) }

// CiteEventAs cites an event for a part of its message.
func (ix *Index) CiteEventAs(e *Event, text string) Citation {
	citation := ix.Cite(e.Origin, *e.About, e.First, text)
	citation.Source = e.Reason + " event of " + citation.Source
	if e.Times > 1 {
		citation.Text += fmt.Sprintf(" (x%d)", e.Times)
	}
	return citation
}
