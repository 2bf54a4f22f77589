package paste

import (
	"cmp"
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/boundedyaml"
	"github.com/inquest/inquest/internal/message"
)

var (
	yamlStart = regexp.MustCompile(`^(apiVersion: \S+|kind: [A-Z]\w+|(status|conditions|metadata|items|operationState):|- (apiVersion|lastTransitionTime|lastProbeTime): .*)$`)
	// errorKey is a program's complaint, which only looks like a key.
	errorKey = regexp.MustCompile(`^(error|panic|fatal|make|curl|bash|sh): `)
	yamlKey  = regexp.MustCompile(`^([a-z]\w*:( |$)|- |#)`)
)

func (r *reader) readYAML(text string) int {
	if !yamlStart.MatchString(text) {
		return 0
	}
	margin := indentOf(r.lines[r.at].Text)
	var block []Line
	end, isElided := r.at, false
	for ; end < len(r.lines); end++ {
		line := r.lines[end]
		trimmed, indent := strings.TrimSpace(line.Text), indentOf(line.Text)
		if elision.MatchString(trimmed) {
			isElided = true
			continue
		}
		isKey := yamlKey.MatchString(trimmed) && !errorKey.MatchString(trimmed)
		if trimmed != "" && (isFence(trimmed) || indent < margin || indent == margin && !isKey) {
			break
		}
		if isElided && trimmed == "kind: List" {
			r.addGap(bundle.CutOff, "a part of a list was left out")
		}
		block = append(block, Line{Text: strings.Repeat("  ", strings.Count(line.Text[:indent], "\t")) + strings.TrimLeft(line.Text, "\t")})
	}
	margin = indentOf(block[0].Text)
	// The paste may stop in the middle of a quoted message.
	for dropped := 0; dropped < min(8, len(block)); dropped++ {
		document, err := boundedyaml.ToJSON([]byte(joinLines(block[:len(block)-dropped], margin)))
		if errors.Is(err, boundedyaml.ErrTooLarge) {
			r.addGap(bundle.Failed, err.Error())
			return end - r.at
		} else if err != nil {
			continue
		}
		if dropped > 0 {
			r.addGap(bundle.CutOff, "the end of a block of YAML does not parse")
		}
		r.closeTable()
		r.addDocument(document)
		return end - r.at
	}
	r.addGap(bundle.Failed, "a block of YAML does not parse")
	return end - r.at
}

// outline is as much of a document as it takes to tell an object from a fragment of one.
type outline struct {
	Kind       string            `json:"kind"`
	Items      []json.RawMessage `json:"items"`
	Metadata   metav1.ObjectMeta `json:"metadata"`
	Status     json.RawMessage   `json:"status"`
	Conditions json.RawMessage   `json:"conditions"`
}

func (r *reader) addDocument(document []byte) {
	var items []json.RawMessage
	if json.Unmarshal(document, &items) == nil { // a bare list of objects, or of conditions
		if strings.Contains(string(document), `"apiVersion"`) {
			r.addItems(items)
		} else {
			r.addStatus(json.RawMessage(`{"conditions":`+string(document)+`}`), bundle.Ref{})
		}
		return
	}
	var o outline
	_ = json.Unmarshal(document, &o) // a field of another type leaves the rest filled in
	ref := bundle.Ref{Kind: o.Kind, Namespace: o.Metadata.Namespace, Name: o.Metadata.Name}
	switch {
	case len(o.Items) > 0 && o.Kind == "":
		// kubectl prints a list's kind after its items.
		r.addGap(bundle.CutOff, "a list stops before its end")
		last := len(o.Items) - 1
		r.addItems(o.Items[:last])
		if isNamed := strings.Contains(string(o.Items[last]), `"name":`); isNamed {
			r.decode(o.Items[last], "", r.origin(), false)
		}
	case o.Items != nil:
		r.addItems(o.Items)
	case o.Kind != "" && ref.Name != "":
		origin := r.origin()
		origin.Partial = o.Metadata.UID == "" || o.Status == nil
		r.decode(document, "", origin, false)
		if isFluxKind(ref.Kind) || ref.Kind == "Pod" || ref.Kind == "Application" {
			r.subject = ref
		}
	case o.Status != nil:
		r.addStatus(o.Status, ref)
	case o.Conditions != nil, isApplicationStatus(document):
		r.addStatus(document, ref)
	}
}

func (r *reader) addItems(items []json.RawMessage) {
	for _, item := range items {
		if strings.HasPrefix(string(item), "{") {
			r.addDocument(item)
		}
	}
}

func (r *reader) decode(document []byte, kind string, origin bundle.Origin, statusOnly bool) {
	part := &bundle.Evidence{}
	if err := part.AddObjects(document, kind, origin); err != nil {
		r.addGap(bundle.Failed, err.Error())
	}
	r.found.absorb(part, statusOnly)
}

// addStatus gives a status that stands alone to the object that it must be of.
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
		Conditions        []struct{ Type, Message string }
		HelmChart         string
		ContainerStatuses json.RawMessage
	}
	if json.Unmarshal(status, &seen) != nil || len(seen.Conditions) == 0 && seen.ContainerStatuses == nil {
		return
	}
	shape := &table{}
	for _, condition := range seen.Conditions {
		shape.flux = append(shape.flux, fluxRow{message: condition.Message})
		if release, ok := message.Release(condition.Message); ok && ref.Name == "" {
			ref.Namespace, ref.Name = release.Namespace, release.Name
		}
	}
	switch {
	case ref.Kind != "":
	case seen.ContainerStatuses != nil:
		ref.Kind = "Pod"
	case seen.HelmChart != "":
		ref.Kind = "HelmRelease"
	default:
		ref.Kind = cmp.Or(r.fluxKind(shape), r.subject.Kind)
	}
	if ref.Kind == "" {
		return
	}
	ref = r.ownerOfFragment(ref, seen.HelmChart)
	document, _ := json.Marshal(struct {
		Metadata bundle.Ref      `json:"metadata"`
		Status   json.RawMessage `json:"status"`
	}{ref, status})
	r.decode(document, ref.Kind, r.origin(), true)
	r.subject = ref
}

// ownerOfFragment prefers the object that the text spoke of last to what the fragment itself hints at,
// which is the Helm release's name and not always the HelmRelease's.
func (r *reader) ownerOfFragment(hinted bundle.Ref, helmChart string) bundle.Ref {
	candidates := []bundle.Ref{r.subject, r.command.target}
	if known := r.found.releases.all; len(known) == 1 && hinted.Name == "" {
		candidates = append(candidates, bundle.Ref{Kind: "HelmRelease", Namespace: known[0].Namespace, Name: known[0].Name})
	}
	if i := slices.IndexFunc(candidates, func(ref bundle.Ref) bool {
		return ref.Kind == hinted.Kind && ref.Name != "" && (hinted.Name == "" || ref == r.command.target || strings.HasSuffix(hinted.Name, ref.Name) || strings.HasSuffix(helmChart, ref.Name))
	}); i >= 0 {
		return candidates[i]
	}
	// A generated HelmChart is called <namespace>-<name>, and most often lives in that namespace.
	if namespace, chart, ok := strings.Cut(helmChart, "/"); ok && hinted.Name == "" {
		if name, generated := strings.CutPrefix(chart, namespace+"-"); generated {
			hinted.Namespace, hinted.Name = namespace, name
		}
	}
	hinted.Name = cmp.Or(hinted.Name, bundle.Unnamed)
	return hinted
}
