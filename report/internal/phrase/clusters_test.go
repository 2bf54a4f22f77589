package phrase

import (
	"encoding/json"
	"testing"

	"github.com/inquest/inquest/analyze"
)

func TestEachNameIsTaggedWithItsOwnClusterInACopy(t *testing.T) {
	const twoClusters = `{"clusters": [{"name": "main"}, {"name": "tenant"}],
  "roots": [{"kind": "Deployment", "name": "db", "cluster": "tenant", "culprit": {"kind": "Pod", "name": "db-0"}}],
  "blocked": [{"kind": "HelmRelease", "name": "app", "cluster": "main", "roots": [{"name": "db"}], "rootClusters": ["tenant"]}]}`
	var v analyze.Verdict
	if err := json.Unmarshal([]byte(twoClusters), &v); err != nil {
		t.Fatal(err)
	}
	names := func(v *analyze.Verdict) [4]string {
		return [4]string{v.Roots[0].Name, v.Roots[0].Culprit.Name, v.Blocked[0].Name, v.Blocked[0].Roots[0].Name}
	}
	if got, want := names(TagVerdict(&v)), [4]string{"db [tenant]", "db-0 [tenant]", "app [main]", "db [tenant]"}; got != want {
		t.Errorf("the names are %q, want %q", got, want)
	}
	if got, want := names(&v), [4]string{"db", "db-0", "app", "db"}; got != want {
		t.Errorf("the verdict itself now has the names %q", got)
	}
}
