package paste

import (
	"encoding/json"
	"errors"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/boundedyaml"
	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/ingest/text/output"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/stored"
	"github.com/inquest/inquest/internal/store/codec"
)

var (
	yamlStart = lazy.Regexp(`^(apiVersion: \S+|kind: [A-Z]\w+|(status|conditions|metadata|items|operationState):|- (apiVersion|lastTransitionTime|lastProbeTime|lastUpdateTime|lastHeartbeatTime|message): .*)$`)
	// errorKey matches an error message that looks like a YAML key, such as "error: ...".
	errorKey = lazy.Regexp(`^(error|panic|fatal|make|curl|bash|sh): `)
	yamlKey  = lazy.Regexp(`^([a-z]\w*:( |$)|- |#)`)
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
		// A list that was copied from its first item on ends at the next key of its parent.
		if isKey && indent == margin && text[0] == '-' && trimmed[0] != '-' {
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
		before := r.found.sightings
		r.addDocument(document)
		if r.found.sightings > before { // otherwise the caller keeps the whole block
			for _, line := range r.lines[end-dropped : end] {
				r.addToOutput(line)
			}
		}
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
		if o.Metadata.UID != "" {
			codec.KeepObjects(&r.found.Evidence, document, stored.Object{})
		}
		if output.IsFluxKind(ref.Kind) || ref.Kind == "Pod" || ref.Kind == "Application" || kinds.Named(ref.Kind) == nil {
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
		if !strings.HasPrefix(string(item), "{") {
			continue
		}
		// For an item without a kind, the kind can at best be guessed from its status.
		var o outline
		_ = json.Unmarshal(item, &o) // a field of another type leaves the rest filled in
		if hasKind, hasName := o.Kind != "", o.Metadata.Name != ""; hasKind != hasName && o.Items == nil {
			r.addGap(bundle.Failed, "an item of a list has no kind or no name")
		}
		r.addDocument(item)
	}
}

func (r *reader) decode(document []byte, kind string, origin bundle.Origin, statusOnly bool) {
	part := &bundle.Evidence{}
	if err := codec.AddObjects(part, document, kind, origin); err != nil {
		r.addGap(bundle.Failed, err.Error())
	}
	r.found.absorb(part, statusOnly)
}
