package snapshot

import (
	"fmt"
	"strings"
	"testing"

	"github.com/inquest/inquest/collect/internal/fakeapi"
)

func TestAListTooLargeToStayDecodedIsWholeAndScrubbed(t *testing.T) {
	const pods = 6
	var documents strings.Builder
	for i := range pods {
		fmt.Fprintf(&documents, `---
{apiVersion: v1, kind: Pod, metadata: {namespace: shop, name: p%d, annotations: {filler: %q}}, status: {message: said late-planted-%d},
 spec: {containers: [{name: main, env: [{name: API_TOKEN, value: late-planted-%[1]d}]}]}}
`, i, strings.Repeat("x ", maxDecodedBytes/pods), pods-1-i)
	}
	limits := fakeapi.Patient()
	// The first pages stay decoded, the next as text, and the last compressed.
	limits.PageSize, limits.EventPageSize, limits.HeldBytes = 1, 1, maxDecodedBytes*3/2
	c := capture(t.Context(), t, fakeapi.Start(t, documents.String()).Options(t), limits)
	for i := range pods {
		c.expectInFile(t, "objects/pods.json", fmt.Sprintf(`"name":"p%d"`, i))
	}
	c.expectNowhere(t, "late-planted")
}
