package main

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"sigs.k8s.io/yaml"
)

// shellRecipes are the headings in docs/ci.md, with the bundle and label that each one writes.
var shellRecipes = []struct {
	heading, out, label string
	shells              []string
	traps               bool
}{
	{"Wrap the command", "artifacts/e2e", "", []string{"dash", "bash"}, true},
	{"Trap", "artifacts/e2e", "", []string{"dash", "bash"}, true},
	{"Record in one step, collect in another", "artifacts/e2e", "", []string{"dash", "bash"}, false},
	{"A nested cluster", "artifacts/tenant", "tenant", []string{"dash", "bash"}, true},
}

var testStatuses = []int{0, 1, 7, 124}

func recipesPage(t *testing.T) string {
	t.Helper()
	return readFile(t, "../../docs/ci.md")
}

func recipe(t *testing.T, heading string) string {
	t.Helper()
	return codeUnder(t, recipesPage(t), heading)
}

// codeUnder is the code block under a heading.
func codeUnder(t *testing.T, page, heading string) string {
	t.Helper()
	_, section, _ := strings.Cut(page, "\n## "+heading+"\n")
	section, _, _ = strings.Cut(section, "\n## ")
	parts := strings.Split(section, "```")
	if len(parts) != 3 {
		t.Fatalf("want one code block under %q", heading)
	}
	_, code, _ := strings.Cut(parts[1], "\n")
	return code
}

func TestEveryRecipeIsTested(t *testing.T) {
	const others = 5 // GitHub, GitLab, Makefile, bats and Chainsaw
	if blocks := strings.Count(recipesPage(t), "```") / 2; blocks != len(shellRecipes)+len(toolRecipes)+others {
		t.Errorf("the page has %d recipes, and %d are tested", blocks, len(shellRecipes)+len(toolRecipes)+others)
	}
}

// newRecipeJob runs argv beside an e2e.sh that exits with status.
func newRecipeJob(t *testing.T, status int, argv ...string) *job {
	t.Helper()
	j := newJob(t, append([]string{need(t, argv[0])}, argv[1:]...)...)
	j.write("e2e.sh", fmt.Sprintf("#!/bin/sh\nexit %d\n", status), 0o700)
	return j
}

// uninstalled takes inquest out of the job's PATH.
func (j *job) uninstalled() *job {
	return j.with("PATH=" + strings.Join(slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(dir string) bool {
		_, err := os.Stat(filepath.Join(dir, "inquest"))
		return err == nil
	}), ":"))
}

func TestShellRecipesKeepTheStatus(t *testing.T) {
	for _, r := range shellRecipes {
		for _, shell := range r.shells {
			t.Run(r.heading+"/"+shell, func(t *testing.T) {
				t.Parallel()
				argv := []string{shell, "-eux", "-c", recipe(t, r.heading)}
				for _, status := range testStatuses {
					j := newRecipeJob(t, status, argv...).exits(status).captured(r.out, fmt.Sprint(r.label, ":", status))
					if verdicts := strings.Count(j.read("stdout"), "INCONCLUSIVE"); verdicts != min(status, 1) {
						t.Errorf("%d verdicts for status %d", verdicts, status)
					}
					if newRecipeJob(t, status, argv...).uninstalled().exits(status).exists("artifacts") {
						t.Error("inquest was not uninstalled")
					}
				}
			})
		}
	}
}

func TestShellRecipesCaptureATerminatedJob(t *testing.T) {
	for _, r := range shellRecipes {
		for _, shell := range r.shells {
			if !r.traps {
				continue
			}
			t.Run(r.heading+"/"+shell, func(t *testing.T) {
				t.Parallel()
				// The outer shell's trap makes it wait for a subshell or a wrapper, so that the test can too.
				prefix := "trap : TERM\n"
				if r.heading == "Trap" {
					prefix = ""
				}
				j := newRecipeJob(t, 0, shell, "-eu", "-c", prefix+recipe(t, r.heading))
				j.write("e2e.sh", "#!/bin/sh\n: >started\nexec sleep 100\n", 0o700)
				j.start().awaitFile("started")
				j.must(syscall.Kill(-j.Process.Pid, syscall.SIGTERM))
				j.exits(143).captured(r.out, r.label+":143")
			})
		}
	}
}

// The signal is aimed at the moment when bash has forked and its child still has the traps.
func TestTrapRecipeRecordsOneStatusForAJobKilledAsItStarts(t *testing.T) {
	t.Parallel()
	script := strings.Replace(recipe(t, "Trap"), "./e2e.sh", "echo; sleep 0.5 2>&1 | cat", 1)
	for range 40 {
		shell := exec.Command(need(t, "bash"), "-euo", "pipefail", "-c", `inquest() { echo "$5"; }`+"\n"+script+"sleep 20")
		shell.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
		stdout, err := shell.StdoutPipe()
		if err != nil || shell.Start() != nil {
			t.Fatal("bash did not start")
		}
		_, _ = stdout.Read(make([]byte, 1))
		_ = syscall.Kill(-shell.Process.Pid, syscall.SIGTERM)
		recorded, _ := io.ReadAll(stdout)
		if _ = shell.Wait(); string(recorded) != "143\n" {
			t.Fatalf("recorded the statuses %q", recorded)
		}
	}
}

func TestShellRecipesNeverOverwrite(t *testing.T) {
	t.Parallel()
	for _, r := range shellRecipes {
		j := newRecipeJob(t, 7, r.shells[0], "-c", `"$0" -eu recipe; "$0" -eu recipe`, r.shells[0])
		j.write("recipe", recipe(t, r.heading), 0o600)
		j.exits(7).captured(r.out, r.label+":7", r.label+":7")
		for _, file := range filesUnder(j, "artifacts") {
			if strings.Contains(file, ":") {
				t.Errorf("%s: %s has a colon", r.heading, file)
			}
		}
	}
}

func TestNestedRecipeReadsTheTenant(t *testing.T) {
	t.Parallel()
	j := newRecipeJob(t, 1, "sh", "-eu", "-c", "trap 'echo outer trap' EXIT\n"+recipe(t, "A nested cluster"))
	j.must(os.Symlink(kubeconfigFor(t, http.StatusForbidden), j.path("tenant.kubeconfig")))
	j.exits(1).has("stderr", "HTTP 403").has("stdout", "outer trap")
}

func TestMakefileRecipe(t *testing.T) {
	t.Parallel()
	for _, shell := range []string{"dash", "bash"} {
		for _, status := range testStatuses {
			argv := []string{"make", "SHELL=" + need(t, shell), ".SHELLFLAGS=-euc", "e2e"}
			installed, uninstalled := newRecipeJob(t, status, argv...), newRecipeJob(t, status, argv...).uninstalled()
			for _, j := range []*job{installed, uninstalled} {
				j.write("Makefile", recipe(t, "Makefile"), 0o600)
				if j.exits(2 * min(status, 1)); status != 0 {
					j.has("stderr", fmt.Sprintf("Error %d\n", status))
				}
			}
			installed.captured("artifacts/e2e", fmt.Sprint(":", status))
		}
	}
}

func TestBatsRecipe(t *testing.T) {
	t.Parallel()
	for _, status := range []int{0, 7} {
		installed, uninstalled := newRecipeJob(t, status, "bats", "e2e.bats"), newRecipeJob(t, status, "bats", "e2e.bats").uninstalled()
		for _, j := range []*job{installed, uninstalled} {
			j.write("e2e.bats", recipe(t, "bats")+"@test \"skipped\" {\n  skip\n}\n", 0o600)
			j.exits(min(status, 1)).has("stdout", "ok 1 the platform installs")
		}
		if status != 0 {
			installed.captured("artifacts/e2e", "test-1:1").has("stdout", "INCONCLUSIVE")
		} else if installed.exists("artifacts") {
			t.Error("a passed or skipped test was captured")
		}
	}
}

func TestChainsawRecipesScript(t *testing.T) {
	t.Parallel()
	var config struct {
		Spec struct {
			Error struct {
				Catch []struct{ Script struct{ Content string } }
			}
		}
	}
	if err := yaml.Unmarshal([]byte(recipe(t, "Chainsaw")), &config); err != nil || len(config.Spec.Error.Catch) != 1 {
		t.Fatalf("want one catch step: %+v, %v", config, err)
	}
	newStep := func() *job {
		j := newJob(t, "sh", "-c", config.Spec.Error.Catch[0].Script.Content)
		return j.with("ARTIFACTS="+j.path("artifacts"), "NAMESPACE=chainsaw-fox")
	}
	newStep().exits(0).captured("artifacts/e2e", "chainsaw-fox:1")
	newStep().uninstalled().exits(0)
}
