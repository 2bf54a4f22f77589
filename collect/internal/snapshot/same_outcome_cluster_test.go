//go:build e2e

package snapshot

import (
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/inquest/inquest/collect/internal/client"
	"github.com/inquest/inquest/collect/internal/fetch"
	"github.com/inquest/inquest/internal/testing/testcluster"
)

func TestABundleOfARealServerIsJudgedAsItsDumpIs(t *testing.T) {
	cluster := testcluster.Start(t)
	cluster.InstallFlux(t, "v2")
	cluster.Define(t, schema.GroupVersionKind{Group: queueGroup, Version: "v1", Kind: "Queue"})
	cluster.Load(t, "---\n"+randomQueues(t, 2, 200))
	// This is the request that `kubectl get queues -A -o json` makes.
	list, err := cluster.Client.Discovery().RESTClient().Get().AbsPath("/apis", queueGroup, "v1", "queues").DoRaw(t.Context())
	must(t, err)
	expectSameOutcomes(t, capture(t.Context(), t, fetch.Options{Kubeconfig: cluster.Kubeconfig}, client.DefaultLimits), list)
}
