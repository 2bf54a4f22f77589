package kinds

import "testing"

func TestSpellings(t *testing.T) {
	for spelling, want := range map[string]*Kind{
		"hr": HelmRelease, "HelmRelease": HelmRelease, "helmreleases.helm.toolkit.fluxcd.io": HelmRelease, "helmreleases.helm": HelmRelease,
		"deployment.apps": Deployment, "deployments.v1.apps": Deployment, "deployment.extensions": Deployment, "helmrepositories": HelmRepository,
		"services.serving.knative.dev": nil, "buckets.s3.aws.upbound.io": nil, "nodes.longhorn.io": nil, "release": nil, "certificates": nil,
	} {
		if got := Spelled(spelling); got != want {
			t.Errorf("%s is %v, want %v", spelling, got, want)
		}
	}
}

func TestTheGroupIsPartOfAKind(t *testing.T) {
	if Of("v1", "Service") != Service || Of("", "HelmRelease") != HelmRelease || Of("serving.knative.dev/v1", "Service") != nil {
		t.Error("a kind was told by its name alone")
	}
	if got := ReadOf("cert-manager.io", "ClusterIssuer"); got != "clusterissuers.cert-manager.io" {
		t.Errorf("the read of another kind is %s", got)
	}
}

func TestNoRowHidesAnother(t *testing.T) {
	for _, kind := range All() {
		if Named(kind.Name) != kind || OfRead(ReadOf(kind.Group, kind.Name)) != kind {
			t.Errorf("%s cannot be found again", kind.Name)
		}
	}
}
