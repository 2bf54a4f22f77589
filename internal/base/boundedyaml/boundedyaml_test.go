package boundedyaml

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"
)

const item = "- kind: Pod\n  note: |\n    - no item\n\n    items:\n  list:\n  - 1\n# remark\n"

var lists = []string{
	"apiVersion: v1\nitems:\n" + item + item + "kind: List\nmetadata:\n  a: b\nother:\n- x\n",
	"---\n" + item + item,
	"items:\n  - a\n  - b: c\n    d: e\n",
	strings.ReplaceAll("kind: List\nitems:\n"+item+item, "\n", "\r\n"),
}

func sameAsWhole(t *testing.T, document string, converted []byte) {
	t.Helper()
	var got, want any
	if err := errors.Join(json.Unmarshal(converted, &got), yaml.Unmarshal([]byte(document), &want)); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("%.200q: got %.200s, %v", document, converted, err)
	}
}

func TestAListInPiecesIsTheSameAsWhole(t *testing.T) {
	for _, list := range lists {
		converted, err := convertItems([]byte(list))
		if err != nil {
			t.Fatal(err)
		}
		sameAsWhole(t, list, converted)
	}
}

func TestEveryDocumentMeansWhatItDoesToKubernetes(t *testing.T) {
	values := []string{
		"text", `"True"`, "True", "yes", "'no'", "off", "n", "~", "", "null", "12", "-3", "0644", "0x1F", "1_000", "+1", "1.50", "1e3", "1:20",
		"12345678901234567890123", "2026-03-04", "2026-03-04T10:00:00Z", "10.0.0.1", "!!str 12", "!!binary aGk=", "|\n  two\n  lines", ">-\n  folded\n  text",
		`"a\tb \u00e9 <&>"`, "[]", "{}", "[1, b]", "{b: 1, a: 2, b: 3}", "{1: a, y: b}", "{<<: {a: 1}, b: 2}", "[&x 1, *x]",
	}
	for _, value := range values {
		document := "key: " + value + "\n"
		converted, err := ToJSON([]byte(document))
		if err != nil {
			t.Fatal(value, err)
		}
		sameAsWhole(t, document, converted)
	}
}

func TestLongDocuments(t *testing.T) {
	long := strings.Repeat("x", wholeUpTo)
	for _, document := range []string{
		"items:\n- &shared a\n- " + long + "\n- *shared\n",
		"items:\n  key: " + long + "\n  list:\n  - a\n",
		"items:\n" + strings.Repeat("- "+long+"\n", 1+maxPiece/wholeUpTo),
	} {
		converted, err := ToJSON([]byte(document))
		if err != nil {
			t.Fatal(err)
		}
		sameAsWhole(t, document, converted)
	}
}

func TestRefusals(t *testing.T) {
	laughs := "a0: &a0 [x, x]\n"
	for i := range 70 {
		laughs += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	for name, document := range map[string]string{
		"nested aliases":          laughs,
		"a long string, repeated": "a: &a " + strings.Repeat("x", 100_000) + "\nb: [" + strings.Repeat("*a,", 100) + "]",
		"an alias of itself":      "a: &a [*a]",
		"one huge object":         "a: " + strings.Repeat("x", maxPiece),
		"endless items":           strings.Repeat("- a\n", 2*maxItems),
	} {
		if _, err := ToJSON([]byte(document)); !errors.Is(err, ErrTooLarge) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func FuzzItems(f *testing.F) {
	for _, list := range lists {
		f.Add(list)
	}
	f.Fuzz(func(t *testing.T, document string) {
		if converted, _ := convertItems([]byte(document)); converted != nil && !json.Valid(converted) {
			t.Errorf("not JSON: %s", converted)
		}
	})
}
