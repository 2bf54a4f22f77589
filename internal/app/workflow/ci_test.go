package workflow

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/inquest/inquest/bundle"
)

func TestThisRun(t *testing.T) {
	for variables, want := range map[string]bundle.Run{
		"GITHUB_ACTIONS=true GITHUB_SHA=abc GITHUB_REF_NAME=7/merge GITHUB_HEAD_REF=fix GITHUB_JOB=e2e GITHUB_RUN_ATTEMPT=2 GITHUB_SERVER_URL=https://g.test GITHUB_REPOSITORY=o/r GITHUB_RUN_ID=9": {
			Commit: "abc", Branch: "fix", Job: "e2e", Attempt: 2, URL: "https://g.test/o/r/actions/runs/9",
		},
		"GITHUB_ACTIONS=true GITHUB_SHA=abc GITHUB_HEAD_REF=main GITHUB_BASE_REF=main":                  {Commit: "abc", Branch: "fork/main"},
		"GITHUB_ACTIONS=true GITHUB_SHA=abc GITHUB_JOB=e2e INQUEST_JOB=arm64 INQUEST_ATTEMPT=3":         {Commit: "abc", Job: "arm64", Attempt: 3},
		"PROW_JOB_ID=1 PULL_BASE_REF=main PULL_BASE_SHA=abc PULL_REFS=main:abc":                         {Commit: "abc", Branch: "main"},
		"PROW_JOB_ID=1 PULL_BASE_REF=main PULL_BASE_SHA=abc PULL_REFS=main:abc,7:def,9:fed:refs/x":      {Commit: "def+fed", Branch: "pull/7+9"},
		"PROW_JOB_ID=1 PULL_BASE_REF=main PULL_HEAD_REF=fix PULL_PULL_SHA=def PULL_REFS=main:abc,7:def": {Commit: "def", Branch: "fix"},
		"BUILDKITE=true BUILDKITE_COMMIT=abc BUILDKITE_RETRY_COUNT=0":                                   {Commit: "abc", Attempt: 1},
		"TF_BUILD=True BUILD_SOURCEVERSION=abc BUILD_SOURCEBRANCH=refs/heads/a/b":                       {Commit: "abc", Branch: "a/b"},
		"JENKINS_URL=x GIT_COMMIT=abc GIT_BRANCH=origin/main BUILD_URL=https://u:p@j.test/":             {Commit: "abc", Branch: "main", URL: "https://j.test/"},
	} {
		t.Run("", func(t *testing.T) {
			for _, system := range ciSystems {
				for _, name := range slices.Concat([]string{system.mark, system.attempt, "GITHUB_EVENT_NAME", "GITHUB_RUN_ID"}, system.branch, system.job) {
					if name != "" {
						t.Setenv(name, "")
					}
				}
			}
			for variable := range strings.FieldsSeq(variables) {
				name, value, _ := strings.Cut(variable, "=")
				t.Setenv(name, value)
			}
			if got := thisRun(strings.Clone); got == nil || *got != want {
				t.Errorf("%s: got %+v", variables, got)
			}
		})
	}
}

func TestACommentRunsTheCommitThatIsCheckedOut(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, args := range []string{"init", "-c user.name=a -c user.email=a@example.test commit --allow-empty -m one", "checkout --detach"} {
		if out, err := exec.Command("git", strings.Fields(args)...).CombinedOutput(); err != nil {
			t.Skipf("git %s: %v: %s", args, err, out)
		}
	}
	for name, value := range map[string]string{"GITHUB_ACTIONS": "true", "GITHUB_EVENT_NAME": "issue_comment", "GITHUB_SHA": "abc", "GITHUB_REF_NAME": "main", "GITHUB_HEAD_REF": ""} {
		t.Setenv(name, value)
	}
	if got := thisRun(strings.Clone); got.Commit != askGit("rev-parse", "HEAD") || got.Branch == "main" {
		t.Errorf("got %+v", got)
	}
}
