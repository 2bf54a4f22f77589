//go:build e2e

package faults

import (
	"fmt"
	"net/http"
	"os"
	"path"
	"regexp"
	"slices"
	"testing"

	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/yaml"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/model/readname"
	tc "github.com/inquest/inquest/internal/testing/testcluster"
)

const (
	rolesPage   = "../../docs/rbac.md"
	baseRole    = "inquest"
	storageRole = "inquest-helm-storage"
	customRole  = "inquest-custom-resources"
	kubeletRole = "inquest-kubelet"
)

// hallmarks holds a right that each role gives, and no other does.
var hallmarks = map[string]authorizationv1.ResourceAttributes{
	baseRole:    {Verb: "list", Resource: "pods"},
	storageRole: {Verb: "list", Resource: "secrets"},
	customRole:  {Verb: "list", Group: "cert-manager.io", Resource: "certificates"},
	kubeletRole: {Verb: "get", Resource: "nodes", Subresource: "proxy"},
}

func (s *suite) testRoles(t *testing.T) {
	s.applyRoles(t)
	base := s.newAccount(t, "base", baseRole)
	withStorage := s.newAccount(t, "storage", baseRole, storageRole)
	withKubelet := s.newAccount(t, "kubelet", baseRole, kubeletRole)

	parallel(t, "the base role names the root", func(t *testing.T) {
		s.forEach(t, []capture{collectOnly, runFailing}, func(t *trial, c capture) {
			t.logIn(base).take(c)
			t.analyze().expectRoot().expectGap(readname.HelmStorage, bundle.Forbidden, "secrets is forbidden").
				expectGapsOnlyIn(readname.HelmStorage, "configmaps", readname.NodeUsage, readname.PodUsage, journalGap)
			t.expectRefused("configmaps", "secrets", "summary")
		})
	})
	parallel(t, "the base role records", func(tt *testing.T) {
		const namespace = "base-role"
		t := s.newTrial(tt).logIn(base)
		p := t.startRecording()
		t.failAndAwaitJournal(namespace, "seen with the base role")
		p.release().expectStatus(7)
		t.expectRefused("configmaps", "secrets", "summary")
	})
	parallel(t, "the base role waits", func(tt *testing.T) {
		const namespace = "base-role-wait"
		t := s.newTrial(tt).logIn(base)
		p := t.command("wait", namespace+"/app").start()
		t.awaitWatch()
		s.readyRelease(tt, namespace)
		p.expectStatus(0)
	})
	parallel(t, "the storage role adds Helm's history", func(t *testing.T) {
		s.forEach(t, []capture{collectOnly, runFailing}, func(t *trial, c capture) {
			t.logIn(withStorage).take(c)
			t.analyze().expectRoot().expectGapsOnlyIn(readname.NodeUsage, readname.PodUsage)
			t.expectRefused("summary")
			if !slices.ContainsFunc(t.peek().Revisions, func(r *bundle.Revision) bool { return r.Name == path.Base(rootRelease) }) {
				t.Error("the root's revision is not in the bundle")
			}
		})
	})
	parallel(t, "the kubelet role adds usage", func(tt *testing.T) {
		t := s.newTrial(tt).logIn(withKubelet)
		t.take(collectOnly)
		t.analyze().expectRoot().expectGapsOnlyIn(readname.HelmStorage, "configmaps")
		t.expectRefused("configmaps", "secrets")
		if len(t.peek().Usage) == 0 {
			t.Error("the bundle has no usage")
		}
	})
}

var yamlBlock = regexp.MustCompile("(?s)```yaml\n(.*?)```")

// applyRoles creates the roles on the page, and checks that they only read.
func (s *suite) applyRoles(t *testing.T) {
	page, err := os.ReadFile(rolesPage)
	must(t, err)
	for _, block := range yamlBlock.FindAllSubmatch(page, -1) {
		var role rbacv1.ClusterRole
		must(t, yaml.UnmarshalStrict(block[1], &role))
		for _, rule := range role.Rules {
			for _, verb := range rule.Verbs {
				if !slices.Contains([]string{"get", "list", "watch"}, verb) {
					t.Errorf("%s may %s %v", role.Name, verb, rule.Resources)
				}
			}
		}
		s.cluster.Load(t, string(block[1]))
	}
}

const binding = `---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: %[2]s-%[3]s},
 roleRef: {kind: ClusterRole, name: %[3]s}, subjects: [{kind: ServiceAccount, namespace: %[1]s, name: %[2]s}]}`

// newAccount binds the roles to a new account, and checks that it has the rights of no other.
func (s *suite) newAccount(t *testing.T, name string, roles ...string) tc.Account {
	account := tc.Account{Namespace: "accounts", Name: name}
	s.cluster.Load(t, fmt.Sprintf("---\n{apiVersion: v1, kind: ServiceAccount, metadata: {namespace: %s, name: %s}}", account.Namespace, name))
	for _, role := range roles {
		s.cluster.Load(t, fmt.Sprintf(binding, account.Namespace, name, role))
		s.cluster.AwaitRight(t, account, hallmarks[role])
	}
	for role, right := range hallmarks {
		if !slices.Contains(roles, role) && s.cluster.Allows(t, account, right) {
			t.Errorf("%v gives what only %s should", roles, role)
		}
	}
	return account
}

func (t *trial) logIn(account tc.Account) *trial {
	t.kubeconfig = t.proxy.KubeconfigFor(t, &clientcmdapi.AuthInfo{Token: t.cluster.Token(t, account)}, account.Namespace)
	return t
}

// expectRefused checks every 403, by the last word of its path. Some reads are refused without leaving a gap.
func (t *trial) expectRefused(want ...string) {
	t.Helper()
	var refused []string
	for _, request := range t.proxy.Requests() {
		if request.Status == http.StatusForbidden {
			refused = append(refused, path.Base(request.URL.Path))
		}
	}
	if slices.Sort(refused); !slices.Equal(slices.Compact(refused), want) {
		t.Errorf("the API server refused %q, want %q", slices.Compact(refused), want)
	}
}
