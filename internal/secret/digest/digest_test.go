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

// The digests are those that the released binary stored for a ConfigMap with this data.
func TestNewPatternsDoNotChangeStoredDigests(t *testing.T) {
	for data, stored := range map[string]string{
		`{"url":"https://chat.example.test/hooks/Zq110xK7mPw2"}`:                                           "v1:67d75a6f8fe6b82d469fed11",
		`{"a":"echo ::add-mask::abcdefgh"}`:                                                                "v1:b6a6cf8ed2a1ab59a780bfb3",
		`{"s":"mc alias set s3 http://minio:9000 admin swordfish1\nrabbitmqctl add_user app foobar123\n"}`: "v1:8aa188339faadb120240056e",
		`{"s":"apiVersion: v1\nkind: Secret\nstringData:\n  a: bcdefghij\n"}`:                              "v1:d050619a872d972d5dd6da90",
	} {
		redactor := redact.New()
		redactor.Learn(redact.ValueSecrets([]byte(data))...) // as if they were a release's values
		if got := Hold(nil, []byte(data)).Stored(redactor, "").Digest; got != shortened(stored) {
			t.Errorf("%s has the digest %s, want the start of %s", data, got, stored)
		}
	}
}
