package ingest

import (
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/store/codec"
)

func TestListsAsClientGoMarshalsThem(t *testing.T) {
	meta := func(name string) metav1.ObjectMeta {
		owners := []metav1.OwnerReference{{APIVersion: "v1", Kind: "Node", Name: "n"}}
		return metav1.ObjectMeta{Namespace: "a", Name: name, CreationTimestamp: metav1.Unix(1, 0), ResourceVersion: "1", OwnerReferences: owners}
	}
	lists := []any{
		corev1.PodList{Items: []corev1.Pod{{ObjectMeta: meta("p"), Status: corev1.PodStatus{Phase: corev1.PodPending}}}},
		corev1.ServiceList{Items: []corev1.Service{{ObjectMeta: meta("s"), Spec: corev1.ServiceSpec{ClusterIP: "None"}}}},
		corev1.ConfigMapList{Items: []corev1.ConfigMap{{ObjectMeta: meta("empty")}, {ObjectMeta: meta("c"), Data: map[string]string{"k": "v"}}}},
		corev1.SecretList{Items: []corev1.Secret{{ObjectMeta: meta("db"), Type: "Opaque", Data: map[string][]byte{"password": []byte("hunter2hunter2")}}}},
		corev1.EventList{},
	}
	forms := map[string]files{"json": {}, "yaml": {}, "appended": {}}
	for i, name := range []string{"one", "two", "three", "four", "events"} {
		text, _ := yaml.Marshal(lists[i])
		forms["json"][name+".json"], forms["yaml"][name+".yaml"] = string(codec.EncodeLine(lists[i])), string(text)
		forms["appended"]["all.yaml"] += string(text)
	}
	for name, input := range forms {
		t.Run(name, func(t *testing.T) {
			e := input.read(t, "")
			expect(t, slices.Collect(e.All()), func(o bundle.Object) string { return o.Kind + " " + o.Name },
				"Pod p", "Service s", "ConfigMap empty", "ConfigMap c", "Secret db")
			expect(t, gaps(e), gapLine)
			if !slices.Contains(e.Secrets, "hunter2hunter2") {
				t.Error("the Secret's value was not learnt")
			}
		})
	}
	cut, _, _ := strings.Cut(forms["yaml"]["one.yaml"], "    phase:")
	if e := forms["json"].with(files{"more.yaml": cut}).read(t, ""); len(gaps(e)) == 0 {
		t.Error("a list that was cut short leaves no gap")
	}
}
