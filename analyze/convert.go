package analyze

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/analyze/internal/cause"
	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/compare"
	"github.com/inquest/inquest/analyze/internal/deploy"
	"github.com/inquest/inquest/analyze/internal/meanwhile"
	"github.com/inquest/inquest/analyze/internal/trace"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/texts"
	"github.com/inquest/inquest/internal/secret/redact"
)

// This file turns the phases' results into the public types.

func compareRefs(a, b Ref) int { return cluster.Key{Ref: a}.Compare(cluster.Key{Ref: b}) }

func citationOf(c cluster.Citation) Citation {
	return Citation{Source: c.Source, Time: c.Time, Text: c.Text, Inferred: c.Inferred}
}

func citations(inner []cluster.Citation) (converted []Citation) {
	for _, citation := range inner {
		converted = append(converted, citationOf(citation))
	}
	return converted
}

func finding(note cause.Note) Finding {
	return Finding{Ref: note.Ref, Code: note.Code, Text: note.Text, Evidence: citations(note.Evidence), GreenRuns: note.GreenRuns}
}

func findings(notes []cause.Note) (converted []Finding) {
	for _, note := range notes {
		converted = append(converted, finding(note))
	}
	return converted
}

func tests(ix *cluster.Index, examined []meanwhile.Test) (tests []Test) {
	for _, t := range examined {
		tests = append(tests, Test{
			Name: ix.Quote(t.Name), Status: t.Status, Message: ix.Quote(t.Message), Error: ix.Quote(t.Headline),
			Start: cluster.Stamp(t.Start), End: cluster.Stamp(t.End),
			Detail: testDetail(ix, t), Meanwhile: findings(t.Leads), Remark: t.Remark,
		})
	}
	return tests
}

// testDetail returns a test's detail only if the test was examined, which bounds the size of a verdict. It scrubs the
// text before it truncates it, because half a secret would not be recognised.
func testDetail(ix *cluster.Index, t meanwhile.Test) string {
	const longest = 20 << 10
	if !t.IsExamined || t.Detail == t.Message {
		return ""
	}
	return texts.Truncated(ix.Scrub(t.Detail), longest, "…")
}

func edges(r *trace.Result) (edges []Edge) {
	for _, n := range r.Nodes {
		for _, e := range n.WaitsOn {
			edges = append(edges, Edge{From: n.Ref, To: e.To.Ref, Inferred: e.Inferred, Why: e.Why})
		}
	}
	slices.SortFunc(edges, func(a, b Edge) int { return cmp.Or(compareRefs(a.From, b.From), compareRefs(a.To, b.To)) })
	return edges
}

func refs(nodes []*trace.Node) (refs []Ref) {
	for _, n := range nodes {
		refs = append(refs, n.Ref)
	}
	return refs
}

// mostNamedRoots keeps a verdict in proportion to its input when many releases wait on many roots.
const mostNamedRoots = 20

func blocked(r *trace.Result) (blocked []Blocked) {
	for _, n := range r.Nodes {
		if len(n.BlockedBy) > 0 {
			named := min(len(n.BlockedBy), mostNamedRoots)
			blocked = append(blocked, Blocked{Ref: n.Ref, Roots: refs(n.BlockedBy[:named]), MoreRoots: len(n.BlockedBy) - named})
		}
	}
	return blocked
}

// releases converts the timeline into the verdict's releases.
func releases(ix *cluster.Index, timeline []*compare.Timing) (releases []Release) {
	for _, t := range timeline {
		release := Release{
			Ref: t.Ref, State: stateOf(t.Node), TimesFrom: t.From, Critical: t.Critical, Failures: t.FailureCount, Stalled: isStalled(ix, t.Node),
			Created: cluster.Stamp(t.Created), DependenciesReady: cluster.Stamp(t.DependenciesReady), Started: cluster.Stamp(t.Started), Ready: cluster.Stamp(t.Ready),
			BlockedSeconds: seconds(t.Blocked), WorkingSeconds: seconds(t.Working), TimeoutSeconds: t.Timeout.Seconds(),
		}
		for _, at := range t.FailedAt {
			release.FailedAt = append(release.FailedAt, cluster.Stamp(at))
		}
		var pulling time.Duration
		for _, pull := range t.Pulls {
			pulling += pull.Length()
			if pull.Length() >= time.Second && pull.Start.After(bundle.Undated) {
				release.Pulls = append(release.Pulls, Span{cluster.Stamp(pull.Start), cluster.Stamp(pull.End)})
			}
		}
		release.PullingSeconds = seconds(pulling)
		releases = append(releases, release)
	}
	return releases
}

func isStalled(ix *cluster.Index, n *trace.Node) bool {
	if n.State != deploy.Failed || n.Running != nil {
		return false
	}
	o := ix.Living(n.Key)
	saysSo := o != nil && o.Condition("Stalled").Status == metav1.ConditionTrue
	return n.Controller() == nil || n.Tool.WaitsForEver || saysSo
}

func seconds(d time.Duration) float64 { return d.Round(time.Second).Seconds() }

func stateOf(n *trace.Node) string {
	switch {
	case n.IsRoot:
		return StateRoot
	case len(n.BlockedBy) > 0:
		return StateBlocked
	case n.Standing == deploy.Ready:
		return StateReady
	case n.Standing == deploy.Unreported:
		return StateUnknown
	}
	return StateInProgress
}

// finished scrubs secrets from the verdict, replaces nil lists with empty ones, adds fingerprints and returns the
// verdict. Call it last, because scrubbing may change a name.
func (j judged) finished() *Verdict {
	tidy(j.Index.Scrub, reflect.ValueOf(j.verdict))
	j.verdict.addFingerprints()
	return j.verdict
}

// tidy scrubs every string in a value, and replaces nil slices with empty ones. It uses reflection, so that a field
// added later cannot be missed.
func tidy(scrub func(string) string, value reflect.Value) {
	switch value.Kind() {
	case reflect.Pointer:
		tidy(scrub, value.Elem())
	case reflect.Slice:
		if value.IsNil() {
			value.Set(reflect.MakeSlice(value.Type(), 0, 0))
		}
		for i := range value.Len() {
			tidy(scrub, value.Index(i))
		}
	case reflect.Struct:
		if value.Type() == reflect.TypeFor[metav1.Time]() {
			return
		}
		for i := range value.NumField() {
			if value.Field(i).CanSet() {
				tidy(scrub, value.Field(i))
			}
		}
	case reflect.String:
		// Codes, signatures and names are single words. They are not scrubbed as text, because a password may happen to
		// equal one of them.
		if text := value.String(); value.Type() == reflect.TypeFor[string]() && strings.ContainsAny(text, " @=") {
			value.SetString(scrub(text))
		} else {
			value.SetString(redact.Identifier(text))
		}
	default:
	}
}
