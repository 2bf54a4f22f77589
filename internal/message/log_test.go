package message_test

import (
	"testing"

	"github.com/inquest/inquest/internal/message"
)

func TestTellingLine(t *testing.T) {
	for name, test := range map[string]struct{ log, want string }{
		"Go panic":    {"panic: nil map\n\ngoroutine 1 [running]:\nmain.main()\n\t/src/main.go:9 +0x1d\n", "panic: nil map"},
		"Python":      {"Traceback (most recent call last):\n  File \"a.py\", line 1\nKeyError: 'HOST'\nbye\n", "KeyError: 'HOST'"},
		"Java":        {"Exception in thread \"main\" a.B: x\n\tat a.C.d(C.java:1)\nCaused by: a.E: no disk\n\tat a.F.g(F.java:2)\n", "Caused by: a.E: no disk"},
		"klog":        {"F0101 10:00:00 main.go:1] no config\nI0101 10:00:01 main.go:2] flushed, error count 0\n", "F0101 10:00:00 main.go:1] no config"},
		"timestamped": {"2026-03-01T10:00:00.5Z cannot bind :80\n2026-03-01T10:00:01Z level=info msg=\"retry failed, stopping\"\n", "cannot bind :80"},
		"only a tail": {"one\ntwo\n\n", "two"},
	} {
		if got := message.TellingLines(test.log, 1); len(got) != 1 || got[0].Text != test.want {
			t.Errorf("%s: got %+v, want %q", name, got, test.want)
		}
	}
}

func TestShapeIgnoresWhatVaries(t *testing.T) {
	first := message.Shape("dial 10.0.0.7:8080 from web-5b4cf4bf77-p7fbl took 1.5s, id 6f1c0d52-8a3e-4b7a-9d55-0c2f3e7a1b90")
	second := message.Shape("dial 10.88.3.21:41234 from web-6d558dddb9-x2k9q took 308ms, id 7a5f391a-865c-4f75-bb51-82779027af06")
	if first != second || first == message.Shape("dial 10.0.0.7:8080 from api-5b4cf4bf77-p7fbl took 1.5s, id 6f1c0d52-8a3e-4b7a-9d55-0c2f3e7a1b90") {
		t.Errorf("%q and %q", first, second)
	}
}
