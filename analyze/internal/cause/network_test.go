package cause_test

import (
	"testing"

	rt "github.com/inquest/inquest/analyze/internal/ruletest"
)

func policy(spec string) rt.Part {
	return rt.Object(`{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {%s}, spec: {%s}}`, made("fence"), spec)
}

func admitting(rule string) rt.Part {
	return policy(`podSelector: {matchLabels: {app: db}}, policyTypes: [Ingress], ingress: [{` + rule + `}]`)
}

// withDatabase adds the Service db, whose port 80 leads to port 5432 of a Ready pod.
func withDatabase(parts ...rt.Part) rt.Cluster {
	return append(parts, listed("networkpolicies"), rt.Pod("", "db-1", rt.Ready),
		rt.Object(`{apiVersion: v1, kind: Namespace, metadata: {name: ns, labels: {team: shop}}}`),
		rt.Object(`{kind: Service, metadata: {%s}, spec: {clusterIP: 10.96.0.7, selector: {app: db}, ports: [{port: 80, targetPort: 5432}]}}`, made("db")))
}

func TestAClientThatCrashesBehindAPolicy(t *testing.T) {
	const timeout = "fatal: dial tcp 10.96.0.7:80: i/o timeout"
	crashed := func(line string, parts ...rt.Part) rt.Cluster {
		return withDatabase(append(parts, rt.Pod("", "web-1", rt.Crashing("Error", 1)), rt.PreviousLog("web-1", line))...)
	}
	fromFront := admitting(`from: [{podSelector: {matchLabels: {app: front}}}]`)
	dns := rt.Object(`[{kind: Service, metadata: {name: kube-dns, namespace: kube-system}, spec: {selector: {app: dns}, ports: [{port: 53, protocol: UDP}]}},
  {kind: Pod, metadata: {name: dns, namespace: kube-system, labels: {app: dns}}, status: {%s}}]`, rt.Ready)
	egress := func(rules string) rt.Part {
		return policy(`podSelector: {matchLabels: {app: web}}, policyTypes: [Egress], egress: [` + rules + `]`)
	}
	const lookup = "fatal: dial tcp: lookup db on 10.96.0.10:53: i/o timeout"
	checkGrades(t, map[string]graded{
		"other labels":         {crashed(timeout, fromFront), "roots:network-denied", "pods with app=front, and the client has app=web"},
		"its labels":           {crashed(timeout, admitting(`from: [{podSelector: {matchLabels: {app: web}}}]`)), "roots:crash-loop", ""},
		"wget":                 {crashed("Connecting to db (10.96.0.7:80)\nwget: download timed out", fromFront), "roots:network-denied", "Service ns/db"},
		"a refused connection": {crashed("fatal: dial tcp 10.96.0.7:80: connection refused", fromFront), "roots:crash-loop", ""},
		"another namespace":    {crashed(timeout, admitting(`from: [{namespaceSelector: {matchLabels: {team: bank}}}]`)), "roots:network-denied", "team=shop"},
		"its namespace":        {crashed(timeout, admitting(`from: [{namespaceSelector: {matchLabels: {team: shop}}}]`)), "roots:crash-loop", ""},
		"the Service's port":   {crashed(timeout, admitting(`ports: [{port: 80}]`)), "roots:network-denied", "5432"},
		"the pod's port":       {crashed(timeout, admitting(`ports: [{port: 5432}]`)), "roots:crash-loop", ""},
		"no egress":            {crashed(timeout, egress("")), "roots:network-denied", "no egress"},
		"no DNS":               {crashed(lookup, dns, egress(`{to: [{podSelector: {}}]}`)), "roots:network-denied", "DNS"},
		"DNS is admitted":      {crashed(lookup, dns, egress(`{ports: [{port: 53, protocol: UDP}]}`)), "roots:crash-loop", ""},
	})
}

func TestATestThatCallsFromAPodBehindAPolicy(t *testing.T) {
	const named = "curl: (28) Failed to connect to db port 80 after 3000 ms: Timeout was reached"
	called := func(app, err string) rt.Cluster {
		return withDatabase(rt.Pod("", "web-1", rt.Ready), admitting(`from: [{podSelector: {matchLabels: {app: `+app+`}}}]`),
			failedSaying(err+"\ncommand terminated with exit code 28"))
	}
	checkGrades(t, map[string]graded{
		"denied":                  {called("front", named), "roots:network-denied", "fence"},
		"admitted":                {called("web", named), "nothing", ""},
		"nc names no server":      {called("front", "nc: timed out"), "roots:network-denied", "fence"},
		"curl names no server":    {called("front", "curl: (28) Connection timed out after 3001 milliseconds"), "roots:network-denied", "fence"},
		"curl had connected":      {called("front", "curl: (28) Operation timed out after 3001 milliseconds with 0 bytes received"), "nothing", ""},
		"the server is outside":   {called("front", "fetching https://example.com/data\nwget: download timed out"), "nothing", ""},
		"no server, and admitted": {called("web", "nc: timed out"), "nothing", ""},
	})
}
