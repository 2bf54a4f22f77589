package record

import (
	"cmp"
	"slices"
	"strings"

	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// Name is an object as a record wrote it.
type Name struct {
	// Kind is spelled as in the text: "Widget", "widgets", "deploy" or "backup-storage-location".
	// The caller resolves it, since only it knows the cluster's custom kinds.
	Kind  string
	Group string
	// Namespace is empty if the record does not give it.
	Namespace, Name string
	Role            Role
}

// Role is how a record is related to an object that it names.
type Role int

const (
	// Subject is the object that a controller was working on, by the record's fields.
	Subject Role = iota
	// Mentioned is an object in the message or the error.
	Mentioned
	// Caller is the service account that made a request.
	Caller
	// Called is the Service whose host name is in the message.
	Called
)

const (
	dnsLabel = `[a-z0-9](?:[-a-z0-9]*[a-z0-9])?`
	dnsName  = `[a-z0-9](?:[-a-z0-9.]*[a-z0-9])?`
	kindName = `[A-Z][a-z]\w*|[A-Z]{2,}[a-z]\w*`
	resource = `(?P<kind>[A-Za-z]+)(?:\.(?P<group>` + dnsName + `))?`
	nsName   = `(?:(?P<namespace>` + dnsLabel + `)/)?(?P<name>` + dnsName + `)`
	// wordStart and wordEnd keep a spelling from matching inside a path or a URL.
	wordStart = `(?:^|[\s\[("',])`
	wordEnd   = `(?:$|[\s\])"',:;]|\.(?:\s|$))`
)

// spelling is one of Kubernetes' own ways to write an object.
type spelling struct {
	pattern *lazy.Pattern
	// kind is set if the pattern has none.
	kind string
	role Role
	// isLoose marks a form that ordinary text has too, as in "and/or". It needs a known kind, or an API group.
	isLoose bool
}

var spellings = []spelling{
	// User "system:serviceaccount:shop:cart"
	{pattern: lazy.Regexp(`system:serviceaccount:(?P<namespace>` + dnsLabel + `):(?P<name>` + dnsName + `)`), kind: "ServiceAccount", role: Caller},
	// http://cart.shop.svc.cluster.local
	{pattern: lazy.Regexp(`(?P<name>` + dnsLabel + `)\.(?P<namespace>` + dnsLabel + `)\.svc\b`), kind: "Service", role: Called},
	// example.test/v1, Kind=Widget, shop/orders
	{pattern: lazy.Regexp(`(?P<group>[a-z0-9.-]*)/v\w+, Kind=(?P<kind>\w+),? (?P<namespace>` + dnsLabel + `)/(?P<name>` + dnsName + `)`), role: Mentioned},
	// Kind=Widget" Name: "orders", Namespace: "shop", as kubectl apply writes it
	{pattern: lazy.Regexp(`Kind=(?P<kind>\w+)"\s+Name: "(?P<name>[^"]+)", Namespace: "(?P<namespace>[^"]*)"`), role: Mentioned},
	// ObjectReference{Kind:"Widget", Namespace:"shop", Name:"orders", as client-go logs an event
	{pattern: lazy.Regexp(`\{Kind:\\?"(?P<kind>\w+)\\?", Namespace:\\?"(?P<namespace>[-a-z0-9]*)\\?", Name:\\?"(?P<name>` + dnsName + `)`), role: Mentioned},
	// no endpoints available for service "https:cart:443", as the API server's proxy writes it
	{pattern: lazy.Regexp(`for service \\?"https?:(?P<name>` + dnsLabel + `):`), kind: "Service", role: Mentioned},
	// /apis/example.test/v1/namespaces/shop/widgets/orders
	{pattern: lazy.Regexp(`/(?:api|apis/(?P<group>` + dnsName + `))/v\w+/namespaces/(?P<namespace>` + dnsLabel + `)/(?P<kind>[a-z]+)/(?P<name>` + dnsName + `)`), role: Mentioned},
	// timed out waiting for the condition on widgets/orders
	{pattern: lazy.Regexp(`(?:condition|generation) on ` + resource + `/(?P<name>` + dnsName + `)`), role: Mentioned},
	// widgets.example.test "orders" not found
	{pattern: lazy.Regexp(wordStart + resource + ` \\?["']` + nsName + `\\?["'] (?:not found|already exists|is (?:invalid|forbidden))`), role: Mentioned},
	// Widget "orders", Widget 'shop/orders'
	{pattern: lazy.Regexp(wordStart + `(?P<kind>` + kindName + `) \\?["']` + nsName + `\\?["']`), role: Mentioned},
	// Widget shop/orders, Widget/shop/orders, Widget:shop/orders
	{pattern: lazy.Regexp(wordStart + `(?P<kind>` + kindName + `)[ /:](?P<namespace>` + dnsLabel + `)/(?P<name>` + dnsName + `)` + wordEnd), role: Mentioned},
	// Widget(shop/orders), as operators in Java write it
	{pattern: lazy.Regexp(wordStart + `(?P<kind>` + kindName + `)\((?P<namespace>` + dnsLabel + `)/(?P<name>` + dnsName + `)\)`), role: Mentioned},
	// deploy/cart, widgets.example.test/orders, pod "cart-0", pod shop/cart-0
	{pattern: lazy.Regexp(wordStart + resource + `/` + nsName + wordEnd), role: Mentioned, isLoose: true},
	{pattern: lazy.Regexp(wordStart + resource + ` \\?["']` + nsName + `\\?["']`), role: Mentioned, isLoose: true},
	{pattern: lazy.Regexp(wordStart + `(?P<kind>[a-z]+) (?P<namespace>` + dnsLabel + `)/(?P<name>` + dnsName + `)` + wordEnd), role: Mentioned, isLoose: true},
	// pod="shop/cart-0", in a line that was copied without its start
	{pattern: lazy.Regexp(`\b(?P<kind>[a-z]+)=\\?"(?P<namespace>` + dnsLabel + `)/(?P<name>` + dnsName + `)\\?"`), role: Mentioned, isLoose: true},
	// widget/orders (example.test/v1) namespace: shop, as kapp writes it
	{pattern: lazy.Regexp(wordStart + `(?P<kind>[a-z]+)/(?P<name>` + dnsName + `) \((?:(?P<group>` + dnsName + `)/)?v\d\w*\) (?:namespace: (?P<namespace>` + dnsLabel + `)|cluster)`), role: Mentioned},
	// ( pods/log cart-0), at the end of an error of kubectl logs
	{pattern: lazy.Regexp(`\( pods/log (?P<name>` + dnsName + `)\)`), kind: "Pod", role: Mentioned},
	// Deployment is not ready: shop/cart, as Helm logs while it waits
	{pattern: lazy.Regexp(`(?P<kind>` + kindName + `) is not ready: (?P<namespace>` + dnsLabel + `)/(?P<name>` + dnsName + `)`), role: Mentioned},
	// event for cart-0: {kubelet node-1}, as Kubernetes' e2e framework writes it
	{pattern: lazy.Regexp(`event for (?P<name>` + dnsName + `): \{(?:kubelet|default-scheduler)`), kind: "Pod", role: Mentioned},
	// name: "orders" namespace: "shop" from "a.yaml": no matches for kind "Widget"
	{pattern: lazy.Regexp(`for name: "(?P<name>[^"]+)" namespace: "(?P<namespace>[^"]*)".* no matches for kind "(?P<kind>\w+)"`), role: Mentioned},
	// failing or missing response from https://10.0.0.7:443/apis/metrics.k8s.io/v1beta1, which is the APIService v1beta1.metrics.k8s.io
	{pattern: lazy.Regexp(`(?:(?:missing|no) response from \S+/apis/|complete list of server APIs: )(?P<name>` + dnsName + `)/(?P<version>v\w+)`), kind: "APIService", role: Mentioned},
	// docker exec --privileged ci-control-plane, since each node of a kind cluster is a container of the same name
	{pattern: lazy.Regexp(`(?:docker|podman) exec (?:-\S+ )*(?P<name>` + dnsLabel + `-(?:control-plane|worker)\d*) `), kind: "Node", role: Mentioned},
	// pods/"cart-0" -n "shop", as kubectl drain writes it
	{pattern: lazy.Regexp(`(?P<kind>pods)/"(?P<name>` + dnsName + `)" -n "(?P<namespace>` + dnsLabel + `)"`), role: Mentioned},
	// pod "cart-0_shop", as a network plugin writes it
	{pattern: lazy.Regexp(`\bpod \\?"(?P<name>` + dnsName + `)_(?P<namespace>` + dnsLabel + `)\\?"`), kind: "Pod", role: Mentioned},
	// cart-0_shop(7e3a5c10-...), as the kubelet writes a pod
	{pattern: lazy.Regexp(`(?P<name>` + dnsName + `)_(?P<namespace>` + dnsLabel + `)\([0-9a-f-]{32,36}\)`), kind: "Pod", role: Mentioned},
}

// notKind matches the capitalised words that stand before a quoted name in a message, and are no kind: HTTP methods,
// the parts of an object, the small words that start a sentence, and verbs such as "Deleting".
var notKind = lazy.Regexp(`^(?:Get|Post|Put|Patch|Delete|Head|Create|Update|Error|Warning|User|Image|Container|Volume|Name|Key|Version|Kind|Field|Value|Path|File|` +
	`The|An?|No|In|On|For|From|To|With|When|If|Use|Run|Try|See|Invalid|Unknown|[A-Z][a-z]+(?:ing|ed))$`)

// Names returns the objects that a record is about: its subject first, then those in its text.
// It goes by form alone, so the caller should prefer the names that the cluster is known to have.
func Names(r Record) (names []Name) {
	names = subjectsOf(r)
	text := r.Text()
	// An older kubelet writes a pod as "shop"/"cart-0".
	text = strings.ReplaceAll(text[:min(len(text), longestMessage)], `"/"`, "/")
	for _, s := range spellings {
		for _, match := range s.pattern.FindAllStringSubmatch(text, -1) {
			if name, isObject := s.read(match); isObject && !slices.ContainsFunc(names, name.repeats) {
				names = append(names, name)
			}
		}
	}
	return names
}

func (s spelling) read(match []string) (name Name, isObject bool) {
	group := func(want string) string {
		if i := slices.Index(s.pattern.SubexpNames(), want); i >= 0 {
			return match[i]
		}
		return ""
	}
	name = Name{Kind: cmp.Or(s.kind, group("kind")), Group: group("group"), Namespace: group("namespace"), Name: group("name"), Role: s.role}
	if version := group("version"); version != "" {
		name.Name = version + "." + name.Name
	}
	if !s.isLoose {
		return name, !notKind.MatchString(name.Kind) && !fileName.MatchString(name.Name)
	}
	// An API version, as in apps/v1, and a label or an image, as in app.kubernetes.io/name, look like kind/name.
	isCustom := strings.Contains(name.Group, ".") && strings.HasSuffix(name.Kind, "s")
	isKnown := kinds.Spelled(strings.TrimSuffix(name.Kind+"."+name.Group, ".")) != nil
	return name, (isKnown || isCustom) && !notAfterSlash.MatchString(name.Name)
}

// fileName matches the end of a path that has a space in it, such as "Application Support/tool/config.yml".
var fileName = lazy.Regexp(`\.(?:ya?ml|json|toml|conf|log|txt|go|py|sh)$`)

// notAfterSlash matches an API version and a subresource, as in pods/log.
var notAfterSlash = lazy.Regexp(`^(?:v\d+(?:(?:alpha|beta)\d+)?|log|exec|attach|portforward|eviction|status|scale|finalizers)$`)

func (n Name) repeats(earlier Name) bool {
	isSameNamespace := n.Namespace == "" || n.Namespace == earlier.Namespace
	return n.Name == earlier.Name && isSameNamespace && strings.EqualFold(n.Kind, earlier.Kind)
}

// namespacedName matches a whole value such as "shop/orders".
var namespacedName = lazy.Regexp(`^(` + dnsLabel + `)?/(` + dnsName + `)$`)

// subjectsOf reads the fields in which controllers name what they are reconciling.
func subjectsOf(r Record) (names []Name) {
	add := func(name Name) {
		if name.Name != "" && !slices.ContainsFunc(names, name.repeats) {
			names = append(names, name)
		}
	}
	// controller-runtime: "controllerKind": "Widget", "namespace": "shop", "name": "orders"
	kind, group := r.Field("controllerKind", "reconciler kind", "kind", "controller"), r.Field("controllerGroup", "reconciler group")
	kind = strings.TrimSuffix(kind, "-controller") // operator-sdk names the controller of Widgets "widget-controller"
	if kind != "" {
		add(Name{Kind: kind, Group: group, Namespace: r.Field("namespace", "request.namespace"), Name: r.Field("name", "request.name")})
	}
	for _, field := range r.Fields {
		// klog's KObj, as JSON: "Widget": {"name": "orders", "namespace": "shop"}
		if key, isName := strings.CutSuffix(field.Key, ".name"); isName && r.Field(key+".namespace") != "" {
			add(Name{Kind: cmp.Or(r.Field(key+".kind"), kindOfKey(key, kind)), Namespace: r.Field(key + ".namespace"), Name: field.Value})
		}
		// The same as text: widget="shop/orders"
		if m := namespacedName.FindStringSubmatch(field.Value); m != nil && !slices.Contains(pathKeys, strings.ToLower(field.Key)) {
			add(Name{Kind: kindOfKey(field.Key, kind), Namespace: m[1], Name: m[2]})
		}
	}
	return names
}

// pathKeys have values with a slash that are no object.
var pathKeys = []string{"path", "url", "uri", "image", "file", "source", "logger", "apiversion", "groupversion", "gv", "repo", "repository", "route", "type", "platform", "dir"}

// kindOfKey returns the kind that a field's key stands for. A key such as "request" stands for the controller's own.
func kindOfKey(key, controllerKind string) string {
	if slices.Contains([]string{"request", "req", "key", "object", "resource", "name"}, strings.ToLower(key)) {
		return controllerKind
	}
	return key
}
