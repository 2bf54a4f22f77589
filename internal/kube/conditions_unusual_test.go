package kube

import (
	"slices"
	"strings"
	"testing"
)

func TestUnusualConditionsRaiseADoubt(t *testing.T) {
	const notReady, failed = `[{type: Ready, status: "False"}]`, `[{type: Ready, status: "False", reason: ApplyFailed}]`
	for status, want := range map[string]string{
		"parts: {db: {conditions: " + notReady + "}}":                                "unclear: parts.db.Ready is False",
		"parts: [{db: {status: {conditions: " + failed + "}}}]":                      "unclear: parts.db.status.Ready is False: ApplyFailed",
		"conditions: [" + isReady + "], parts: {db: {conditions: " + failed + "}}":   "unclear: parts.db.Ready is False",
		"conditions: [" + isReady + "], parts: {db: {conditions: " + notReady + "}}": "",
		"history: {db: {conditions: " + failed + "}}":                                "",
		"parts: {db: {conditions: [" + isReady + "]}}":                               "",
		`parts: {db: {conditions: [{type: DiskPressure, status: "False"}]}}`:         "",
		`conditions: [{type: Deploy, state: Failed, message: no disk}]`:              "unclear: Deploy is Failed: no disk",
		`conditions: [{type: Ready, state: Failed}]`:                                 "unclear: Ready is Failed",
		`conditions: [{type: Ready, state: "False"}]`:                                "unclear: Ready is False",
		`conditions: [{type: Ready, state: "True"}]`:                                 "",
		`conditions: [{type: Deploy, state: Succeeded}]`:                             "",
	} {
		expectSign(t, status, want)
	}
}

func TestABundleKeepsAnUnusualConditionThatShowsTrouble(t *testing.T) {
	paths := TroubleFields(withStatus(t, `parts: {db: {conditions: [{type: Deploy, state: Failed}]}}`).Fields)
	if !slices.ContainsFunc(paths, func(path []string) bool { return strings.Join(path, ".") == "status.parts.db.conditions.state" }) {
		t.Errorf("the state is not among %v", paths)
	}
}
