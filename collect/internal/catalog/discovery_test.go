package catalog

import (
	"errors"
	"net/http"
	"strings"
	"testing"

	apidiscoveryv2 "k8s.io/api/apidiscovery/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/collect/internal/client"
)

func servedKind(kind string, shortNames ...string) apidiscoveryv2.APIResourceDiscovery {
	singular := strings.ToLower(kind)
	return apidiscoveryv2.APIResourceDiscovery{
		Resource: singular + "s", SingularResource: singular, ShortNames: shortNames,
		ResponseKind: &metav1.GroupVersionKind{Kind: kind}, Verbs: []string{"list", "watch"},
	}
}

func servedGroup(name string, versions []string, resources ...apidiscoveryv2.APIResourceDiscovery) apidiscoveryv2.APIGroupDiscovery {
	group := apidiscoveryv2.APIGroupDiscovery{ObjectMeta: metav1.ObjectMeta{Name: name}}
	for _, version := range versions {
		group.Versions = append(group.Versions, apidiscoveryv2.APIVersionDiscovery{Version: version, Resources: resources})
	}
	return group
}

// testDiscovery describes a cluster in which two groups have Widgets, and one aggregated API is down.
func testDiscovery() Discovery {
	usage := servedKind("Pod")
	usage.Verbs = []string{"list"}
	gadget := servedKind("Gadget")
	gadget.Categories = []string{"toys"}
	down := servedGroup("down.example.test", V1)
	down.Versions[0].Freshness = apidiscoveryv2.DiscoveryFreshnessStale
	groups := []apidiscoveryv2.APIGroupDiscovery{
		servedGroup("", V1, servedKind("Pod", "po")),
		servedGroup("metrics.k8s.io", []string{"v1beta1"}, usage),
		servedGroup("node.k8s.io", V1, servedKind("Runtime")),
		servedGroup("gateway.networking.k8s.io", V1, servedKind("Gateway")),
		servedGroup("shop.example.test", []string{"v2", "v1"}, servedKind("Widget", "wd"), gadget),
		servedGroup("shop.example.test.old", []string{"v1api20200601"}, servedKind("Widget")),
		down,
	}
	catalog := func() ([]apidiscoveryv2.APIGroupDiscovery, error) { return groups, nil }
	return Discovery{catalog: catalog, groupCatalog: catalog}
}

// paths returns where the resources are listed, or the error.
func paths(resources []Resource, err error) string {
	if err != nil {
		return err.Error()
	}
	var all []string
	for _, r := range resources {
		all = append(all, r.Path(r.Versions[0], ""))
	}
	return strings.Join(all, " ")
}

const (
	widgets    = "/apis/shop.example.test/v2/widgets"
	oldWidgets = "/apis/shop.example.test.old/v1api20200601/widgets"
)

func TestAKindIsNamedAsForKubectl(t *testing.T) {
	for name, want := range map[string]string{
		"wd":                           widgets,
		"Widget":                       widgets + " " + oldWidgets,
		"widgets.shop":                 widgets + " " + oldWidgets,
		"widgets.shop.example.test":    widgets,
		"widgets.v1.shop.example.test": "/apis/shop.example.test/v1/widgets",
		"things.down.example.test":     "/apis/down.example.test/v1/things",
		"things.shop.example.test":     "things.shop.example.test is not served",
	} {
		if got := paths(testDiscovery().Resolve(name)); got != want {
			t.Errorf("%s is %s, want %s", name, got, want)
		}
	}
}

func TestAKindToWaitFor(t *testing.T) {
	for name, want := range map[string]string{
		"pods":    "/api/v1/pods",
		"widgets": widgets + " " + oldWidgets,
		"toys":    "/apis/shop.example.test/v2/gadgets",
		"widgets.v1api20200601.shop.example.test.old": oldWidgets,
	} {
		if got := paths(testDiscovery().ResolveAwaited(name, true)); got != want {
			t.Errorf("%s is %s, want %s", name, got, want)
		}
	}
	if _, err := testDiscovery().ResolveAwaited("toys", false); !errors.Is(err, client.ErrNotServed) {
		t.Errorf("a category in place of a kind gave %v", err)
	}
}

func TestCustomKindsLeaveOutWhatIsKnownBuiltInOrComputed(t *testing.T) {
	known := []Resource{{Group: "shop.example.test", Plural: "gadgets"}}
	want := "/apis/gateway.networking.k8s.io/v1/gateways " + widgets + " " + oldWidgets
	if got := paths(testDiscovery().CustomKinds(known)); got != want {
		t.Errorf("got %s\nwant %s", got, want)
	}
}

func TestARefusalIsExcusedOnlyForAKindThatIsKnownToBeAbsent(t *testing.T) {
	forbidden := &client.StatusError{Code: http.StatusForbidden}
	for _, test := range []struct {
		group, plural string
		isAbsent      bool
	}{
		{"shop.example.test", "things", true},
		{"shop.example.test", "widgets", false},
		{"down.example.test", "things", false},
	} {
		err := testDiscovery().UnlessAbsent(Resource{Group: test.group, Plural: test.plural, Custom: true}, forbidden)
		if errors.Is(err, client.ErrNotServed) != test.isAbsent {
			t.Errorf("%s.%s gave %v", test.plural, test.group, err)
		}
	}
}
