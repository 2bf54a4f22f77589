//go:build e2e

package main

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"k8s.io/client-go/tools/clientcmd"

	"github.com/inquest/inquest/internal/base/archive"
	"github.com/inquest/inquest/internal/testing/testcluster"
)

// auditedProcess runs the program, checks its status and all that it prints, and returns that.
func auditedProcess(t *testing.T, status int, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "inquest", args...)
	out, err := cmd.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited || cmd.ProcessState.ExitCode() != status {
		t.Errorf("%s: %v, want status %d: %.500s", args[0], err, status, out)
	}
	expectNoSecret(t, args[0], string(out))
	return string(out)
}

// auditedBundle checks every file of a bundle, and returns those whose path has part in it.
func auditedBundle(t *testing.T, path, part string) string {
	t.Helper()
	files, err := archive.DefaultMemory.Load(path)
	if err != nil {
		t.Fatal(err)
	}
	var chosen strings.Builder
	for _, file := range files {
		if expectNoSecret(t, file.Path, file.Path+"\n"+string(file.Whole().Data)); strings.Contains(file.Path, part) {
			chosen.Write(file.Whole().Data)
		}
	}
	return chosen.String()
}

// load creates the scene, on a node whose kubelet is a mock on loopback.
func (s *scene) load(t *testing.T, cluster *testcluster.Cluster) {
	mux := http.NewServeMux()
	mux.HandleFunc("/containerLogs/shop/{pod}/app", func(w http.ResponseWriter, r *http.Request) {
		for _, log := range s.logs {
			if log.pod == r.PathValue("pod") {
				fmt.Fprint(w, log.text)
			}
		}
	})
	kubelet := httptest.NewTLSServer(mux)
	t.Cleanup(kubelet.Close)
	cluster.InstallFlux(t, "v2")
	cluster.Load(t, fmt.Sprintf(`---
apiVersion: v1
kind: Node
metadata: {name: node, annotations: {example.test/join-token: %s}}
status:
  conditions: [{type: Ready, status: "True"}]
  addresses: [{type: InternalIP, address: 127.0.0.1}]
  daemonEndpoints: {kubeletEndpoint: {Port: %d}}
`, madeUp("annotation"), kubelet.Listener.Addr().(*net.TCPAddr).Port))
	cluster.Load(t, strings.Join(slices.Concat(s.others, s.releases, s.pods, s.events), "\n"))
}

func TestNoSecretLeavesACluster(t *testing.T) {
	cluster := testcluster.Start(t)
	s := newScene(append(plants(), plant{"kubeconfig", "saw " + cluster.Config.BearerToken}))
	traces[cluster.Config.BearerToken] = "kubeconfig"
	s.load(t, cluster)
	flags := []string{"--kubeconfig", cluster.Kubeconfig, userPattern}
	inquest := func(t *testing.T, status int, command string, args ...string) string {
		t.Helper()
		return auditedProcess(t, status, slices.Concat([]string{command}, flags, args)...)
	}
	all := s.survivors(everyCarrier...)

	t.Run("collect", func(t *testing.T) {
		out := filepath.Join(t.TempDir(), "bundle.tar.gz")
		inquest(t, 0, "collect", "--out", out, "--status", "1", "--kind", "secrets", "--kind", "configmaps", "--github-annotations")
		expectSurvivors(t, "verdict.json", auditedBundle(t, out, "verdict.json"), all)
		for _, view := range views {
			auditedProcess(t, 0, slices.Concat([]string{"analyze"}, view, []string{out})...)
		}
	})
	t.Run("analyze --live", func(t *testing.T) {
		expectSurvivors(t, "the verdict", inquest(t, 0, "analyze", "--live", "-v", "--graph", "--timeline"), s.markersOf(everyCarrier...))
	})
	t.Run("wait", func(t *testing.T) {
		expectSurvivors(t, "the verdict", inquest(t, 1, "wait", "--timeout", "3s", "-o", "json"), s.survivors(byCondition, byEvent, byTermination))
	})
	t.Run("record", func(t *testing.T) {
		out := filepath.Join(t.TempDir(), "bundle")
		inquest(t, 0, "record", "--out", out, "--detach", "--max-lifetime", "1m")
		// The journal has this message before there is anything to recognise it by.
		late := &scene{}
		late.addRelease("quotes", "InstallFailed", "beside-journal "+madeUp("journal"), "{}")
		late.addRelease("reveals", "InstallFailed", "beside-values", `{"password":"`+madeUp("journal")+`"}`)
		for i, marker := range []string{"beside-journal", "beside-values"} {
			cluster.Load(t, late.releases[i])
			awaitJournal(t, out, marker)
		}
		inquest(t, 0, "collect", "--out", out, "--status", "1")
		expectSurvivors(t, "the journal", auditedBundle(t, out, "journal"), append(s.survivors(byCondition, byEvent, byTermination), "beside-journal", "beside-previous-00."))
	})
	t.Run("run", func(t *testing.T) {
		quoting := &scene{}
		quoting.addRelease("command", "InstallFailed", "beside-command "+quotedLiteral("command line").text, "{}")
		cluster.Load(t, quoting.releases[0])
		out := filepath.Join(t.TempDir(), "bundle")
		inquest(t, 7, "run", "--out", out, "--", "sh", "-c", "exit 7", "--password", awkward("command line"))
		expectSurvivors(t, "verdict.json", auditedBundle(t, out, "verdict.json"), append(all, "beside-command"))
	})
	t.Run("kubeconfig", func(t *testing.T) { auditKubeconfigs(t, cluster) })
}

func awaitJournal(t *testing.T, bundle, marker string) {
	testcluster.Eventually(t, "the journal has "+marker, func() error {
		files, err := archive.DefaultMemory.Load(bundle)
		if !slices.ContainsFunc(files, func(file archive.File) bool { return strings.Contains(string(file.Whole().Data), marker) }) {
			return errors.Join(err, os.ErrNotExist)
		}
		return nil
	})
}

// auditKubeconfigs tries credentials that the cluster refuses, and files that cannot be read.
func auditKubeconfigs(t *testing.T, cluster *testcluster.Cluster) {
	loaded, err := clientcmd.LoadFromFile(cluster.Kubeconfig)
	if err != nil {
		t.Fatal(err)
	}
	server := loaded.Clusters[loaded.Contexts[loaded.CurrentContext].Cluster].Server
	token := madeUp("kubeconfig")
	config := func(cluster, user string) string {
		return fmt.Sprintf("apiVersion: v1\nkind: Config\ncurrent-context: c\ncontexts: [{name: c, context: {cluster: c, user: u}}]\n"+
			"clusters: [{name: c, cluster: {insecure-skip-tls-verify: true, %s}}]\nusers:\n- name: u\n  user:\n    %s\n", cluster, user)
	}
	plain, withLogin := fmt.Sprintf("server: %q", server), strings.Replace(server, "://", "://admin:"+token+"@", 1)
	files := inputFiles{
		"refused":    config(plain, "token: "+token),
		"line break": config(plain, `token: "`+token+`\nx"`),
		"in the URL": config(fmt.Sprintf("server: %q", withLogin), "token: x"),
		"bad proxy":  config(plain+`, proxy-url: "ftp://admin:`+token+`@127.0.0.1"`, "token: x"),
		"no key":     config(plain, "client-key-data: "+token+"!"),
		"template":   config(plain, "token: {{ "+token+" }}"),
		"alias":      config(plain, "password: *"+token),
		"tag":        config(plain, "password: !!int "+token),
		"plugin":     config(plain, `exec: {apiVersion: client.authentication.k8s.io/v1, interactiveMode: Never, command: sh, args: [-c, "echo `+token+` >&2; echo `+token+`"]}`),
	}
	folder := files.write(t)
	// A variable that holds the file is easily taken for one that holds its path.
	paths := []string{files["refused"], inBase64(files["refused"])}
	for name := range files {
		paths = append(paths, filepath.Join(folder, name))
	}
	for _, path := range paths {
		out := filepath.Join(t.TempDir(), "bundle")
		expectSurvivors(t, "the summary", auditedProcess(t, 0, "collect", "--kubeconfig", path, "--out", out, "--status", "1", "--timeout", "2s"), []string{"fell short"})
		auditedBundle(t, out, "")
	}
}
