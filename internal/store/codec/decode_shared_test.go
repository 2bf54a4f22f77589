package codec

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/testing/synthetic"
)

func TestReplicasThatShareDecodeAsTheyWouldAlone(t *testing.T) {
	items := slices.Collect(synthetic.Large{Pods: 90}.Ready()["pods"])
	const unready, withSecret = 40, 41
	items[unready] = strings.ReplaceAll(items[unready], `"status":"True"`, `"status":"False"`)
	items[withSecret] = strings.Replace(items[withSecret], `{"name":"MODE","value":"production"}`, `{"name":"API_TOKEN","value":"planted-in-one"}`, 1)
	var e bundle.Evidence
	if err := AddObjects(&e, synthetic.List(items), "", bundle.Origin{}); err != nil {
		t.Fatal(err)
	}

	tokenVolume := regexp.MustCompile(`kube-api-access-\w+`)
	for i, item := range items {
		var alone corev1.Pod
		if err := json.Unmarshal([]byte(item), &alone); err != nil {
			t.Fatal(err)
		}
		want, got := string(EncodeLine(alone)), string(EncodeLine(e.Pods[i].Pod))
		if i != unready {
			want, got = tokenVolume.ReplaceAllString(want, ""), tokenVolume.ReplaceAllString(got, "")
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Fatalf("pod %d: %s", i, diff)
		}
	}
	if !strings.Contains(fmt.Sprint(e.Secrets), "planted-in-one") {
		t.Errorf("the secret of one replica is not among %q", e.Secrets)
	}
	if &e.Pods[0].Spec.Containers[0] != &e.Pods[1].Spec.Containers[0] {
		t.Error("two replicas do not share their containers")
	}
}
