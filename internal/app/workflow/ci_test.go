package workflow

import (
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
		"BUILDKITE=true BUILDKITE_COMMIT=abc BUILDKITE_RETRY_COUNT=0":                       {Commit: "abc", Attempt: 1},
		"TF_BUILD=True BUILD_SOURCEVERSION=abc BUILD_SOURCEBRANCH=refs/heads/a/b":           {Commit: "abc", Branch: "a/b"},
		"JENKINS_URL=x GIT_COMMIT=abc GIT_BRANCH=origin/main BUILD_URL=https://u:p@j.test/": {Commit: "abc", Branch: "main", URL: "https://j.test/"},
	} {
		t.Run("", func(t *testing.T) {
			for _, system := range ciSystems {
				for _, name := range slices.Concat([]string{system.mark}, system.branch, system.job) {
					t.Setenv(name, "")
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
