package generic

import (
	"maps"
	"testing"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/deploy"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/store/codec"
)

func TestAPodBelongsToItsOutermostWorkload(t *testing.T) {
	const objects = `{"apiVersion":"v1","kind":"List","items":[
		{"apiVersion":"apps/v1","kind":"StatefulSet","metadata":{"namespace":"shop","name":"db","uid":"1"}},
		{"apiVersion":"v1","kind":"Pod","metadata":{"namespace":"shop","name":"db-0",
			"ownerReferences":[{"apiVersion":"apps/v1","kind":"StatefulSet","name":"db","uid":"1","controller":true}]}},
		{"apiVersion":"v1","kind":"Pod","metadata":{"namespace":"shop","name":"debug"}}]}`
	evidence := &bundle.Evidence{}
	if err := codec.AddObjects(evidence, []byte(objects), "", bundle.Origin{}); err != nil {
		t.Fatal(err)
	}
	_, units := deploy.Read(cluster.New(evidence), nil, Deployer{})
	got := map[string]int{}
	for _, u := range units.All() {
		got[u.Kind+"/"+u.Name] = len(u.Pods)
	}
	if want := map[string]int{"StatefulSet/db": 1, "Pod/debug": 1}; !maps.Equal(got, want) {
		t.Errorf("the units have these pods: %v, want %v", got, want)
	}
}
