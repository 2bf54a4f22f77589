package main

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"
)

type actionStep struct {
	Name, If, Run string
	Env           map[string]string
}

type action struct {
	Inputs map[string]struct{ Default string }
	Runs   struct{ Steps []actionStep }
}

func readFile(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func fixture(t *testing.T, name string) string {
	t.Helper()
	path, err := filepath.Abs(filepath.Join("../../fixtures", name))
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// actionRun is what a job sees after the action.
type actionRun struct {
	status                int
	log, summary, outputs string
}

var expression = regexp.MustCompile(`\$\{\{ (.*?) \}\}`)

// playAction plays the action's shell steps as GitHub's runner does, for the few expressions that it uses.
func playAction(t *testing.T, inputs map[string]string, env ...string) (result actionRun) {
	t.Helper()
	var a action
	if err := yaml.Unmarshal([]byte(readFile(t, "../../action.yml")), &a); err != nil {
		t.Fatal(err)
	}
	values := map[string]string{"github.action_ref": "v1.2.3", "github.action_repository": "o/r", "always()": "true"}
	for name, input := range a.Inputs {
		values["inputs."+name] = input.Default
	}
	for name, value := range inputs {
		values["inputs."+name] = value
	}
	values["inputs.run != ''"] = strconv.FormatBool(values["inputs.run"] != "")
	evaluate := func(text string) string {
		return expression.ReplaceAllStringFunc(text, func(part string) string {
			value, known := values[expression.ReplaceAllString(part, "$1")]
			if !known {
				t.Fatalf("this test cannot evaluate %s", text)
			}
			return value
		})
	}
	dir := t.TempDir()
	// A test that gives the same folder again stands in for the cache.
	values["runner.temp"] = cmp.Or(inputs["runner.temp"], dir)
	written := func(name string) string { data, _ := os.ReadFile(filepath.Join(dir, name)); return string(data) }
	for _, step := range a.Runs.Steps {
		if step.Run == "" || step.If != "" && evaluate(step.If) != "true" || result.status != 0 && !strings.Contains(step.If, "always()") {
			continue
		}
		cmd := exec.Command(need(t, "bash"), "--noprofile", "--norc", "-eo", "pipefail", "-c", step.Run)
		cmd.Dir = dir
		cmd.Env = append(os.Environ(), "KUBECONFIG="+dir+"/none", "GITHUB_ACTION_PATH="+fixture(t, ".."), "RUNNER_TEMP="+dir, "GITHUB_HEAD_REF=",
			"GITHUB_PATH="+dir+"/path", "GITHUB_STEP_SUMMARY="+dir+"/summary", "GITHUB_OUTPUT="+dir+"/outputs")
		cmd.Env = append(cmd.Env, env...)
		for name, value := range step.Env {
			cmd.Env = append(cmd.Env, name+"="+evaluate(value))
		}
		if added := strings.TrimSpace(written("path")); added != "" {
			cmd.Env = append(cmd.Env, "PATH="+added+":/usr/bin:/bin")
		}
		out, _ := cmd.CombinedOutput()
		result.log += string(out)
		result.status = max(result.status, cmd.ProcessState.ExitCode())
	}
	result.summary, result.outputs = written("summary"), written("outputs")
	return result
}

func TestActionKeepsTheTestsStatus(t *testing.T) {
	for _, status := range []int{0, 7} {
		got := playAction(t, map[string]string{"run": "echo 'a \"quoted\" $word'\n(exit " + strconv.Itoa(status) + ") | cat"})
		if got.status != status || !strings.Contains(got.log, `a "quoted" $word`) || !strings.HasPrefix(got.outputs, "outcome=inconclusive\n") || got.summary == "" {
			t.Errorf("for a test that exits %d with no cluster: %+v", status, got)
		}
	}
}

func TestActionReportsOnAnArtifact(t *testing.T) {
	for _, baseline := range []string{"", "missing", fixture(t, "README.md"), fixture(t, "crash-loop/dump.tar.gz")} {
		got := playAction(t, map[string]string{"path": fixture(t, "platform-cni-slow-pull/dump.tar.gz"), "baseline": baseline})
		if got.status != 0 || !strings.HasPrefix(got.outputs, "outcome=failed\n") || strings.Count(got.log, "::error ") != 1 || !strings.Contains(got.summary, "image-pull-slow") {
			t.Errorf("with baseline %q: %+v", baseline, got)
		}
	}
	if got := playAction(t, nil); got.status != 0 || got.outputs != "" || !strings.Contains(got.log, "::warning::") {
		t.Errorf("with nothing to read: %+v", got)
	}
}

func TestActionKeepsAHistory(t *testing.T) {
	need(t, "jq")
	cache := t.TempDir()
	play := func(name, history string, env ...string) actionRun {
		return playAction(t, map[string]string{"path": fixture(t, name+"/dump.tar.gz"), "runner.temp": cache, "history": history}, env...)
	}
	play("platform-cni-slow-pull", "false")
	play("platform-cni-slow-pull", "true", "GITHUB_HEAD_REF=topic")
	play("platform-pass", "true")
	if got := play("platform-cni-slow-pull", "true"); !strings.Contains(got.summary, "new: not in the last 1 run") || !strings.Contains(got.outputs, "known-or-flaky=false") {
		t.Errorf("the first failure: %+v", got)
	}
	play("platform-retry-storm", "true")
	if got := play("platform-retry-storm", "true"); !strings.Contains(got.summary, "persistent: 1 of the last 3") {
		t.Errorf("a second failure: %+v", got)
	}
	play("crash-loop", "true")
	if got := play("platform-cni-slow-pull", "true"); !strings.Contains(got.outputs, "known=false\nflaky=true\nknown-or-flaky=true\n") {
		t.Errorf("a failure that is back: %+v", got)
	}
}

func TestGitLabRecipe(t *testing.T) {
	var pipeline struct {
		E2E struct {
			Script      []string
			AfterScript []string `json:"after_script"`
			Artifacts   struct{ Reports struct{ JUnit string } }
		}
	}
	if err := yaml.Unmarshal([]byte(codeUnder(t, readFile(t, "../../docs/ci.md"), "GitLab CI")), &pipeline); err != nil {
		t.Fatal(err)
	}
	job := pipeline.E2E
	j := newRecipeJob(t, 7, "sh", "-c", "(set -e\n"+strings.Join(job.Script, "\n")+"\n)\nstatus=$?\n"+strings.Join(job.AfterScript, "\n")+"\nexit $status")
	_ = j.Run()
	if junit := readFile(t, filepath.Join(j.Dir, job.Artifacts.Reports.JUnit)); j.ProcessState.ExitCode() != 7 || !strings.Contains(junit, "<testsuite") {
		t.Errorf("status %d, report %s", j.ProcessState.ExitCode(), junit)
	}
}
