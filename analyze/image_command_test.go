package analyze_test

import (
	"strings"
	"testing"
)

func TestAnImageCauseEndsInTheCommandThatChecksIt(t *testing.T) {
	for _, test := range []struct{ image, err, cause, want string }{
		{"r.test/app:1", "not found", "image-not-found", "inquest images check r.test/app:1"},
		{"r.test/app:1", "no match for platform in manifest", "image-platform-mismatch", "inquest images check --platform linux/arm64 r.test/app:1"},
		{"-x;$(id)'", "invalid reference format", "image-invalid-name", `inquest images check -- '-x;$(id)'\'''`},
	} {
		c := newCluster(t).release("app", "", timedOut).pod("app", "web-1", waitingFor("ErrImagePull", `Failed to pull image "`+test.image+`": `+test.err)).
			add(`{kind: Node, metadata: {name: n1}, status: {conditions: [{type: Ready, status: "True"}], nodeInfo: {operatingSystem: linux, architecture: arm64}}}`)
		if root := c.expect(t, "failed app="+test.cause).Roots[0]; root.Command != test.want || !strings.HasSuffix(root.Next, test.want) {
			t.Errorf("got command %q and next step %q, want %q in both", root.Command, root.Next, test.want)
		}
	}
	if root := newCluster(t).release("app", "", timedOut).pod("app", "web-1", crashLooping).expect(t, "failed app=crash-loop").Roots[0]; root.Command != "" {
		t.Errorf("a crash suggests %q", root.Command)
	}
}
