package ingest

import "testing"

func TestALogWithOnlyAWarningIsQuotedAndStaysAGap(t *testing.T) {
	e := files{"oven.log": "level=info msg=lighting\nlevel=warning msg=\"the oven is without a flue\"\n"}.read(t, "")
	if len(e.Errors) != 1 || e.Errors[0].Text != "the oven is without a flue" || e.Errors[0].Origin.Line != 2 {
		t.Errorf("got the errors %+v", e.Errors)
	}
	if len(e.Reads) != 1 || !e.Reads[0].Opaque {
		t.Errorf("got the gaps %+v", e.Reads)
	}
}
