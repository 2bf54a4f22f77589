package jsonlist

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

const podList = `{"apiVersion":"v1", "items": [{"a":"]}"}, {"items":[1]}], "kind":"PodList", "metadata":{"continue":"next"}}`

func TestSplit(t *testing.T) {
	for text, want := range map[string]string{
		podList:                          `{v1 PodList true} [{"a":"]}"} {"items":[1]}] {"apiVersion":"v1","items":[],"kind":"PodList","metadata":{"continue":"next"}}`,
		` [1, {}] `:                      `{  true} [1 {}] {}`,
		`{"Kind":"Pod","items":"none"}`:  `{ Pod false} [] `,
		`{"kind":7,"\u0069tems":[null]}`: `{  true} [null] {"kind":7,"\u0069tems":[]}`,
	} {
		list, err := Split([]byte(text), 2)
		if got := fmt.Sprintf("%v %s %s", list.Outline, list.Items, list.Header); got != want || err != nil {
			t.Errorf("%s\n got %s (%v)\nwant %s", text, got, err, want)
		}
	}
}

func TestADamagedListGivesItsIntactItemsAndQuotesNothing(t *testing.T) {
	for text, want := range map[string]error{
		`{"items":[1,2,{"secret":"cut`:      io.ErrUnexpectedEOF,
		`{"items":[1,2]`:                    io.ErrUnexpectedEOF,
		`{"items":[1,2,{"secret":secret}]}`: SyntaxError{Offset: 24},
		`{"items":[1,2]} secret`:            SyntaxError{Offset: 15},
		`{"items":[1,2,3]}`:                 ErrTooManyItems,
	} {
		list, err := Split([]byte(text), 2)
		if len(list.Items) != 2 || !errors.Is(err, want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s gave %s and %v, want two items and %v", text, list.Items, err, want)
		}
	}
}

func TestAListThatIsCutAnywhereIsAnError(t *testing.T) {
	for end := range len(podList) {
		if _, err := Split([]byte(podList[:end]), 2); !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("%s gave %v", podList[:end], err)
		}
	}
}

func TestAStreamReadsDocumentsInARow(t *testing.T) {
	s := NewStream(iotest.OneByteReader(strings.NewReader(podList+"\n"+podList)), 100)
	var items []string
	take := func(item []byte) error { items = append(items, string(item)); return nil }
	for _, want := range []error{nil, nil, io.EOF} {
		if err := s.Split(take); !errors.Is(err, want) {
			t.Fatalf("got %v, want %v", err, want)
		}
	}
	if got := strings.Join(items, ""); got != strings.Repeat(`{"a":"]}"}{"items":[1]}`, 2) {
		t.Errorf("the items are %s", got)
	}
}

func TestAStreamBoundsWhatItHolds(t *testing.T) {
	for name, text := range map[string]string{
		"an item":    `{"items":["` + strings.Repeat("x", 10_000) + `"]}`,
		"the header": "{" + strings.Repeat(`"a":1,`, 10_000) + `"items":[]}`,
	} {
		if err := NewStream(strings.NewReader(text), 1000).Split(func([]byte) error { return nil }); !errors.Is(err, ErrTooLong) {
			t.Errorf("%s gave %v", name, err)
		}
	}
}
