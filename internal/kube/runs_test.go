package kube

import "testing"

func TestStableNamespace(t *testing.T) {
	for namespace, want := range map[string]string{
		"pr-4312-shop": "pr-*-shop", "shop-pr-7": "shop-pr-*", "pr4312-shop": "pr*-shop", "shop-mr-88-db": "shop-mr-*-db", "run-3": "run-*",
		"chainsaw-happy-mole": "chainsaw-*", "kuttl-test-stirring-elk": "kuttl-test-*", "services-4821": "services-*", "ci-90417-shop": "ci-*-shop",
		"test-x7k2p": "test-*", "test-xkqzw": "test-*", "e2e-x7k2p-db": "e2e-*-db", "e2e-vqpcj-system": "e2e-*-system", "e2e-7f3a9c": "e2e-*", "shop-7f3a9c1-db": "shop-*-db",
		"nginx-o4ka91uz3e": "nginx-*", "gh-9912837465-shop": "gh-*-shop", "test-550e8400-e29b-41d4-a716-446655440000": "test-*",
	} {
		if got := StableNamespace(namespace); got != want {
			t.Errorf("%s reads %s, want %s", namespace, got, want)
		}
	}
	for _, real := range []string{
		"team-pgsql", "team-mssql", "team-pgsql16", "edge-https", "mail-smtps", "store-nfsv4", "team-psmdb", "api-facade", "tenant-1", "iso-27001-audit",
		"kube-system", "test-https-proxy", "chainsaw-system", "app-log4j2", "gdpr-2", "team-k8s01", "pr-checks", "default", "",
	} {
		if got := StableNamespace(real); got != real {
			t.Errorf("%s reads %s", real, got)
		}
	}
}

func TestWithoutRun(t *testing.T) {
	for _, c := range []struct{ namespace, text, want string }{
		{"pr-4312-shop", "db.pr-4312-db.svc:4312", "db.pr-*-db.svc:4312"},
		{"argocd", "shop-pr-4312", "shop-pr-*"},
		{"chainsaw-happy-mole", "http://web.chainsaw-happy-mole", "http://web.chainsaw-*"},
		{"e2e-x7k2p-web", "cache-x7k2p.e2e-x7k2p-db", "cache-*.e2e-*-db"},
		{"services-8080", "web.services-8080:8080", "web.services-*:8080"},
		{"team-pgsql", "db.team-pgsql", "db.team-pgsql"},
	} {
		if got := WithoutRun(c.namespace)(c.text); got != c.want {
			t.Errorf("in %s, %s reads %s, want %s", c.namespace, c.text, got, c.want)
		}
	}
}
