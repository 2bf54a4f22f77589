package kube

import (
	"slices"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/inquest/inquest/internal/kube/kinds"
)

func TestWhoMayWriteAResource(t *testing.T) {
	var grants Grants
	put := func(kind *kinds.Kind, namespace, name, text string) {
		var fields map[string]any
		if err := yaml.Unmarshal([]byte(text), &fields); err != nil {
			t.Fatal(err)
		}
		grants.Put(kind, namespace, name, fields)
	}
	for name, rule := range map[string]string{
		"admin":    `apiGroups: ["*"], resources: ["*"], verbs: ["*"]`,
		"operator": `apiGroups: [a.test], resources: [widgets/status], verbs: [patch]`,
		"reader":   `apiGroups: [a.test], resources: [widgets], verbs: [get, list]`,
		"namesake": `apiGroups: [b.test], resources: [widgets], verbs: [update]`,
		"single":   `apiGroups: [a.test], resources: [widgets], verbs: [update], resourceNames: [one]`,
	} {
		put(kinds.ClusterRole, "", name, `rules: [{`+rule+`}]`)
		put(kinds.ClusterRoleBinding, "", name, `{roleRef: {kind: ClusterRole, name: `+name+`}, subjects: [{kind: ServiceAccount, namespace: system, name: `+name+`}]}`)
	}
	for _, namespace := range []string{"shop", "bank"} {
		put(kinds.NamespaceRole, namespace, "editor", `rules: [{apiGroups: [a.test], resources: [widgets], verbs: [update]}]`)
		put(kinds.RoleBinding, namespace, "editor", `{roleRef: {kind: Role, name: editor}, subjects: [{kind: ServiceAccount, name: editor}, {kind: User, name: ann}]}`)
	}
	want := []Writer{
		{Account: Account{"system", "operator"}, Status: true, Named: true},
		{Account: Account{"shop", "editor"}, Named: true},
		{Account: Account{"system", "admin"}, Status: true},
	}
	if got := grants.Writers(Target{"a.test", "widgets", "shop"}); !slices.Equal(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
