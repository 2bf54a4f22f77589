package cause

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/when"
	"github.com/inquest/inquest/analyze/internal/words"
	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/kube/kinds"
)

var (
	missesBackend     = lazy.Regexp(`(?i)\b(404|502|503)\b|bad gateway|service (temporarily )?unavailable|no healthy upstream|default backend`)
	missesCertificate = lazy.Regexp(`(?i)\b(tls|ssl|x509)\b|certificate`)
	// missesHost matches the error of a call to a host that no ingress controller serves.
	missesHost = lazy.Regexp(`(?i)\b404\b|refused|resolve|no such host|(failed to|can't) connect|timed? ?out`)

	ingressController = wantAddOn{"an ingress controller", lazy.Regexp(`/.*(ingress.*controller|nginx-ingress|traefik|contour|haproxy-ingress)$`)}
)

// checkIngress looks for a missing backend or TLS Secret, and for a reason why the Ingress has no address.
func (a *Attempt) checkIngress(o *cluster.Object) *Checked {
	ingress, ok := typed[networkingv1.Ingress](o)
	if !ok {
		return nil
	}
	var ofRules, ofAddress *Checked
	if o.Whole() {
		ofRules = cmp.Or(a.checkBackends(o, ingress), a.checkTLS(o, ingress))
	}
	created := o.Meta.CreationTimestamp.Time
	// A manifest that was never applied has no creation time, and no status to judge.
	if isManifest := o.Whole() && created.IsZero(); len(ingress.Status.LoadBalancer.Ingress) == 0 && !isManifest {
		ofAddress = cmp.Or(a.checkIngressClass(o, ingress), a.checkIngressAddress(o))
	}
	c := cmp.Or(ofRules, ofAddress)
	if c == nil {
		return nil
	}
	if ofAddress != nil {
		c.aliasSymptom = missesHost
	}
	if ofRules != nil && ofAddress != nil {
		c.Text, c.Sign, c.Evidence = c.Text+" "+ofAddress.Text, ofAddress.Sign, append(c.Evidence, ofAddress.Evidence...)
	}
	c.Culprit, c.Since, c.Sign = a.blame(o), created, max(c.Sign, Idle)
	// A controller takes a moment to publish an address, and a chart to create the backend Service and the TLS Secret.
	if !created.IsZero() && a.ix.Now().Sub(created) >= when.Grace {
		c.Sign = max(c.Sign, Suspicion)
	}
	for _, rule := range ingress.Spec.Rules {
		if strings.Contains(rule.Host, ".") {
			c.aliases = append(c.aliases, strings.TrimPrefix(rule.Host, "*"))
		}
	}
	return c
}

func (a *Attempt) checkIngressAddress(o *cluster.Object) *Checked {
	lead := "Ingress " + o.Name + " has no address"
	c := &Checked{symptom: missesAddress, Finding: &Finding{
		Cause: NoAddress, Text: lead + ".", Evidence: cited(a.ix.CiteNow(o, "status.loadBalancer is empty")), Lacks: ingressController,
		Next: "check that an ingress controller serves its class, and has an address to publish",
	}}
	if failure := a.ix.LastFailure(o); failure != nil {
		c.refusedByController(lead, a.ix.CiteEvent(failure))
	}
	return c
}

// checkIngressClass finds an Ingress whose class does not exist. It skips one with the older
// kubernetes.io/ingress.class annotation, which needs no IngressClass, and one with events, which show that a
// controller has picked it up anyway.
func (a *Attempt) checkIngressClass(o *cluster.Object, ingress *networkingv1.Ingress) *Checked {
	isTaken := o.Annotation("kubernetes.io/ingress.class") != "" || len(a.ix.Events(o.Key)) > 0
	if isTaken || !a.ix.Complete(kinds.IngressClass.Plural, "") {
		return nil
	}
	var classes []string
	hasDefault := false
	for _, class := range a.ix.OfKind(kinds.IngressClass) {
		classes = append(classes, class.Name)
		hasDefault = hasDefault || class.Annotation(networkingv1.AnnotationIsDefaultIngressClass) == "true"
	}
	f := &Finding{Cause: NoAddress, Next: "set ingressClassName to a class that exists"}
	switch named := ingress.Spec.IngressClassName; {
	case named != nil && !slices.Contains(classes, *named):
		f.Text = "Ingress " + o.Name + " has no address, and its IngressClass " + a.ix.Quote(*named) + " does not exist."
		f.Evidence = cited(a.ix.CiteNow(o, "ingressClassName is "+*named))
	case named == nil && !hasDefault && o.Whole():
		f.Text = "Ingress " + o.Name + " has no address. It names no IngressClass, and none is the default."
		f.Evidence = cited(a.ix.CiteNow(o, "ingressClassName is not set"))
	default:
		return nil
	}
	if len(classes) == 0 {
		f.Text, f.Next = f.Text+" The cluster has no IngressClass.", "install an ingress controller"
	} else {
		f.Text += " The cluster has " + words.Listed(classes, 3) + "."
	}
	return &Checked{Finding: f, symptom: missesAddress}
}

// checkBackends finds a backend whose Service does not exist, or lacks the port.
func (a *Attempt) checkBackends(o *cluster.Object, ingress *networkingv1.Ingress) *Checked {
	for _, backend := range serviceBackends(ingress) {
		key := cluster.KeyOf(kinds.Service, o.Namespace, backend.Name)
		port := cmp.Or(backend.Port.Name, strconv.Itoa(int(backend.Port.Number)))
		f := &Finding{Cause: &serviceUnavailable.Cause, Evidence: cited(a.ix.CiteNow(o, "a backend is "+backend.Name+":"+port))}
		switch service := a.ix.Living(key); {
		case service == nil && a.ix.Lists(key):
			f.Text = "Ingress " + o.Name + " sends requests to Service " + a.ix.Quote(backend.Name) + ", which does not exist."
			f.Next, f.Lacks = "correct the backend's name, or create the Service", wantService{key}
			if near := a.misspeltService(key); near != nil {
				f.Text += " There is " + near.Title() + "."
			}
		case service != nil && lacksPort(service, backend.Port):
			f.Text = fmt.Sprintf("Ingress %s sends requests to port %s of Service %s, which has only %s.", o.Name, a.ix.Quote(port), service.Name, portsOf(service))
			f.Next = "give the backend one of the Service's own ports, not its targetPort"
		default:
			continue
		}
		return &Checked{Finding: f, symptom: missesBackend}
	}
	return nil
}

// serviceBackends returns the Services that an Ingress routes to. It leaves out the port "use-annotation", by which
// AWS's controller refers to an action and not to a Service.
func serviceBackends(ingress *networkingv1.Ingress) (backends []*networkingv1.IngressServiceBackend) {
	if ingress.Spec.DefaultBackend != nil {
		backends = append(backends, ingress.Spec.DefaultBackend.Service)
	}
	for _, rule := range ingress.Spec.Rules {
		if rule.HTTP == nil {
			continue
		}
		for _, path := range rule.HTTP.Paths {
			backends = append(backends, path.Backend.Service)
		}
	}
	return slices.DeleteFunc(backends, func(b *networkingv1.IngressServiceBackend) bool { return b == nil || b.Port.Name == "use-annotation" })
}

func lacksPort(service *cluster.Object, wanted networkingv1.ServiceBackendPort) bool {
	spec := service.Service().Spec
	isWanted := func(port corev1.ServicePort) bool {
		return port.Port == wanted.Number || wanted.Name != "" && port.Name == wanted.Name
	}
	portsAreKnown := service.Whole() && len(spec.Ports) > 0 && spec.Type != corev1.ServiceTypeExternalName
	return portsAreKnown && !slices.ContainsFunc(spec.Ports, isWanted)
}

func portsOf(service *cluster.Object) string {
	var ports []string
	for _, port := range service.Service().Spec.Ports {
		text := "port " + strconv.Itoa(int(port.Port))
		if port.Name != "" {
			text += " (" + port.Name + ")"
		}
		ports = append(ports, text)
	}
	return words.Listed(ports, 3)
}

// checkTLS finds a TLS Secret that does not exist. It concludes that only if the namespace's Secrets were listed.
func (a *Attempt) checkTLS(o *cluster.Object, ingress *networkingv1.Ingress) *Checked {
	for _, tls := range ingress.Spec.TLS {
		key := cluster.KeyOf(kinds.Secret, o.Namespace, tls.SecretName)
		if tls.SecretName == "" || a.ix.Living(key) != nil || !a.ix.Lists(key) {
			continue
		}
		return &Checked{symptom: missesCertificate, Finding: &Finding{
			Cause: &configMissing.Cause, Text: "Ingress " + o.Name + " needs the TLS Secret " + a.ix.Quote(tls.SecretName) + ", which does not exist.",
			Evidence: cited(a.ix.CiteNow(o, "spec.tls names the Secret "+tls.SecretName)), Lacks: wantObject{key},
			Next: "create the Secret in the Ingress's namespace, or correct secretName",
		}}
	}
	return nil
}
