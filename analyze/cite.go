package analyze

import (
	"fmt"
	"reflect"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/message"
	"github.com/inquest/inquest/internal/redact"
)

const longestQuote = 1000

func (q *inquiry) learnSecrets() {
	q.redactor = redact.New()
	q.redactor.Learn(q.Secrets...)
	if len(q.Secrets) == 0 {
		return
	}
	for ref := range q.objects {
		q.redactor.Keep(ref.Name, ref.Namespace)
	}
	for _, p := range q.pods {
		for _, c := range p.containers {
			q.redactor.Keep(c.name, c.image)
		}
	}
}

// quote makes cluster text fit to print. It scrubs before it cuts, as half a secret is no longer recognised.
func (q *inquiry) quote(text string) string {
	text = strings.Join(strings.Fields(q.redactor.Text(text)), " ")
	if len(text) > longestQuote {
		return strings.ToValidUTF8(text[:longestQuote], "") + "…"
	}
	return text
}

// stamp returns a time for the verdict. Ages in pasted text order events but date nothing, so they give none.
func stamp(t time.Time) metav1.Time {
	if !t.After(bundle.Undated) {
		return metav1.Time{}
	}
	return metav1.NewTime(t.UTC().Truncate(time.Second))
}

func (q *inquiry) cite(origin bundle.Origin, about Ref, at time.Time, text string) Citation {
	source := title(about)
	if origin.Source != "" {
		source += " in " + origin.Source
	}
	return Citation{Source: source, Time: stamp(at), Text: q.quote(text)}
}

func (q *inquiry) infer(about Ref, text string) Citation {
	return Citation{Source: title(about), Time: stamp(q.now), Text: q.quote(text), Inferred: true}
}

func (q *inquiry) citeEvent(e *event) Citation { return q.citeEventAs(e, message.Head(e.Message)) }

func (q *inquiry) citeEventAs(e *event, text string) Citation {
	about := e.InvolvedObject
	citation := q.cite(e.Origin, Ref{Kind: about.Kind, Namespace: about.Namespace, Name: about.Name}, e.first, text)
	citation.Source = e.Reason + " event of " + citation.Source
	if e.count > 1 {
		citation.Text += fmt.Sprintf(" (x%d)", e.count)
	}
	return citation
}

func (s *scene) citeFailure(f *failure, at time.Time) Citation {
	return s.cite(f.origin, s.unit.ref, at, s.failureText(f))
}

// failureText returns a failure's error, with a bare deadline put into plain words.
func (q *inquiry) failureText(f *failure) string {
	if !message.IsTimeout(f.err) {
		return q.quote(message.Condense(f.err))
	}
	text := "timeout"
	if hook, ok := message.Hook(f.err); ok {
		text += " in the " + hook + " hook"
	}
	var named []Ref
	for _, object := range message.WaitingFor(f.message) {
		named = append(named, Ref(object))
	}
	if len(named) == 0 {
		return text
	}
	return text + " waiting for " + listed(shortTitles(named), 3)
}

func (q *inquiry) citeCondition(u *unit, condition metav1.Condition) Citation {
	return q.cite(u.origin, u.ref, condition.LastTransitionTime.Time, message.Head(condition.Message))
}

// logOf returns the log of a container's latest finished instance, or else of the running one.
func (q *inquiry) logOf(c *container, finished bool) *bundle.Log {
	wantPrevious := finished && c.status.State.Terminated == nil
	var best *bundle.Log
	for _, log := range q.logs[c.pod.ref] {
		if log.Container != c.name && c.name != "" && log.Container != "" || strings.TrimSpace(log.Text) == "" {
			continue
		}
		if best == nil || best.Previous != wantPrevious && log.Previous == wantPrevious {
			best = log
		}
	}
	return best
}

// citeLog quotes the lines of a container's log, or its termination message, that best explain its end.
func (q *inquiry) citeLog(c *container, finished bool, limit int) (citations []Citation) {
	if log := q.logOf(c, finished); log != nil {
		for _, line := range q.tellingLines(log, limit) {
			citations = append(citations, q.citeLine(log, line))
		}
	}
	if exit := c.lastExit(); finished && exit != nil && exit.Message != "" && len(citations) < limit {
		citations = append(citations, q.cite(c.pod.origin, c.pod.ref, exit.FinishedAt.Time, exit.Message))
	}
	return citations
}

// tellingLines scrubs before it chooses, as multi-line secrets are recognised only whole.
func (q *inquiry) tellingLines(log *bundle.Log, limit int) []message.Line {
	return message.TellingLines(q.scrubbedTail(log), limit)
}

func (q *inquiry) scrubbedTail(log *bundle.Log) string {
	const tail = 256 << 10
	text := log.Text
	if len(text) > tail {
		_, text, _ = strings.Cut(text[len(text)-tail:], "\n")
	}
	return q.redactor.Text(text)
}

func (q *inquiry) citeLine(log *bundle.Log, line message.Line) Citation {
	return Citation{Source: log.Origin.Source, Time: stamp(line.Time), Text: "log: " + q.quote(line.Text)}
}

// finish makes a result safe and regular: no secret in any text, and no nil list. It comes last, as it may change a name.
func (q *inquiry) finish(result any) { q.tidy(reflect.ValueOf(result)) }

func (q *inquiry) tidy(value reflect.Value) {
	switch value.Kind() {
	case reflect.Pointer:
		if !value.IsNil() {
			q.tidy(value.Elem())
		}
	case reflect.Slice:
		if value.IsNil() {
			value.Set(reflect.MakeSlice(value.Type(), 0, 0))
		}
		for i := range value.Len() {
			q.tidy(value.Index(i))
		}
	case reflect.Struct:
		if value.Type() == reflect.TypeFor[metav1.Time]() {
			return
		}
		for i := range value.NumField() {
			q.tidy(value.Field(i))
		}
	case reflect.String:
		// Codes, signatures and names are single words, and a password may happen to be one of them.
		if text := value.String(); value.Type() == reflect.TypeFor[string]() && strings.ContainsAny(text, " @=") {
			value.SetString(q.redactor.Text(text))
		} else {
			value.SetString(redact.Identifier(text))
		}
	default:
	}
}
