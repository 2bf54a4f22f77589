package paste

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/ingest/text/output"
	tables "github.com/inquest/inquest/internal/ingest/text/table"
	"github.com/inquest/inquest/internal/kube"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/message"
)

// This file reads a status that was pasted without the rest of its object, and works out which object it belongs to.

// anyKind stands in for a kind that the text never gives.
const anyKind = kinds.UnknownKind

type statedCondition struct{ Type, Reason, Message string }

// addStatus records a status that was pasted alone. ref holds whatever is known about its object, and the rest is inferred.
func (r *reader) addStatus(status json.RawMessage, ref bundle.Ref) {
	if isApplicationStatus(status) {
		if ref.Name == "" {
			ref, _ = r.applicationMeant("")
		}
		var fields map[string]any
		_ = json.Unmarshal(status, &fields) // it has just been encoded
		r.application(ref).Fields["status"] = fields
		return
	}
	var seen struct {
		Conditions        []statedCondition
		HelmChart         string
		ContainerStatuses json.RawMessage
	}
	if json.Unmarshal(status, &seen) != nil || len(seen.Conditions) == 0 && seen.ContainerStatuses == nil {
		r.dropStatus(status)
		return
	}
	var messages []string
	var isHelmsName bool
	for _, condition := range seen.Conditions {
		messages = append(messages, condition.Message)
		if release, ok := message.Release(condition.Message); ok && ref.Name == "" {
			ref.Namespace, ref.Name, isHelmsName = release.Namespace, release.Name, true
		}
	}
	switch {
	case ref.Kind != "":
	case seen.ContainerStatuses != nil:
		ref.Kind = "Pod"
	case seen.HelmChart != "":
		ref.Kind = "HelmRelease"
	default:
		ref.Kind = cmp.Or(tables.FluxKind(messages, r.command.output()), r.kindOfConditions(seen.Conditions))
	}
	if ref.Kind == "" {
		r.dropStatus(status)
		return
	}
	var apiVersion string
	if kinds.Named(ref.Kind) == nil {
		apiVersion, ref.Name = output.APIVersion(kinds.PrintedAs(ref.Kind)), cmp.Or(ref.Name, r.nameOfCustom(ref.Kind, seen.Conditions))
		ref.Namespace = cmp.Or(ref.Namespace, r.command.target.Namespace)
	}
	if ref.Kind == kinds.APIService.Name {
		ref.Name = cmp.Or(namedIn(strings.Join(messages, "\n"), ref.Kind).Name, ref.Name)
	}
	ref, origin := r.ownerOfFragment(ref, seen.HelmChart, isHelmsName)
	document, _ := json.Marshal(struct {
		APIVersion string          `json:"apiVersion,omitempty"`
		Metadata   bundle.Ref      `json:"metadata"`
		Status     json.RawMessage `json:"status"`
	}{apiVersion, ref, status})
	r.decode(document, ref.Kind, origin, true)
	r.subject = ref
}

// dropStatus records a gap, and the status as an error, if it shows trouble but its object is not known.
// A status inside a pod's log is just data that the pod printed, so it leaves no gap.
func (r *reader) dropStatus(status json.RawMessage) {
	var decoded map[string]any
	_ = json.Unmarshal(status, &decoded) // anything but a map shows no trouble
	sign, troubled := kube.Trouble(kube.Object{Meta: &metav1.ObjectMeta{}, Fields: map[string]any{"status": decoded}})
	if !troubled || r.command.log != nil {
		return
	}
	r.addGap(bundle.Failed, "a status shows trouble, but not the kind of its object")
	r.addError(bundle.TextError{Text: cmp.Or(sign.Message, sign.Field), Voice: bundle.InWords, OfStatus: true})
}

// ownerOfFragment returns the object that a status fragment belongs to.
// It prefers the object that the text last mentioned, because the fragment only hints at the Helm
// release's name, which may differ from the HelmRelease's. The origin records when the name comes from such a hint.
func (r *reader) ownerOfFragment(hinted bundle.Ref, helmChart string, isHelmsName bool) (bundle.Ref, bundle.Origin) {
	origin := r.origin()
	for _, ref := range []bundle.Ref{r.subject, r.command.target} {
		hintAgrees := hinted.Name == "" || strings.HasSuffix(hinted.Name, ref.Name) || strings.HasSuffix(helmChart, ref.Name)
		isCandidate := ref.Kind == hinted.Kind && ref.Name != ""
		if isCandidate && (hintAgrees || ref == r.command.target) {
			return ref, origin
		}
	}
	if isHelmsName && hinted.Kind == kinds.HelmRelease.Name {
		return r.installerOf(message.Object{Namespace: hinted.Namespace, Name: hinted.Name})
	}
	// A generated HelmChart is called <namespace>-<name>, and most often lives in that namespace.
	namespace, chart, _ := strings.Cut(helmChart, "/")
	if name, isGenerated := strings.CutPrefix(chart, namespace+"-"); isGenerated && hinted.Name == "" {
		hinted.Namespace, hinted.Name = namespace, name
		origin.Guess = "the text does not say whose status this is; the name is taken from its HelmChart " + helmChart
	}
	hinted.Name = cmp.Or(hinted.Name, bundle.Unnamed)
	return hinted, origin
}

// kindOfConditions infers the kind of an object from a condition type that only one kind has.
// Failing that, it takes the kind that the text last mentioned.
func (r *reader) kindOfConditions(conditions []statedCondition) string {
	for _, condition := range conditions {
		if strings.HasPrefix(condition.Type, kinds.Namespace.Name) {
			return kinds.Namespace.Name
		}
		if kind := kinds.ReportingCondition(condition.Type, condition.Reason); kind.Name != "" {
			return kind.Name
		}
	}
	if slices.ContainsFunc(conditions, func(c statedCondition) bool { return c.Type == "PodScheduled" }) {
		return kinds.Pod.Name
	}
	kind := cmp.Or(r.subject.Kind, output.KindSpelled(r.command.resource).Name, r.kindInProse)
	if isConditionless := kind == kinds.Service.Name || kind == kinds.Endpoints.Name; isConditionless {
		kind = "" // such as the word Service in a sentence
	}
	// Beside a release or a custom resource, the status may be a part of that object.
	if kind == "" && len(r.found.releases.all)+len(r.found.resources.all) == 0 && r.command.log == nil {
		return anyKind
	}
	return kind
}

// nameOfCustom finds the name of a custom resource: in the last object described, in the command, or in a message that
// puts the name after the kind, as in "certificate web-tls".
func (r *reader) nameOfCustom(kind string, conditions []statedCondition) string {
	if r.subject.Kind == kind {
		return r.subject.Name
	}
	if output.KindSpelled(r.command.target.Kind).Name == kind && r.command.target.Name != "" {
		return r.command.target.Name
	}
	for _, condition := range conditions {
		_, after, _ := strings.Cut(condition.Message, strings.ToLower(kind)+" ")
		if name := hyphenatedName.FindString(after); name != "" {
			return name
		}
	}
	return ""
}

var (
	// hyphenatedName requires a hyphen, so that an ordinary word of the sentence is not mistaken for a name.
	hyphenatedName = lazy.Regexp(`^[a-z0-9]+(-[a-z0-9]+)+`)
	capitalized    = lazy.Regexp(`\b[A-Z][A-Za-z]+`)
)

// noteKindInProse remembers a kind that a sentence names, if the sentence introduces a block, as in "The Certificate shows:".
func (r *reader) noteKindInProse(text string) {
	const reach = 3
	startsBlock := func(line Line) bool { return isFence(line.Text) || strings.HasSuffix(line.Text, "tatus:") }
	if !strings.HasSuffix(text, ":") && !slices.ContainsFunc(r.lines[r.at:min(len(r.lines), r.at+reach)], startsBlock) {
		return
	}
	for _, word := range capitalized.FindAllString(text, -1) {
		if output.IsFluxKind(word) || kinds.IsPrinted(word) {
			r.kindInProse = word
		}
	}
}
