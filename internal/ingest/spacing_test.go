package ingest

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/inquest/inquest/bundle"
)

// spacings returns compact JSON, whose strings must hold no brace, as other programs write it.
func spacings(compact string) []string {
	return []string{
		compact,
		strings.NewReplacer(`":`, `": `, `,"`, `, "`).Replace(compact),
		strings.NewReplacer(`":`, `" :  `, `{`, `{ `, "/", `\/`).Replace(compact),
		strings.NewReplacer(`,"`, ",\n\t\"", `{`, "{\n\t").Replace(strings.TrimSuffix(compact, "}")) + "\n}",
	}
}

func TestAPageOfAListIsKnownInAnyForm(t *testing.T) {
	items, token := `"items":[`+pod("a", "web")+`]`, `"metadata":{"continue":"`+strings.Repeat("e", 600)+`"}`
	for _, text := range slices.Concat(spacings(`{"kind":"List",`+items+`,`+token+`}`), spacings(`{`+token+`,`+items+`,"kind":"List"}`)) {
		if reads := (files{"in.json": text}).read(t, "").Reads; len(reads) != 1 || reads[0].Outcome != bundle.CutOff {
			t.Errorf("%.60q gave %v", text, reads)
		}
	}
}

func TestAVerdictIsKnownInAnyForm(t *testing.T) {
	for _, text := range spacings(`{"outcome":"healthy","schema":"inquest.verdict/v1"}`) {
		_, err := read(files{"old.json": text}.list(), "")
		if _, isVerdict := errors.AsType[*VerdictError](err); !isVerdict {
			t.Errorf("%q gave %v", text, err)
		}
	}
}

func TestAControllersLogIsKnownInAnyForm(t *testing.T) {
	const fields = `"controllerKind":"HelmRelease","namespace":"a","name":"cart","error":"Helm install failed"`
	for _, text := range slices.Concat(spacings(`{"level":"error",`+fields+`}`), spacings(`{`+fields+`,"level":"error"}`)) {
		if events := (files{"in.txt": text}).read(t, "").Events; len(events) != 1 {
			t.Errorf("%q gave %d events", text, len(events))
		}
	}
}
