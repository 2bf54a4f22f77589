package kinds

import "testing"

func TestMeans(t *testing.T) {
	for _, c := range []struct {
		resource, group, kind string
		want                  bool
	}{
		{"deploy", "apps", "Deployment", true},
		{"Deployments.v1.apps", "apps", "Deployment", true},
		{"po", "", "Pod", true},
		{"deploy.example.test", "apps", "Deployment", false},
		{"sts", "apps", "Deployment", false},
		{"cert", "cert-manager.io", "Certificate", true},
		{"POLICIES", "example.test", "Policy", true},
		{"gateways.gateway", "gateway.networking.k8s.io", "Gateway", true},
		{"widgets.v1alpha1.example.test", "example.test", "Widget", true},
		{"widget.other.test", "example.test", "Widget", false},
		{"widgetset", "example.test", "Widget", false},
	} {
		if got := Means(c.resource, c.group, c.kind); got != c.want {
			t.Errorf("%s means %s.%s: %t, want %t", c.resource, c.kind, c.group, got, c.want)
		}
	}
}
