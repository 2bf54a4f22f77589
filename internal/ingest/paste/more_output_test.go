package paste_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"text/tabwriter"
)

// app is a Deployment with one pod. Its Service, Ingress and all else have the same name, as in most charts.
type app struct {
	name string
	// waiting is why its container does not run, or "".
	waiting string
}

func (a app) pod() string { return a.name + "-7c9f6d5b84-q2w4z" }

// pick returns the first text for an app that is ready.
func (a app) pick(ready, broken string) string {
	if a.waiting == "" {
		return ready
	}
	return broken
}

// aligned pads the cells between tabs as kubectl does.
func aligned(text string, gap int) string {
	var out strings.Builder
	w := tabwriter.NewWriter(&out, 0, 8, gap, ' ', 0)
	_, _ = w.Write([]byte(text)) // a strings.Builder cannot fail
	_ = w.Flush()
	return out.String()
}

// printers give a kind's header, an app's row after the name, and its description after the name and namespace.
var printers = []struct {
	resource, header string
	row, description func(app) string
}{
	{"pods", "READY\tSTATUS\tRESTARTS\tAGE",
		func(a app) string { return a.pick("1/1\tRunning\t0", "0/1\t"+a.waiting+"\t5") + "\t9m" },
		func(a app) string {
			ready := a.pick("True", "False")
			return "Node:\tn1/10.0.0.1\nLabels:\tapp=" + a.name + "\nStatus:\tRunning\nControlled By:\tReplicaSet/" + a.name + "-7c9f6d5b84\n" +
				"Containers:\n  app:\n    State:\t" + a.pick("Running", "Waiting\n      Reason:\t"+a.waiting) + "\n    Ready:\t" + ready +
				"\n    Restart Count:\t" + a.pick("0", "5") + "\n    Mounts:\n      /var/run/secrets/kubernetes.io/serviceaccount from kube-api-access-29hln (ro)\n" +
				"Conditions:\n  Type\tStatus\n  Ready \t" + ready + " \n  PodScheduled \tTrue \nEvents:\t<none>\n"
		}},
	{"deployments", "READY\tUP-TO-DATE\tAVAILABLE\tAGE",
		func(a app) string { return a.pick("1/1\t1\t1", "0/1\t1\t0") + "\t9m" },
		func(a app) string {
			return "Replicas:\t1 desired | 1 updated | 1 total | " + a.pick("1 available | 0", "0 available | 1") + " unavailable\nStrategyType:\tRollingUpdate\n" +
				"Pod Template:\n  Labels:\tapp=" + a.name + "\n  Containers:\n   app:\n    Image:\tapp:1\nEvents:\t<none>\n"
		}},
	{"services", "TYPE\tCLUSTER-IP\tEXTERNAL-IP\tPORT(S)\tAGE",
		func(app) string { return "ClusterIP\t10.96.0.7\t<none>\t80/TCP\t9m" },
		func(a app) string {
			return "Selector:\tapp=" + a.name + "\nType:\tClusterIP\nIP:\t10.96.0.7\nPort:\thttp  80/TCP\nTargetPort:\t80/TCP\nSession Affinity:\tNone\nEvents:\t<none>\n"
		}},
	{"endpoints", "ENDPOINTS\tAGE",
		func(a app) string { return a.pick("10.1.0.4:80", "") + "\t9m" },
		func(a app) string {
			return "Annotations:\tendpoints.kubernetes.io/last-change-trigger-time: 2025-11-11T13:18:14Z\nSubsets:\n  Addresses:\t" +
				a.pick("10.1.0.4\n  NotReadyAddresses:\t<none>", "<none>\n  NotReadyAddresses:\t10.1.0.4") +
				"\n  Ports:\n    Name\tPort\tProtocol\n    ----\t----\t--------\n    http\t80\tTCP\n\nEvents:\t<none>\n"
		}},
	{"ingress", "CLASS\tHOSTS\tADDRESS\tPORTS\tAGE", always("nginx\ta.test\t10.0.0.9\t80\t9m"),
		always("Address:\t10.0.0.9\nIngress Class:\tnginx\nDefault backend:\t<default>\nEvents:\t<none>\n")},
	{"hpa", "REFERENCE\tTARGETS\tMINPODS\tMAXPODS\tREPLICAS\tAGE",
		func(a app) string { return "Deployment/" + a.name + "\tcpu: 3%/80%\t1\t4\t1\t9m" },
		always("Min replicas:\t1\nMax replicas:\t4\nConditions:\n  Type\tStatus\tReason\tMessage\n  ----\t------\t------\t-------\n" +
			"  AbleToScale\tTrue\tReadyForNewScale\trecommended size matches current size\n" +
			"  ScalingLimited\tFalse\tDesiredWithinRange\tthe desired count is within the acceptable range\nEvents:\t<none>\n")},
	{"pdb", "MIN AVAILABLE\tMAX UNAVAILABLE\tALLOWED DISRUPTIONS\tAGE", always("1\tN/A\t0\t9m"),
		always("Min available:\t1\nStatus:\n    Allowed disruptions:\t0\nEvents:\t<none>\n")},
	{"netpol", "POD-SELECTOR\tAGE", always("tier=db\t9m"),
		always("Created on:\t2025-11-11 13:18:14 +0000 UTC\nSpec:\n  PodSelector:\ttier=db\n  Not affecting egress traffic\n  Policy Types: Ingress\n")},
	{"configmaps", "DATA\tAGE", always("1\t9m"),
		always("\nData\n====\nlog.yaml:\n----\nlevel: error\nStatus: Failed\n\nBinaryData\n====\n\nEvents:\t<none>\n")},
	{"secrets", "TYPE\tDATA\tAGE", always("Opaque\t1\t9m"), always("\nType:\tOpaque\n\nData\n====\ntoken:\t12 bytes\n")},
	{"resourcequota", "REQUEST\tLIMIT\tAGE", always("pods: 3/10\t\t9m"), always("Resource\tUsed\tHard\n--------\t----\t----\npods\t3\t10\n")},
	{"widgets", "READY\tAGE", always("1/1\t9m"),
		always("API Version:\texample.test/v1\nKind:\tWidget\nStatus:\n  Conditions:\n    Status:\tTrue\n    Type:\tReady\nEvents:\t<none>\n")},
}

func always(text string) func(app) string { return func(app) string { return text } }

// outputsFor returns each command with what it prints. The first two list the pods and the Deployments.
func outputsFor(apps []app) []string {
	var tables, descriptions []string
	for _, p := range printers {
		rows := "NAME\t" + p.header + "\n"
		for _, a := range apps {
			name := a.name
			if p.resource == "pods" {
				name = a.pod()
			}
			rows += name + "\t" + p.row(a) + "\n"
			description := aligned("Name:\t"+name+"\nNamespace:\tshop\n"+p.description(a), 2)
			descriptions = append(descriptions, fmt.Sprintf("$ kubectl describe %s %s -n shop\n%s", p.resource, name, description))
		}
		tables = append(tables, "$ kubectl get "+p.resource+" -n shop\n"+aligned(rows, 3))
	}
	return append(tables, descriptions...)
}

func TestMoreTrueOutputKeepsTheVerdict(t *testing.T) {
	const rounds, additions = 40, 10
	states := []string{"", "", "", "", "CrashLoopBackOff", "ImagePullBackOff"}
	for seed := range uint64(rounds) {
		random := rand.New(rand.NewPCG(seed, 0))
		var apps []app
		for _, name := range []string{"cart", "ui", "payments"} {
			apps = append(apps, app{name, states[random.IntN(len(states))]})
		}
		outputs := outputsFor(apps)
		shown := []string{outputs[0], outputs[1]}
		want := brief(verdictOn(strings.Join(shown, "")))
		if strings.HasPrefix(want, "inconclusive") {
			t.Fatalf("seed %d: the first tables give no verdict to keep", seed)
		}
		for range additions {
			added := outputs[random.IntN(len(outputs))]
			shown = slices.Insert(shown, random.IntN(len(shown)+1), added)
			if v := verdictOn(strings.Join(shown, "")); brief(v) != want {
				t.Errorf("seed %d: %s became %s, with doubts %v, after adding\n%s", seed, want, brief(v), v.Doubts, added)
				break
			}
		}
	}
}
