package ingest

import (
	"strings"
	"testing"
)

func TestATitleAboveObjectsChangesNothing(t *testing.T) {
	for name, objects := range map[string]string{
		"pods.json": list("Pod", pod("a", "p")),
		"pods.yaml": "apiVersion: v1\nitems:\n- " + pod("a", "p") + "\nkind: List\n",
	} {
		for _, text := range []string{
			"Pods of run 12\n==============\n\n" + objects,
			"// saved on Monday\n" + objects,
			"## Pods\n```json\n" + objects + "```\n",
			strings.ReplaceAll("\n\nPods:\n"+objects+"\n\n", "\n", "\r\n"),
		} {
			e := files{name: text}.read(t, "")
			expect(t, e.Pods, podLine, "a/p")
			expect(t, e.Reads, readLine, "pods a ok")
		}
	}
}

func TestWhatSaysSomethingIsNoTitle(t *testing.T) {
	for _, above := range []string{
		"Error from server (Forbidden): pods is forbidden\n",
		"$ kubectl get pods -l app=web -o json\n",
		"NAME   READY   STATUS    RESTARTS   AGE\nweb    0/1     Pending   0          5m\n",
		"kind: List\n",
	} {
		if text := above + "apiVersion: v1\n"; string(withoutTitle([]byte(text))) != text {
			t.Errorf("dropped %q", above)
		}
	}
}
