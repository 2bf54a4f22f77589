package fields

import (
	"bytes"
	"encoding/json"
	"testing"

	"github.com/google/go-cmp/cmp"
	utiljson "k8s.io/apimachinery/pkg/util/json"
)

func FuzzFieldsDecodeAsInApimachinery(f *testing.F) {
	for _, seed := range []string{
		`{"a":9007199254740993,"b":1.5,"c":1e3,"d":-0,"e":99999999999999999999,"f":[],"g":{},"h":[null,true,false]}`,
		`{"a\u0062":"\ud83d\ude00\ud800<\n","ab":2,"` + "\xff" + `":"` + "\xfe" + `"}`, `null`, `[1]`, `{"a":1e999}`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, item []byte) {
		if !json.Valid(item) || bytes.Contains(item, []byte("fieldsV1")) {
			return
		}
		var want map[string]any
		wantErr := utiljson.Unmarshal(item, &want)
		got, err := Decode(item)
		if (err != nil) != (wantErr != nil) || err == nil && !cmp.Equal(got, want) {
			t.Errorf("got %#v (%v), want %#v (%v)", got, err, want, wantErr)
		}
	})
}

func TestOnlyTheFieldsOfAManagerAreSkipped(t *testing.T) {
	got, err := Decode([]byte(`{"metadata":{"managedFields":[{"manager":"a","fieldsV1":{}}]},"spec":{"values":{"fieldsV1":"to learn from"}}}`))
	if err != nil {
		t.Fatal(err)
	}
	want := map[string]any{
		"metadata": map[string]any{"managedFields": []any{map[string]any{"manager": "a"}}},
		"spec":     map[string]any{"values": map[string]any{"fieldsV1": "to learn from"}},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
