package fetch

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
)

func TestEventsAreTheSameInEitherEncoding(t *testing.T) {
	when := time.Date(2026, time.January, 2, 3, 4, 5, 0, time.UTC)
	list := &corev1.EventList{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "EventList"},
		ListMeta: metav1.ListMeta{Continue: "next"},
		Items: []corev1.Event{{
			ObjectMeta: metav1.ObjectMeta{Name: "e", ManagedFields: []metav1.ManagedFieldsEntry{{Manager: "kubelet"}}},
			Message:    "Back-off", Count: 3, LastTimestamp: metav1.NewTime(when),
			Series: &corev1.EventSeries{Count: 2, LastObservedTime: metav1.NewMicroTime(when.Add(time.Microsecond))},
		}},
	}
	asJSON, err := json.Marshal(list)
	must(t, err)
	var asProtobuf bytes.Buffer
	must(t, protobuf.NewSerializer(nil, nil).Encode(list, &asProtobuf))
	read := func(body []byte) map[string]any {
		p, err := ReadPage("", body)
		if must(t, err); p.Size() != 1 || p.Metadata.Continue != "next" {
			t.Fatalf("page: %+v", p)
		}
		object, err := p.Object(0)
		must(t, err)
		object.SetManagedFields(nil) // no bundle keeps an event's managers
		return object.Object
	}
	if diff := cmp.Diff(read(asJSON), read(asProtobuf.Bytes())); diff != "" {
		t.Error(diff)
	}
	if _, err := ReadPage("", asProtobuf.Bytes()[:asProtobuf.Len()/2]); err == nil || !strings.Contains(err.Error(), "unreadable answer") {
		t.Errorf("half a page gave: %v", err)
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
