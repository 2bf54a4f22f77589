//go:build e2e

package snapshot

import (
	"fmt"
	"net"
	"net/http/httptest"
	"strings"
	"testing"

	authorizationv1 "k8s.io/api/authorization/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/collect/internal/catalog"
	"github.com/inquest/inquest/collect/internal/client"
	"github.com/inquest/inquest/collect/internal/fakeapi"
	"github.com/inquest/inquest/collect/internal/fetch"
	"github.com/inquest/inquest/internal/model/readname"
	"github.com/inquest/inquest/internal/testing/testcluster"
)

// loadRedCluster loads redCluster with a node whose kubelet answers every request with leakyLog.
func loadRedCluster(t *testing.T, cluster *testcluster.Cluster, helmVersion string) {
	kubelet := httptest.NewTLSServer(fakeapi.Reply(leakyLog))
	t.Cleanup(kubelet.Close)
	cluster.InstallFlux(t, helmVersion)
	cluster.Load(t, strings.NewReplacer(
		"fluxcd.io/v2\n", "fluxcd.io/"+helmVersion+"\n",
		"  allocatable:", fmt.Sprintf(`  addresses: [{type: InternalIP, address: 127.0.0.1}]
  daemonEndpoints: {kubeletEndpoint: {Port: %d}}
  allocatable:`, kubelet.Listener.Addr().(*net.TCPAddr).Port),
	).Replace(redCluster(t)))
}

func TestRealServer(t *testing.T) {
	cluster := testcluster.Start(t)
	admin := fetch.Options{Kubeconfig: cluster.Kubeconfig}

	t.Run("green without Flux", func(t *testing.T) {
		c := capture(t.Context(), t, admin, client.DefaultLimits)
		for _, r := range catalog.Standard() {
			c.expect(t, r.What(), map[bool]bundle.Outcome{false: bundle.OK, true: bundle.NotServed}[r.Custom], "")
		}
		c.expect(t, readname.HelmStorage, bundle.OK, "")
		c.expect(t, readname.NodeUsage, bundle.NotServed, "metrics.k8s.io is not served")
		if id := c.snapshot.Cluster; !strings.HasPrefix(id.Version, "v1.") || id.UID == "" {
			t.Errorf("cluster: %+v", id)
		}
	})

	loadRedCluster(t, cluster, "v2")
	t.Run("red", func(t *testing.T) {
		c := capture(t.Context(), t, admin, client.DefaultLimits)
		c.expectRedCluster(t)
		c.expectNowhere(t, cluster.Config.BearerToken, "fieldsV1")
	})

	t.Run("a broken aggregated API", func(t *testing.T) {
		cluster.Load(t, `{apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {name: v1beta1.metrics.k8s.io},
  spec: {group: metrics.k8s.io, version: v1beta1, groupPriorityMinimum: 100, versionPriority: 100, service: {namespace: shop, name: absent}}}`)
		testcluster.Eventually(t, "the API is known to be down", func() error {
			err := cluster.Client.CoreV1().RESTClient().Get().AbsPath(nodeMetricsPath).Do(t.Context()).Error()
			if !apierrors.IsServiceUnavailable(err) {
				return fmt.Errorf("got: %w", err)
			}
			return nil
		})
		c := capture(t.Context(), t, admin, client.DefaultLimits)
		c.expectRedCluster(t)
		c.expect(t, readname.NodeUsage, bundle.Failed, "metrics.k8s.io: HTTP 503")
		c.expectInFile(t, "objects/apiservices.json", "v1beta1.metrics.k8s.io")
	})

	t.Run("extra kinds", func(t *testing.T) {
		cluster.Define(t, schema.GroupVersionKind{Group: "certs.example.test", Version: "v1", Kind: "Certificate"})
		cluster.Load(t, certificate)
		options := admin
		options.Kinds = []string{"Certificate", "secrets", "ns", "pods", "unicorns"}
		c := capture(t.Context(), t, options, client.DefaultLimits)
		c.expectCertificate(t)
		c.expect(t, "namespaces", bundle.OK, "")
		c.expect(t, "unicorns", bundle.NotServed, "")
		c.expectInFile(t, "objects/secrets.json", `"name":"unrelated"`)
	})

	t.Run("rights in one namespace, and not to Secrets", func(t *testing.T) {
		cluster.Load(t, `
{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {namespace: shop, name: reader},
 rules: [{apiGroups: ["", helm.toolkit.fluxcd.io], resources: [pods, pods/log, helmreleases], verbs: [get, list]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {namespace: shop, name: reader},
 roleRef: {kind: Role, name: reader}, subjects: [{kind: User, name: tenant}]}`)
		awaitRights(t, cluster, "tenant")
		c := capture(t.Context(), t, fetch.Options{Kubeconfig: cluster.KubeconfigAs(t, "tenant", "shop")}, client.DefaultLimits)
		c.expect(t, "pods", bundle.Forbidden, "")
		c.expect(t, "pods shop", bundle.OK, "")
		c.expect(t, "helmreleases shop", bundle.OK, "")
		c.expect(t, "previous-log shop db-0/db", bundle.OK, "")
		c.expect(t, "nodes", bundle.Forbidden, `User "tenant" cannot list`)
		c.expect(t, readname.HelmStorage, bundle.Forbidden, `User "tenant" cannot list`)
		c.expectNowhere(t, "planted-in-env", "planted-in-spec-values")
	})

	t.Run("paging", func(t *testing.T) {
		cluster.Load(t, events(25)+helmSecret(t, "db", 2)+helmSecret(t, "db", 3))
		limits := client.DefaultLimits
		limits.PageSize, limits.EventPageSize, limits.HelmPageSize = 4, 4, 2
		options := admin
		options.Namespaces = []string{"shop"}
		if c := capture(t.Context(), t, options, limits); len(c.Events) != 26 || len(c.Revisions) != 3 {
			t.Errorf("got %d events and %d revisions, want 26 and 3", len(c.Events), len(c.Revisions))
		}
	})
}

func awaitRights(t *testing.T, cluster *testcluster.Cluster, user string) {
	testcluster.Eventually(t, user+" may list pods", func() error {
		review, err := cluster.Client.AuthorizationV1().SubjectAccessReviews().Create(t.Context(), &authorizationv1.SubjectAccessReview{
			Spec: authorizationv1.SubjectAccessReviewSpec{
				User: user, ResourceAttributes: &authorizationv1.ResourceAttributes{Namespace: "shop", Verb: "list", Resource: "pods"},
			},
		}, metav1.CreateOptions{})
		if err == nil && !review.Status.Allowed {
			return fmt.Errorf("not allowed: %s", review.Status.Reason)
		}
		return err
	})
}

func TestOlderFlux(t *testing.T) {
	for _, version := range []string{"v2beta2", "v2beta1"} {
		t.Run(version, func(t *testing.T) {
			cluster := testcluster.Start(t)
			loadRedCluster(t, cluster, version)
			c := capture(t.Context(), t, fetch.Options{Kubeconfig: cluster.Kubeconfig}, client.DefaultLimits)
			c.expectRedCluster(t)
			c.expectInFile(t, "objects/helmreleases.json", "helm.toolkit.fluxcd.io/"+version)
			// One group serves these in two different versions.
			c.expect(t, "helmcharts", bundle.OK, "")
			c.expect(t, "gitrepositories", bundle.OK, "")
			c.expect(t, "externalartifacts", bundle.NotServed, "")
		})
	}
}
