package main

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"
)

type actionStep struct {
	Name, ID, If, Run, Uses string
	Env, With               map[string]string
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
	artifacts             []string
}

var expression = regexp.MustCompile(`\$\{\{ (.*?) \}\}`)

// actionJob is one job on a runner of its own. Jobs that share the folder cache have the same Actions cache.
type actionJob struct {
	workspace, temp, cache string
	env                    []string
}

func newActionJob(t *testing.T, cache string, env ...string) actionJob {
	return actionJob{t.TempDir(), t.TempDir(), cache, env}
}

func playAction(t *testing.T, inputs map[string]string, env ...string) actionRun {
	t.Helper()
	return newActionJob(t, t.TempDir(), env...).play(t, inputs)
}

// actionValues holds what the expressions of a step can name. An output that was never set is empty.
type actionValues map[string]string

var comparison = regexp.MustCompile(`^(\S+) ([=!])= '(.*)'$`)

func (v actionValues) evaluate(text string) string {
	return expression.ReplaceAllStringFunc(text, func(part string) (value string) {
		for term := range strings.SplitSeq(expression.ReplaceAllString(part, "$1"), " && ") {
			if value = v[term]; comparison.MatchString(term) {
				m := comparison.FindStringSubmatch(term)
				value = strconv.FormatBool((v[m[1]] == m[3]) == (m[2] == "="))
			}
			if value == "false" {
				break
			}
		}
		return value
	})
}

// play plays the action's steps as GitHub's runner does.
func (j actionJob) play(t *testing.T, inputs map[string]string) (result actionRun) {
	t.Helper()
	var a action
	if err := yaml.Unmarshal([]byte(readFile(t, "../../action.yml")), &a); err != nil {
		t.Fatal(err)
	}
	values := actionValues{"github.action_ref": "v1.2.3", "github.action_repository": "o/r", "always()": "true"}
	for name, input := range a.Inputs {
		values["inputs."+name] = cmp.Or(inputs[name], input.Default)
	}
	dir := t.TempDir()
	written := func(name string) string { data, _ := os.ReadFile(filepath.Join(dir, name)); return string(data) }
	for _, step := range a.Runs.Steps {
		if step.If != "" && values.evaluate(step.If) != "true" || result.status != 0 && !strings.Contains(step.If, "always()") {
			continue
		}
		if strings.HasPrefix(step.Uses, "actions/upload-artifact") {
			result.artifacts = append(result.artifacts, values.evaluate(step.With["name"]))
			continue
		}
		if step.Uses != "" {
			j.useCache(t, step, values)
			continue
		}
		cmd := exec.Command(need(t, "bash"), "--noprofile", "--norc", "-eo", "pipefail", "-c", step.Run)
		cmd.Dir = j.workspace
		cmd.Env = append(os.Environ(), "KUBECONFIG="+dir+"/none", "GITHUB_ACTION_PATH="+fixture(t, ".."), "RUNNER_TEMP="+j.temp, "GITHUB_EVENT_NAME=push",
			"GITHUB_PATH="+dir+"/path", "GITHUB_STEP_SUMMARY="+dir+"/summary", "GITHUB_OUTPUT="+dir+"/outputs-"+step.ID)
		cmd.Env = append(cmd.Env, j.env...)
		for name, value := range step.Env {
			cmd.Env = append(cmd.Env, name+"="+values.evaluate(value))
		}
		if added := strings.TrimSpace(written("path")); added != "" {
			cmd.Env = append(cmd.Env, "PATH="+added+":/usr/bin:/bin")
		}
		out, _ := cmd.CombinedOutput()
		result.log += string(out)
		result.status = max(result.status, cmd.ProcessState.ExitCode())
		for line := range strings.Lines(written("outputs-" + step.ID)) {
			name, value, _ := strings.Cut(strings.TrimSpace(line), "=")
			values["steps."+step.ID+".outputs."+name] = value
		}
	}
	result.summary, result.outputs = written("summary"), written("outputs-report")
	return result
}

// useCache keeps to the rules of actions/cache: a key has no comma, an entry is never replaced, it belongs to one path,
// and the newest entry with the prefix is restored.
func (j actionJob) useCache(t *testing.T, step actionStep, values actionValues) {
	t.Helper()
	path, key := values.evaluate(step.With["path"]), values.evaluate(step.With["key"])
	if strings.Contains(key, ",") || filepath.IsAbs(path) {
		t.Fatalf("the cache cannot be found again under the key %q and the path %q", key, path)
	}
	entries, _ := filepath.Glob(filepath.Join(j.cache, "*", values.evaluate(step.With["restore-keys"])+"*"))
	from, to := filepath.Join(j.workspace, path), filepath.Join(j.cache, fmt.Sprintf("%03d", len(entries)), key)
	switch isRestore := strings.Contains(step.Uses, "restore"); {
	case isRestore && len(entries) == 0:
		return
	case isRestore:
		from, to = entries[len(entries)-1], from
	case slices.ContainsFunc(entries, func(entry string) bool { return filepath.Base(entry) == key }):
		t.Fatalf("the cache already has the key %s", key)
	}
	if err := os.CopyFS(to, os.DirFS(from)); err != nil {
		t.Fatal(err)
	}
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
	cache, runs := t.TempDir(), 0
	play := func(name, history string, env ...string) actionRun {
		runs++
		job := newActionJob(t, cache, append(env, "GITHUB_WORKFLOW=Build, test", "GITHUB_RUN_ID="+strconv.Itoa(runs))...)
		return job.play(t, map[string]string{"path": fixture(t, name+"/dump.tar.gz"), "history": history})
	}
	play("platform-cni-slow-pull", "false")
	play("platform-cni-slow-pull", "true", "GITHUB_EVENT_NAME=pull_request")
	play("platform-cni-slow-pull", "true", "GITHUB_EVENT_NAME=issue_comment")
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

func TestActionKeepsTheVerdictOfARetry(t *testing.T) {
	need(t, "jq")
	cache := t.TempDir()
	job := newActionJob(t, cache, "GITHUB_ACTIONS=true", "GITHUB_SHA=abc", "GITHUB_JOB=e2e", "GITHUB_RUN_ATTEMPT=1", "GITHUB_RUN_ID=1", "GITHUB_SERVER_URL=https://g.test", "GITHUB_REPOSITORY=o/r")
	test := func(status string) map[string]string {
		return map[string]string{"run": "echo 'Error: the queue is full'; exit " + status, "artifact": "arm64", "path": "bundle-" + status}
	}
	first, retry := job.play(t, test("1")), job.play(t, test("0"))
	if got := slices.Concat(first.artifacts, retry.artifacts); !slices.Equal(got, []string{"arm64", "arm64-2"}) {
		t.Errorf("the artifacts are %q", got)
	}
	if _, err := os.Stat(filepath.Join(job.workspace, ".inquest-history")); err == nil {
		t.Error("the history was left in the workspace")
	}
	next := newActionJob(t, cache, append(job.env, "GITHUB_RUN_ID=2", "GITHUB_SHA=def")...)
	if got := next.play(t, test("1")); !strings.Contains(got.outputs, "\nflaky=true\n") {
		t.Errorf("after a retry that passed: %+v", got)
	}
}

func TestActionFailsOnACode(t *testing.T) {
	pass := fixture(t, "platform-pass/dump.tar.gz")
	for _, c := range []struct {
		codes, baseline, says string
		status                int
	}{
		{"restarted, oom-killed", "", "--fail-on restarted: Pod kube-system/bootstrap-agent", 1},
		{"restarted", pass, "", 0},
		{"evicted", "", "", 0},
		{"restart", "", `no root or note has the code "restart"`, 1},
	} {
		if got := playAction(t, map[string]string{"path": pass, "fail-on": c.codes, "baseline": c.baseline}); got.status != c.status || !strings.Contains(got.log, c.says) {
			t.Errorf("%+v: %+v", c, got)
		}
	}
}

func TestTheDocumentedPipelinesKeepAHistory(t *testing.T) {
	page := readFile(t, "../../docs/ci.md")
	if workflow := codeUnder(t, page, "GitHub Actions"); !strings.Contains(workflow, "push:") {
		t.Errorf("only a push stores its verdict:\n%s", workflow)
	}
	if pipeline := codeUnder(t, page, "GitLab CI"); !strings.Contains(pipeline, "policy: $HISTORY_POLICY") {
		t.Errorf("a merge request would replace the history:\n%s", pipeline)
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
