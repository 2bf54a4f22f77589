package digest

import (
	"fmt"
	"testing"

	"github.com/inquest/inquest/internal/secret/redact"
)

func holdCode(code int) *Values { return Hold(nil, fmt.Appendf(nil, `{"unlockCode":"%04d"}`, code)) }

func unchanged(text string) string { return text }

func TestAStoredDigestFitsManyValues(t *testing.T) {
	redactor := redact.New()
	stored, candidates := holdCode(4821).Stored(redactor, ""), 0
	for code := range 10_000 {
		guess := holdCode(code).Stored(redactor, "")
		if guess.IsEmpty() {
			t.Fatalf("%d is taken for no values", code)
		}
		if guess.Digest == stored.Digest {
			candidates++
		}
	}
	if candidates < 20 || candidates > 80 {
		t.Errorf("%d of 10,000 codes have the digest %s, want about 1 in 256", candidates, stored.Digest)
	}
}

func TestALongDigestOfAnOlderBundleCompares(t *testing.T) {
	older := &Values{Digest: "v1:a1847ed4762205fa1ed6b3b8"}
	same, other := holdCode(482193).Stored(redact.New(), ""), holdCode(482194).Stored(redact.New(), "")
	if older.DetailWith(same) != AsAWhole || older.Whole(unchanged) != same.Whole(unchanged) {
		t.Errorf("%s is not taken for %s", same.Digest, older.Digest)
	}
	if older.Whole(unchanged) == other.Whole(unchanged) {
		t.Errorf("%s is taken for %s", other.Digest, older.Digest)
	}
}

func TestNoValuesAreKnownAsSuch(t *testing.T) {
	if stored := Hold(nil).Stored(redact.New(), ""); !stored.IsEmpty() {
		t.Errorf("%s is not empty", stored.Digest)
	}
}
