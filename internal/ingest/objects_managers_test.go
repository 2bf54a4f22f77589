package ingest

import (
	"strings"
	"testing"
)

func TestOnlyTheFieldsOfManagersAreEmptied(t *testing.T) {
	const owned = "      f:spec:\n        f:size: {}\n"
	object := "metadata:\n  managedFields:\n  - fieldsType: FieldsV1\n    fieldsV1:\n" + owned + "    manager: operator\n  name: q\n" +
		"spec:\n  copy:\n    fieldsV1:\n      f:kept: {}\n"
	if got := string(withoutFieldSets([]byte(object))); got != strings.Replace(object, owned, "\n\n", 1) {
		t.Errorf("got:\n%s", got)
	}
}

func TestMustGatherReadsAPodOnce(t *testing.T) {
	e := mustGatherTree.with(files{"one/namespaces/a/pods/p/p.yaml": pod("a", "p"), "one/namespaces/a/pods/q/q.yaml": pod("a", "q")}).read(t, "")
	if expect(t, e.Pods, podLine, "a/p", "a/q"); len(e.Pods) != 2 {
		t.Errorf("%d pods", len(e.Pods))
	}
}
