package cluster

import (
	"testing"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/kinds"
)

func TestDescribeNamesNoStandIn(t *testing.T) {
	key := func(group, kind, namespace, name string) Key {
		return Key{Group: group, Ref: bundle.Ref{Kind: kind, Namespace: namespace, Name: name}}
	}
	for k, want := range map[Key]string{
		key("", "Pod", "shop", bundle.Unnamed):                         "kubectl describe pod -n shop",
		key("", "Service", bundle.Unnamed, ""):                         "kubectl describe service",
		key(kinds.UnknownGroup, "Widget", "", "orders"):                "kubectl describe widget orders",
		key("example.test", "Widget", "shop", "orders"):                "kubectl describe widget.example.test orders -n shop",
		key(kinds.UnknownGroup, kinds.UnknownKind, "", bundle.Unnamed): "kubectl describe KIND NAME",
	} {
		if got := k.Describe(); got != want {
			t.Errorf("%v: got %q, want %q", k, got, want)
		}
	}
}
