//go:build e2e

package faults

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	authorizationv1 "k8s.io/api/authorization/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/archive"
	tc "github.com/inquest/inquest/internal/testing/testcluster"
)

const (
	certificates = "certificates.cert-manager.io"
	idleKinds    = 12
)

// planted has the canary wherever the allow-list must drop it, under names that give nothing away.
const planted = `---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {namespace: green, name: web, annotations: {note: CANARY-1, cert-manager.io/certificate-name: kept-annotation}}
spec: {anything: CANARY-2, keystore: {password: CANARY-11}}
status:
  output: CANARY-3
  state: {inner: CANARY-4}
  conditions: [{type: Ready, status: "True", message: kept-message, extra: CANARY-5}]
---
{apiVersion: v1, kind: Event, metadata: {namespace: green, name: quotes}, involvedObject: {namespace: green, kind: Certificate, name: web},
 type: Warning, reason: Refused, message: kept-event quotes CANARY-11}
---
{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: fast, annotations: {note: CANARY-6}},
 provisioner: kept-provisioner, volumeBindingMode: WaitForFirstConsumer, parameters: {login: CANARY-7}, mountOptions: [CANARY-8]}
---
{apiVersion: v1, kind: PersistentVolume, metadata: {name: data}, status: {phase: Available},
 spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], csi: {driver: kept-driver, volumeHandle: CANARY-9, volumeAttributes: {login: CANARY-10}}}}
---
{apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: kept-csidriver}, spec: {}}
---
{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {namespace: green, name: deny}, spec: {podSelector: {matchLabels: {app: kept-selector}}}}
`

var kept = []string{"kept-annotation", "kept-message", "kept-event", "kept-provisioner", "WaitForFirstConsumer", "kept-driver", "kept-csidriver", "kept-selector"}

// TestCustomResources has a cluster of its own, which is green, and whose kinds change.
func TestCustomResources(t *testing.T) {
	s := &suite{binary: build(t), cluster: tc.Start(t)}
	s.cluster.InstallFlux(t, "v2")
	s.readyRelease(t, green)
	s.applyRoles(t)
	t.Run("a kind that is defined during a run", s.testLateKind)
	var idle []schema.GroupVersionKind
	for i := range idleKinds {
		idle = append(idle, schema.GroupVersionKind{Group: "idle.example.test", Version: "v1", Kind: fmt.Sprint("Idle", i)})
	}
	s.cluster.Define(t, idle...)
	t.Run("the released role", s.testReleasedRole)
	t.Run("the role for custom resources", s.testCustomRole)
	t.Run("a dead conversion webhook", s.testDeadConversion)
}

func (s *suite) testLateKind(tt *testing.T) {
	t := s.newTrial(tt)
	p := t.commandFor(runHeld).start()
	t.awaitWatch()
	s.cluster.Define(tt, schema.GroupVersionKind{Group: "cert-manager.io", Version: "v1", Kind: "Certificate"})
	s.cluster.Load(tt, strings.ReplaceAll(planted, "CANARY", canary))
	t.await("the journal has the objects", func() bool { return t.holds("journal", kept...) })
	p.release().expectStatus(7)
	if !t.holds("snapshots", kept...) {
		t.Errorf("the snapshot lacks some of %q", kept)
	}
	if t.holds("", canary) {
		t.Error("the bundle holds a planted secret")
	}
}

// holds reports whether each text is in some file of the bundle whose path has part in it.
func (t *trial) holds(part string, texts ...string) bool {
	files, _ := archive.DefaultMemory.Load(t.out)
	return !slices.ContainsFunc(texts, func(text string) bool {
		return !slices.ContainsFunc(files, func(file archive.File) bool {
			return strings.Contains(file.Path, part) && bytes.Contains(file.Whole().Data, []byte(text))
		})
	})
}

// expectHealthy gives no test status, which would speak for the reads that failed.
func (t *trial) expectHealthy() *verdict {
	t.Helper()
	v := &verdict{t: t}
	p := t.command("analyze", "-o", "json", t.out).start().expectStatus(0)
	must(t.T, json.Unmarshal(p.stdout.Bytes(), &v.Verdict))
	if v.Outcome != analyze.Healthy {
		t.Errorf("the verdict is %q (%s)", v.Outcome, v.Summary)
	}
	return v
}

func strict(status int, args ...string) capture {
	return capture{"collect", append([]string{"--strict"}, args...), status}
}

func (s *suite) testReleasedRole(tt *testing.T) {
	role, err := os.ReadFile("testdata/released-role.yaml")
	must(tt, err)
	s.cluster.Load(tt, string(role))
	account := s.newAccount(tt, "released", storageRole)
	s.cluster.Load(tt, fmt.Sprintf(binding, account.Namespace, account.Name, "inquest-released"))
	s.cluster.AwaitRight(tt, account, authorizationv1.ResourceAttributes{Verb: "list", Resource: "pods"})

	t := s.newTrial(tt).logIn(account)
	const builtInKindsNotInTheRole = 12
	customKinds := idleKinds + 1 // and Certificates
	p := t.take(strict(0)).expectStderr(fmt.Sprintf("; %d optional kinds could not be read", customKinds+builtInKindsNotInTheRole))
	if lines := strings.Count(p.stderr.String(), "\n"); lines != 1 {
		t.Errorf("the summary has %d lines", lines)
	}
	t.expectHealthy().expectGap(certificates, bundle.Forbidden, "HTTP 403").expectGap("storageclasses", bundle.Forbidden, "HTTP 403")
	screen := t.command("analyze", t.out).start().expectStatus(0).stdout.String()
	if !strings.Contains(screen, fmt.Sprintf("%d custom kinds, clusterrolebindings", customKinds)) || strings.Contains(screen, "idle.example.test") {
		t.Errorf("the gaps are not folded:\n%s", screen)
	}
	for _, named := range []string{"Certificate", "pv"} {
		t.take(strict(1, "--kind", named))
	}

	t = s.newTrial(tt).logIn(account)
	t.take(capture{"run", []string{"--", "true"}, 0})
	t.expectHealthy()
}

func (s *suite) testCustomRole(tt *testing.T) {
	t := s.newTrial(tt).logIn(s.newAccount(tt, "custom", baseRole, customRole))
	t.take(collectOnly)
	if !t.holds("snapshots", kept...) {
		t.Errorf("the snapshot lacks some of %q", kept)
	}
}

// deadConversion has the objects of the stored version converted by a Service that does not exist.
const deadConversion = `---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.dead.example.test}
spec:
  group: dead.example.test
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  conversion: {strategy: Webhook, webhook: {conversionReviewVersions: [v1], clientConfig: {service: {namespace: default, name: absent}}}}
  versions:
  - {name: v1beta1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}
  - {name: v1, served: true, storage: false, schema: {openAPIV3Schema: {type: object}}}
`

func (s *suite) testDeadConversion(tt *testing.T) {
	s.cluster.Define(tt, schema.GroupVersionKind{Group: "dead.example.test", Version: "v1beta1", Kind: "Widget"})
	s.cluster.Load(tt, "---\n{apiVersion: dead.example.test/v1beta1, kind: Widget, metadata: {namespace: green, name: w}}")
	s.cluster.Load(tt, deadConversion)
	tc.Eventually(tt, "the new version is preferred", func() error {
		groups, err := s.cluster.Client.Discovery().ServerGroups()
		if err != nil {
			return err
		}
		for _, group := range groups.Groups {
			if group.PreferredVersion.GroupVersion == "dead.example.test/v1" {
				return nil
			}
		}
		return errors.New("it is not")
	})
	t := s.newTrial(tt)
	t.take(strict(0))
	t.analyze().expectGap("widgets.dead.example.test", bundle.Failed, "")
	if t.lacks(certificates) {
		t.Error("the other kinds were not read")
	}
}
