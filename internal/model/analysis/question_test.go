package analysis

import "testing"

func TestParseQuestion(t *testing.T) {
	for _, c := range []struct {
		about      string
		namespaces []string
		kind, name string
		isValid    bool
	}{
		{about: "deploy/web", kind: "deploy", name: "web", isValid: true},
		{namespaces: []string{"shop"}, isValid: true},
		{},
		{about: "web", namespaces: []string{"shop"}},
		{about: "deploy/"},
		{about: "deploy/shop/web"},
		{about: "deploy/web", namespaces: []string{"Shop"}},
	} {
		got, err := ParseQuestion(c.about, c.namespaces)
		if (err == nil) != c.isValid || got.Kind != c.kind || got.Name != c.name {
			t.Errorf("%q in %q gives %+v and %v", c.about, c.namespaces, got, err)
		}
	}
}
