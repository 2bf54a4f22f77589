package ingest

import (
	"bytes"
	"encoding/json"
	"errors"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/internal/base/boundedyaml"
	"github.com/inquest/inquest/internal/base/lazy"
)

// This file detects a YAML list that was cut short, and recovers the items before the cut.

var errCutList = errors.New(`the list was cut short: no "kind: List" follows its items`)

func isCut(problem error) bool {
	return errors.Is(problem, errCutList) || errors.Is(problem, errTooLong)
}

var (
	// listOpening is all that kubectl prints before the items.
	listOpening = lazy.Regexp(`\A(?:---\s+)?apiVersion: \S+\s*\z`)
	listKind    = lazy.Regexp(`\Akind: *["']?\w*List\b`)
	firstItem   = lazy.Regexp(`\Aitems:(?:\s|#[^\n]*)*?(\n *- )`)
)

// isCutList reports whether a YAML document is a list that ends before its kind. Unlike JSON, it may parse all the same.
func isCutList(text []byte) bool {
	items, kind := keyAt(text, "items:"), keyAt(text, "kind:")
	switch {
	case items < 0:
		return listOpening.Match(text)
	case kind >= 0:
		return kind > items && !listKind.Match(text[kind:])
	}
	// A list that client-go has marshalled has no kind, and ends with its metadata.
	if keyAt(text, "metadata:") > items && keyAt(text, "apiVersion:") < 0 {
		return false
	}
	// An "items" key alone proves nothing: other programs' settings have one too.
	return bytes.Contains(text, []byte("apiVersion:")) || bytes.Contains(text, []byte("creationTimestamp:"))
}

// keyAt returns where a top-level key starts, or -1.
func keyAt(text []byte, key string) int {
	if bytes.HasPrefix(text, []byte(key)) {
		return 0
	}
	if i := bytes.Index(text, []byte("\n"+key)); i >= 0 {
		return i + 1
	}
	return -1
}

// wholeLines drops a last line that has no line break. A value that was cut in half may still parse, and be wrong.
func wholeLines(text []byte) []byte { return text[:bytes.LastIndexByte(text, '\n')+1] }

// salvageList returns the whole items of a list that was cut short, and what can be trusted of the last.
func salvageList(text []byte) (kept []document, _ error) {
	text = wholeLines(text)
	items := keyAt(text, "items:")
	if items < 0 {
		return nil, nil
	}
	first := firstItem.FindSubmatch(text[items:])
	if first == nil {
		return nil, nil
	}
	last := bytes.LastIndex(text, first[1])
	if last > items+len(first[0]) {
		whole, err := boundedyaml.ToJSON(text[:last+1])
		if err != nil {
			return nil, err
		}
		kept = append(kept, document{json: whole, cut: true})
	}
	if item := salvageItem(text[last+1:]); item != nil {
		kept = append(kept, document{json: item, cut: true, partial: true})
	}
	return kept, nil
}

// maxOpenLines bounds the search for the start of a quoted scalar that was left open. Each try parses the item.
const maxOpenLines = 50

// salvageItem drops lines from the end of a cut item until it parses, and returns it as a JSON array of one. It returns
// nil if the rest does not include the item's name.
func salvageItem(text []byte) []byte {
	for range maxOpenLines {
		array, err := boundedyaml.ToJSON(text)
		if errors.Is(err, boundedyaml.ErrTooLarge) {
			return nil
		}
		if err != nil {
			text = wholeLines(text[:len(text)-1])
			continue
		}
		var items []metav1.PartialObjectMetadata
		if json.Unmarshal(array, &items) != nil || len(items) == 0 || items[0].Name == "" {
			return nil
		}
		return array
	}
	return nil
}
