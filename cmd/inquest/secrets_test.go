package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

type inputFiles map[string]string

func (f inputFiles) write(t *testing.T) string {
	t.Helper()
	folder := t.TempDir()
	for name, text := range f {
		path := filepath.Join(folder, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

func listOf(kind string, items ...[]string) string {
	var out bytes.Buffer
	list := fmt.Sprintf(`{"apiVersion":"v1","items":[%s],"kind":"%sList"}`, strings.Join(slices.Concat(items...), ","), kind)
	if err := json.Indent(&out, []byte(list), "", "    "); err != nil {
		panic(err)
	}
	return out.String() + "\n"
}

// withLogs adds the scene's logs, under names in which %s is the pod's.
func (s *scene) withLogs(files inputFiles, current, previous string) inputFiles {
	for _, log := range s.logs {
		files[fmt.Sprintf(map[bool]string{false: current, true: previous}[log.previous], log.pod)] = log.text
	}
	return files
}

func (s *scene) asDump() inputFiles {
	return s.withLogs(inputFiles{"all.json": listOf("", s.releases, s.pods, s.events, s.others)}, "logs/shop/%s/app.log", "logs/shop/%s/app.previous.log")
}

type importerCase struct {
	format   string
	files    inputFiles
	carriers []string
}

// importerCases lay the scene out as each tool does. What a tool does not collect lies in a file beside its output.
func (s *scene) importerCases() []importerCase {
	releases, pods, events := listOf("HelmRelease", s.releases), listOf("Pod", s.pods), listOf("Event", s.events)
	others, withoutLogs := listOf("", s.others), []string{byCondition, byEvent, byTermination}

	crust := inputFiles{"collected.timestamp": `"2026-03-13 11:50:00 UTC"`}
	for folder, objects := range map[string][]string{"helm.toolkit.fluxcd.io-v2/helmrelease": s.releases, "v1/pod": s.pods, "v1/event": s.events, "v1/secret": s.others} {
		for i, object := range objects {
			crust[fmt.Sprintf("namespaces/shop/%s/%d.yaml", folder, i)] = object
		}
	}
	cozy := inputFiles{"r/kubernetes/helmreleases.txt": "No resources found\n", "others.json": others}
	for i, release := range s.releases {
		cozy[fmt.Sprintf("r/kubernetes/helmreleases/shop/%d/hr.yaml", i)] = release
	}
	for i, pod := range s.pods {
		cozy[fmt.Sprintf("r/kubernetes/pods/shop/%d/pod.yaml", i)] = pod
	}
	info := inputFiles{"r/shop/replication-controllers.json": listOf("ReplicationController"), "r/shop/pods.json": pods, "others.json": listOf("", s.others, s.releases, s.pods[:1])}
	kind := inputFiles{"kind/kind-version.txt": "kind v0.30", "kind/node/kubelet.log": "up", "dump/all.json": listOf("", s.releases, s.pods, s.events, s.others)}
	for _, log := range s.logs {
		info["r/shop/"+log.pod+"/logs.txt"] = fmt.Sprintf("==== START logs for container app of pod shop/%s ====\n%s==== END logs for container app of pod shop/%[1]s ====\n", log.pod, log.text)
		kind[fmt.Sprintf("kind/node/pods/shop_%s_uid-%[1]s/app/0.log", log.pod)] = strings.ReplaceAll(log.text, "000Z ", "000Z stderr F ")
	}
	pasted := "It fails:\n\n$ kubectl get hr,pods,events,secrets -A -o json\n" + listOf("", s.releases, s.pods, s.events, s.others)
	job := "##[group]Run ./e2e.sh\n##[endgroup]\n+ kubectl wait hr/values -n shop --for=condition=Ready --token '" + madeUp("wait command") +
		"'\nerror: timed out waiting for the condition on helmreleases/values\n" + strings.Replace(pasted, "$ ", "+ ", 1) + "##[error]Process completed with exit code 1.\n"

	return []importerCase{
		{"dump", s.asDump(), everyCarrier},
		{"crust-gather", s.withLogs(crust, "namespaces/shop/v1/pod/%s/app/current.log", "namespaces/shop/v1/pod/%s/app/previous.log"), everyCarrier},
		{"cozyreport", s.withLogs(cozy, "r/kubernetes/pods/shop/%s/logs-app.txt", "r/kubernetes/pods/shop/%s/logs-app-previous.txt"), []string{byCondition, byTermination, byLog, byPreviousLog}},
		{"support-bundle", s.withLogs(inputFiles{
			"r/cluster-resources/custom-resources/helmreleases.helm.toolkit.fluxcd.io/shop.json": releases,
			"r/cluster-resources/pods/shop.json":                                                 pods, "r/cluster-resources/events/shop.json": events, "others.json": others,
		}, "r/cluster-resources/pods/logs/shop/%s/app.log", "r/cluster-resources/pods/logs/shop/%s/app-previous.log"), everyCarrier},
		{"must-gather", s.withLogs(inputFiles{
			"r/must-gather.logs": "done", "r/timestamp": "2026-03-13 11:50:00 +0000 UTC\n", "others.json": others,
			"r/i/namespaces/shop/core/pods.yaml": pods, "r/i/namespaces/shop/core/events.yaml": events,
			"r/i/namespaces/shop/helm.toolkit.fluxcd.io/helmreleases.yaml": releases,
		}, "r/i/namespaces/shop/pods/%s/app/app/logs/current.log", "r/i/namespaces/shop/pods/%s/app/app/logs/previous.log"), everyCarrier},
		{"cluster-info", info, []string{byTermination, byLog}},
		{"kind", kind, everyCarrier},
		{"text", inputFiles{"issue.md": pasted}, withoutLogs},
		{"job-log", inputFiles{"job.log": job}, withoutLogs},
	}
}

// audited runs a command, checks its status and all that it prints, and returns that.
func audited(t *testing.T, status int, args ...string) string {
	t.Helper()
	var out strings.Builder
	if got := run(append([]string{"inquest"}, args...), strings.NewReader(""), &out, &out); got != status {
		t.Errorf("%q exited with %d, want %d: %.300s", args, got, status, out.String())
	}
	expectNoSecret(t, strings.Join(args[:min(3, len(args))], " "), out.String())
	return out.String()
}

func greenRun(t *testing.T, values string) string {
	s := &scene{}
	s.addRelease("values", "InstallSucceeded", "done", values)
	return inputFiles{"all.json": strings.Replace(listOf("", s.releases), `"False"`, `"True"`, 1)}.write(t)
}

func TestNoImporterGivesAwayASecret(t *testing.T) {
	// These two are learned from files only.
	s := newScene(append(plants(), quotedLiteral("secret data"), plant{"repository URL", "saw " + madeUp("repository URL")}))
	green := greenRun(t, "{}")
	for _, c := range s.importerCases() {
		t.Run(c.format, func(t *testing.T) {
			input := c.files.write(t)
			verdict := audited(t, 0, "analyze", "-o", "json", userPattern, input)
			expectSurvivors(t, "the verdict", verdict, append(s.survivors(c.carriers...), `"format": "`+c.format+`"`))
			audited(t, 0, "diff", "-o", "json", userPattern, green, input)
			audited(t, 0, "triage", "-o", "json", userPattern, green, input)
		})
	}
}

// Every view is made from the verdict that the test above reads whole, so one importer will do.
func TestNoViewGivesAwayASecret(t *testing.T) {
	s, green := newScene(plants()), greenRun(t, "{}")
	input := s.asDump().write(t)
	text := audited(t, 0, "analyze", "-v", "--graph", "--timeline", "--github-annotations", "--baseline", green, userPattern, input)
	expectSurvivors(t, "the text", text, s.markersOf(everyCarrier...))
	for _, view := range views {
		for _, command := range [][]string{{"analyze"}, {"diff", green}, {"triage", green}} {
			audited(t, 0, slices.Concat(command[:1], view, command[1:], []string{userPattern, input})...)
		}
	}
}

func TestSecretsOfOneInputAreMaskedInAnother(t *testing.T) {
	green := greenRun(t, `{"password":"`+madeUp("spec.values")+`"}`)
	s := &scene{}
	s.addRelease("values", "InstallFailed", `admission webhook "policy `+madeUp("spec.values")+`" denied the request`, "{}")
	red := inputFiles{"all.json": listOf("", s.releases)}.write(t)
	both := inputFiles{"all.json": listOf("", s.releases), "job.log": "##[group]Run x\n##[endgroup]\n+ login --password " + madeUp("spec.values") + "\n"}.write(t)
	for _, args := range [][]string{{"diff", green, red}, {"triage", green, red}, {"analyze", "--baseline", green, red}, {"analyze", both}} {
		expectSurvivors(t, args[0], audited(t, 0, append(args, "-o", "json")...), []string{"The webhook policy [redacted] refused"})
	}
}

func TestErrorsGiveAwayNoSecret(t *testing.T) {
	token := githubToken("damage")
	for name, text := range map[string]string{
		"syntax.yaml":  "apiVersion: v1\nkind: Pod\n? [" + madeUp("damage") + "]\n: x\n",
		"syntax.json":  `{"kind":"Pod","status":` + madeUp("damage"),
		"time.json":    `{"kind":"HelmRelease","metadata":{"creationTimestamp":"` + token + `"}}`,
		"user.json":    "Error from server: ticket " + madeUp("damage"),
		"cut.json":     "Error from server: " + strings.Repeat("x", 960) + " " + token,
		token + ".yml": "{",
	} {
		input := filepath.Join(inputFiles{name: text}.write(t), name)
		audited(t, usageStatus, "analyze", userPattern, input)
		audited(t, usageStatus, "diff", userPattern, input, input)
		audited(t, usageStatus, "triage", userPattern, input)
	}
	for _, command := range []string{"analyze", "diff", "triage"} {
		expectSurvivors(t, command, audited(t, usageStatus, command, "--redact", madeUp("damage")+"(", "a", "b"), []string{"redaction pattern 1"})
	}
}
