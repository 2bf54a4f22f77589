package netpol

import (
	"net/netip"
	"testing"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/yaml"
)

func TestDeny(t *testing.T) {
	call := Connection{
		Client: End{
			Namespace: "shop", Labels: labels.Set{"app": "front"}, NamespaceLabels: labels.Set{"team": "web"},
			Addresses: []netip.Addr{netip.MustParseAddr("10.1.0.5")},
		},
		Server: End{Namespace: "bank", Labels: labels.Set{"app": "payments"}, Ports: []corev1.ContainerPort{{Name: "http", ContainerPort: 8080}}},
		Port:   8080,
	}
	in := func(rules string) string { return `{metadata: {namespace: bank}, spec: {ingress: [` + rules + `]}}` }
	out := func(rules string) string {
		return `{metadata: {namespace: shop}, spec: {policyTypes: [Egress], egress: [` + rules + `]}}`
	}
	const admitted, ingress, egress = "", networkingv1.PolicyTypeIngress, networkingv1.PolicyTypeEgress
	for name, test := range map[string]struct {
		policies []string
		want     networkingv1.PolicyType
	}{
		"no policy":                         {nil, admitted},
		"deny all":                          {[]string{in(``)}, ingress},
		"an empty rule":                     {[]string{in(`{}`)}, admitted},
		"another policy admits it":          {[]string{in(``), in(`{from: [{namespaceSelector: {}}]}`)}, admitted},
		"a policy for other pods":           {[]string{`{metadata: {namespace: bank}, spec: {podSelector: {matchLabels: {app: db}}}}`}, admitted},
		"the server's egress":               {[]string{`{metadata: {namespace: bank}, spec: {policyTypes: [Egress]}}`}, admitted},
		"the client's ingress":              {[]string{`{metadata: {namespace: shop}, spec: {}}`}, admitted},
		"pods of the policy's namespace":    {[]string{in(`{from: [{podSelector: {matchLabels: {app: front}}}]}`)}, ingress},
		"both selectors must match":         {[]string{in(`{from: [{namespaceSelector: {}, podSelector: {matchLabels: {app: x}}}]}`)}, ingress},
		"either peer may match":             {[]string{in(`{from: [{podSelector: {}}, {namespaceSelector: {matchLabels: {team: web}}}]}`)}, admitted},
		"an expression":                     {[]string{in(`{from: [{namespaceSelector: {matchExpressions: [{key: team, operator: NotIn, values: [web]}]}}]}`)}, ingress},
		"a block":                           {[]string{in(`{from: [{ipBlock: {cidr: 10.0.0.0/8}}]}`)}, admitted},
		"a block with an exception":         {[]string{in(`{from: [{ipBlock: {cidr: 10.0.0.0/8, except: [10.1.0.0/16]}}]}`)}, ingress},
		"another port":                      {[]string{in(`{ports: [{port: 80}]}`)}, ingress},
		"another protocol":                  {[]string{in(`{ports: [{port: 8080, protocol: UDP}]}`)}, ingress},
		"a named port":                      {[]string{in(`{ports: [{port: http}]}`)}, admitted},
		"a name that is not declared":       {[]string{in(`{ports: [{port: web}]}`)}, ingress},
		"the end of a range":                {[]string{in(`{ports: [{port: 8000, endPort: 8080}]}`)}, admitted},
		"beyond a range":                    {[]string{in(`{ports: [{port: 8000, endPort: 8079}]}`)}, ingress},
		"egress only to DNS":                {[]string{out(`{ports: [{port: 53, protocol: UDP}]}`)}, egress},
		"egress by default":                 {[]string{`{metadata: {namespace: shop}, spec: {egress: [{to: [{podSelector: {}}]}]}}`}, egress},
		"namespace labels are not known":    {[]string{out(`{to: [{namespaceSelector: {matchLabels: {team: bank}}}]}`)}, admitted},
		"a namespace's name is known":       {[]string{out(`{to: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: db}}}]}`)}, egress},
		"the server's address is not known": {[]string{out(`{to: [{ipBlock: {cidr: 192.0.2.0/24}}]}`)}, admitted},
	} {
		t.Run(name, func(t *testing.T) {
			policies := make([]*networkingv1.NetworkPolicy, len(test.policies))
			for i, text := range test.policies {
				if err := yaml.UnmarshalStrict([]byte(text), &policies[i]); err != nil {
					t.Fatal(err)
				}
			}
			var got networkingv1.PolicyType
			if denial := Deny(policies, call); denial != nil {
				got = denial.Direction
			}
			if got != test.want {
				t.Errorf("denied in the direction %q, want %q", got, test.want)
			}
		})
	}
}
