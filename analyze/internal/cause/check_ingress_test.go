package cause_test

import (
	"testing"

	rt "github.com/inquest/inquest/analyze/internal/ruletest"
)

func TestIngresses(t *testing.T) {
	const served = "loadBalancer: {ingress: [{ip: 192.0.2.7}]}"
	with := func(class, backend, secret, status string, more ...rt.Part) rt.Cluster {
		return beside(append(more, listed("ingressclasses", "secrets"),
			rt.Object(`{apiVersion: networking.k8s.io/v1, kind: IngressClass, metadata: {name: nginx}}`),
			rt.Object(`{apiVersion: v1, kind: Secret, metadata: {name: cert, namespace: ns}}`),
			rt.Object(`{kind: Service, metadata: {%s}, spec: {selector: {app: web}, ports: [{name: http, port: 80}]}}`, made("web")),
			rt.Object(`{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {%s}, spec: {ingressClassName: %s, tls: [{secretName: %s}],
  rules: [{host: shop.example.test, http: {paths: [{backend: {service: {%s}}}]}}]}, status: {%s}}`, made("shop"), class, secret, backend, status))...)
	}
	const right = "name: web, port: {number: 80}"
	waited := failedSaying("error: timed out waiting for the condition on ingresses/shop")
	got503 := failedSaying("GET https://shop.example.test/ returned 503")
	checkGrades(t, map[string]graded{
		"correct":                 {with("nginx", right, "cert", served), "nothing", ""},
		"correct, by a port name": {with("nginx", "name: web, port: {name: http}", "cert", served, got503), "nothing", ""},
		"no address":              {with("nginx", right, "cert", ""), "doubt", "has no address"},
		"no address, but answers": {with("nginx", right, "cert", "", failedSaying("GET https://shop.example.test/ returned 500")), "doubt", ""},
		"a misspelt class":        {with("ngnix", right, "cert", "", waited), "roots:no-address", "ngnix does not exist"},
		"a missing backend":       {with("nginx", "name: wbe, port: {number: 80}", "cert", served, got503), "roots:service-unavailable", "wbe"},
		"a backend nobody needs":  {with("nginx", "name: wbe, port: {number: 80}", "cert", served), "doubt", "wbe"},
		"a wrong port":            {with("nginx", "name: web, port: {number: 8080}", "cert", served, got503), "roots:service-unavailable", "port 8080"},
		"a missing Secret":        {with("nginx", right, "tls", served, failedSaying("x509: unknown authority")), "roots:config-missing", "Secret tls"},
	})
}
