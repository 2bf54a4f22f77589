//go:build e2e

package main

import (
	"os"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/inquest/inquest/internal/images/registrytest"
)

// TestPinsInGitRepositories gives each script git, and a registry with an amd64 image and an index for two platforms.
func TestPinsInGitRepositories(t *testing.T) {
	server := registrytest.Start(t)
	single, index := server.PushImage("org/plunger:latest", "linux/amd64"), server.PushIndex("org/plunger:v1.1.0", "linux/amd64", "linux/arm64")
	operator := server.PushIndex("org/operator:v1.1.0", "linux/amd64", "linux/arm64")
	testscript.Run(t, testscript.Params{
		Dir: "testdata/pins",
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars,
				"REGISTRY="+server.Host, "PLUNGER_AMD64="+single.Digest, "PLUNGER_INDEX="+index.Digest, "OPERATOR_INDEX="+operator.Digest,
				"GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.test",
				"GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.test")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": expectStatus, "render": copyWithEnvironment},
	})
}

// copyWithEnvironment is "render FROM TO": it fills in the script's variables.
func copyWithEnvironment(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.WriteFile(ts.MkAbs(args[1]), []byte(os.Expand(ts.ReadFile(args[0]), ts.Getenv)), 0o600))
}
