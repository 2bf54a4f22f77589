//go:build e2e

package watch

import (
	"testing"
	"time"

	"github.com/inquest/inquest/collect/internal/fetch"
	"github.com/inquest/inquest/internal/testing/testcluster"
)

func TestAnOutageIsRecordedWithItsStartAndEnd(t *testing.T) {
	cluster := testcluster.Start(t)
	for name, c := range map[string]struct {
		fault       testcluster.Fault
		breaksWatch bool
		noticed     string
	}{
		"the API server dies":  {testcluster.Fail(503), true, `"op":"lost"`},
		"the API server hangs": {testcluster.Hang, false, `"op":"stall"`},
	} {
		t.Run(name, func(t *testing.T) {
			proxy := cluster.NewProxy(t)
			r := startRecording(t, fetch.Options{Kubeconfig: proxy.Kubeconfig})
			down := proxy.Inject(testcluster.Everything, c.fault)
			if c.breaksWatch {
				proxy.DropConnections()
			}
			r.await(t, c.noticed)
			stillDown := time.Now()
			down.Lift()
			if c.breaksWatch {
				r.await(t, `"op":"found"`)
			}

			outages := r.complete(t).APIOutages

			if len(outages) == 0 || !outages[0].Start.Before(stillDown) || !outages[0].End.After(outages[0].Start) {
				t.Errorf("want an outage that began before %s and has ended, got %+v", stillDown, outages)
			}
		})
	}
}
