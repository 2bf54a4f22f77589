package message_test

import (
	"testing"

	"github.com/inquest/inquest/internal/kube/message"
)

func TestShapeIgnoresWhatVaries(t *testing.T) {
	first := message.Shape("dial 10.0.0.7:8080 from web-5b4cf4bf77-p7fbl took 1.5s, id 6f1c0d52-8a3e-4b7a-9d55-0c2f3e7a1b90")
	second := message.Shape("dial 10.88.3.21:41234 from web-6d558dddb9-x2k9q took 308ms, id 7a5f391a-865c-4f75-bb51-82779027af06")
	if first != second || first == message.Shape("dial 10.0.0.7:8080 from api-5b4cf4bf77-p7fbl took 1.5s, id 6f1c0d52-8a3e-4b7a-9d55-0c2f3e7a1b90") {
		t.Errorf("%q and %q", first, second)
	}
}
