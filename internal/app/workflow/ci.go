package workflow

import (
	"cmp"
	"context"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/inquest/inquest/bundle"
)

// This file identifies the CI run (commit, branch, job and attempt) from environment variables and git.

// ciSystem names the environment variables in which one CI system describes its job. No other variable is read.
type ciSystem struct {
	// mark is a variable that is set in every job of this system.
	mark string
	// Each of these lists several variables, and the first that is set is used.
	commit, branch, job []string
	// attempt counts from 1, and retries from 0.
	attempt, retries string
	link             string
	// correct fixes a run whose variables do not name the code that it tests. It may be nil.
	correct func(*bundle.Run)
}

var ciSystems = []ciSystem{
	{
		mark: "GITHUB_ACTIONS", commit: []string{"GITHUB_SHA"}, branch: []string{"GITHUB_HEAD_REF", "GITHUB_REF_NAME"}, job: []string{"GITHUB_JOB"},
		attempt: "GITHUB_RUN_ATTEMPT", link: "${GITHUB_SERVER_URL}/${GITHUB_REPOSITORY}/actions/runs/${GITHUB_RUN_ID}", correct: correctGitHub,
	},
	{mark: "GITLAB_CI", commit: []string{"CI_COMMIT_SHA"}, branch: []string{"CI_COMMIT_REF_NAME"}, job: []string{"CI_JOB_NAME"}, link: "${CI_JOB_URL}"},
	{
		mark: "BUILDKITE", commit: []string{"BUILDKITE_COMMIT"}, branch: []string{"BUILDKITE_BRANCH"}, job: []string{"BUILDKITE_LABEL"},
		retries: "BUILDKITE_RETRY_COUNT", link: "${BUILDKITE_BUILD_URL}",
	},
	{mark: "CIRCLECI", commit: []string{"CIRCLE_SHA1"}, branch: []string{"CIRCLE_BRANCH", "CIRCLE_TAG"}, job: []string{"CIRCLE_JOB"}, link: "${CIRCLE_BUILD_URL}"},
	{
		mark: "TF_BUILD", commit: []string{"BUILD_SOURCEVERSION"}, branch: []string{"SYSTEM_PULLREQUEST_SOURCEBRANCH", "BUILD_SOURCEBRANCH"},
		job: []string{"SYSTEM_JOBDISPLAYNAME"}, attempt: "SYSTEM_JOBATTEMPT",
		link: "${SYSTEM_COLLECTIONURI}${SYSTEM_TEAMPROJECTID}/_build/results?buildId=${BUILD_BUILDID}",
	},
	{
		mark: "PROW_JOB_ID", commit: []string{"PULL_PULL_SHA", "PULL_BASE_SHA"}, branch: []string{"PULL_HEAD_REF", "PULL_BASE_REF"},
		job: []string{"JOB_NAME"}, correct: correctProw,
	},
	{
		mark: "JENKINS_URL", commit: []string{"GIT_COMMIT"}, branch: []string{"CHANGE_BRANCH", "BRANCH_NAME", "GIT_BRANCH"}, job: []string{"JOB_NAME"},
		link: "${BUILD_URL}",
	},
}

// correctGitHub takes the commit from the git checkout, unless the event is one for which GITHUB_SHA is the tested
// commit. For example, after a comment such as "/test", GITHUB_SHA is the head of the default branch, whatever the job
// checks out.
func correctGitHub(run *bundle.Run) {
	// A pull request from a fork's main branch must not count as a run of this repository's main branch.
	if head := os.Getenv("GITHUB_HEAD_REF"); head != "" && head == os.Getenv("GITHUB_BASE_REF") {
		run.Branch = "fork/" + head
	}
	event := os.Getenv("GITHUB_EVENT_NAME")
	if slices.Contains([]string{"", "push", "pull_request", "merge_group"}, event) {
		return
	}
	checkedOut := askGit("rev-parse", "--verify", "HEAD")
	isOfItsOwnBranch := event == "schedule" || event == "workflow_dispatch"
	if checkedOut == run.Commit || checkedOut == "" && isOfItsOwnBranch {
		return
	}
	run.Commit = checkedOut
	if os.Getenv("GITHUB_HEAD_REF") == "" {
		run.Branch = cmp.Or(askGit("symbolic-ref", "--short", "HEAD"), strings.TrimSuffix(event+"/"+checkedOut, "/"))
	}
}

// correctProw keeps the runs of pull requests apart from those of their base. A batch job tests several at once, and has
// them only in PULL_REFS, as in "main:1a2b,7:3c4d,9:5e6f".
func correctProw(run *bundle.Run) {
	var numbers, commits []string
	for _, pull := range strings.Split(os.Getenv("PULL_REFS"), ",")[1:] {
		number, rest, _ := strings.Cut(pull, ":")
		commit, _, _ := strings.Cut(rest, ":")
		numbers, commits = append(numbers, number), append(commits, commit)
	}
	if len(commits) == 0 {
		return
	}
	run.Commit = strings.Join(commits, "+")
	if run.Branch == os.Getenv("PULL_BASE_REF") {
		run.Branch = "pull/" + strings.Join(numbers, "+")
	}
}

// thisRun returns what CI's variables, or else git, say of this process's run. It is nil if they say nothing.
func thisRun(scrub func(string) string) *bundle.Run {
	var run bundle.Run
	if i := slices.IndexFunc(ciSystems, func(system ciSystem) bool { return os.Getenv(system.mark) != "" }); i >= 0 {
		run = ciSystems[i].read()
	}
	// Buildkite gives the commit as "HEAD" in a build that was started by hand.
	if run.Commit == "" || run.Commit == "HEAD" {
		run.Commit = askGit("rev-parse", "--verify", "HEAD")
		run.Branch = cmp.Or(run.Branch, askGit("symbolic-ref", "--short", "HEAD"))
	}
	// The user can set these two variables to tell apart runs that CI does not: the jobs of a matrix, and retries
	// within one job.
	run.Job = cmp.Or(os.Getenv("INQUEST_JOB"), run.Job)
	if attempt, err := strconv.Atoi(os.Getenv("INQUEST_ATTEMPT")); err == nil {
		run.Attempt = attempt
	}
	if run == (bundle.Run{}) {
		return nil
	}
	run.Branch, run.Job, run.URL = scrub(run.Branch), scrub(run.Job), scrub(run.URL)
	return &run
}

func (c ciSystem) read() bundle.Run {
	run := bundle.Run{Commit: firstSet(c.commit), Branch: firstSet(c.branch), Job: firstSet(c.job), URL: c.readLink()}
	run.Branch = strings.TrimPrefix(strings.TrimPrefix(run.Branch, "refs/heads/"), "origin/")
	run.Attempt, _ = strconv.Atoi(os.Getenv(c.attempt)) // 0 if it is not known
	if retries, err := strconv.Atoi(os.Getenv(c.retries)); err == nil {
		run.Attempt = retries + 1
	}
	if c.correct != nil {
		c.correct(&run)
	}
	return run
}

// readLink returns the link to the job, or "" if any part of it is missing.
func (c ciSystem) readLink() string {
	isWhole := true
	link, err := url.Parse(os.Expand(c.link, func(name string) string {
		isWhole = isWhole && os.Getenv(name) != ""
		return os.Getenv(name)
	}))
	if err != nil || !isWhole {
		return ""
	}
	link.User = nil
	return link.String()
}

func firstSet(variables []string) (value string) {
	for _, name := range variables {
		value = cmp.Or(value, os.Getenv(name))
	}
	return value
}

// askGit returns git's output, or "" if git is not installed or this is not a repository.
func askGit(args ...string) string {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	git := exec.CommandContext(ctx, "git", args...)
	git.WaitDelay = time.Second
	answer, err := git.Output()
	if err != nil {
		return ""
	}
	return strings.TrimSpace(string(answer))
}
