package ingest

import (
	"strings"
	"testing"

	"github.com/inquest/inquest/internal/ingest/paste"
)

func TestALoneObjectIsEvidence(t *testing.T) {
	texts := []string{"NAME   TYPE           CLUSTER-IP   EXTERNAL-IP   PORT(S)        AGE\nweb    LoadBalancer   10.96.1.7    <pending>     80:31234/TCP   43m\n"}
	for kind, version := range map[string]string{
		"Ingress": "networking.k8s.io/v1", "NetworkPolicy": "networking.k8s.io/v1", "Service": "v1", "ResourceQuota": "v1", "Widget": "example.test/v1",
	} {
		texts = append(texts, "apiVersion: "+version+"\nkind: "+kind+"\nmetadata:\n  name: web\n  namespace: shop\n  uid: a1\n")
	}
	for _, text := range texts {
		if e, err := Load([]string{"-"}, Options{Stdin: strings.NewReader(text)}); err != nil || !paste.ShowsAnything(e) {
			t.Errorf("%q was not read: %v", text, err)
		}
	}
}
