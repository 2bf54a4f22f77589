package snapshot

import (
	"fmt"
	"strings"
	"testing"

	"github.com/inquest/inquest/collect/internal/client"
	"github.com/inquest/inquest/collect/internal/fakeapi"
)

// BenchmarkSnapshot includes the fake server's time, and that of reading the bundle back.
func BenchmarkSnapshot(b *testing.B) {
	for _, releases := range []int{100, 1000} {
		b.Run(fmt.Sprint(releases, "-releases"), func(b *testing.B) {
			var documents strings.Builder
			documents.WriteString(redCluster(b) + events(20*releases))
			for i := range releases {
				documents.WriteString(helmSecret(b, fmt.Sprint("release-", i), 1))
				for replica := range 5 {
					documents.WriteString(healthyPod(fmt.Sprint("pod-", i, "-", replica)))
				}
			}
			api := fakeapi.Start(b, documents.String())
			api.OnLog(func(string) string { return leakyLog })
			options := api.Options(b)
			b.ReportAllocs()
			for b.Loop() {
				capture(b.Context(), b, options, client.DefaultLimits)
			}
			b.ReportMetric(float64(len(api.Requested("/")))/float64(b.N), "requests/op")
		})
	}
}
