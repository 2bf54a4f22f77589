package kube

import (
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/yaml"
)

func expectUnmet(t *testing.T, check Check, object, want string) {
	t.Helper()
	if got := check.Unmet(objectFromYAML(t, object)); !strings.Contains(got, want) || want == "" && got != "" {
		t.Errorf("%s: got %q, want %q", object, got, want)
	}
}

func TestACustomResourceMustSayThatItIsReady(t *testing.T) {
	readiness := Readiness{IsBuiltIn: func(string) bool { return false }, Rules: []HealthRule{{Kind: "Ruled", Ready: "{.status.mode}=on"}}}
	for status, want := range map[string]string{
		`conditions: [{type: Ready, status: "True"}, {type: BackupReady, status: "False"}]`:        "",
		`conditions: [{type: Available, status: "True"}, {type: Progressing, status: "True"}]`:     "",
		`conditions: [{type: Deployed, status: "True"}, {type: UpdateAvailable, status: "False"}]`: "",
		`parents: [{conditions: [{type: Accepted, status: "True"}]}]`:                              "",
		`phase: Running`:                "",
		`clusterState: ready`:           "",
		`readyToUse: true`:              "",
		`replicas: 2, readyReplicas: 2`: "",

		``:                              "no controller has reported",
		`observedGeneration: 1`:         "does not say that it is ready",
		`phase: New`:                    "its phase is New",
		`replicas: 2, readyReplicas: 1`: "does not say",
		`state: New, diskStatus: ok`:    "does not say",
		`conditions: [{type: ConfigReady, status: "True"}]`:                                       "does not say",
		`conditions: [{type: Initialized, status: "True"}, {type: Provisioned, status: "False"}]`: "Provisioned is False",
		`conditions: [{type: Accepted, status: "True"}, {type: Progressing, status: "True"}]`:     "Progressing is True",
		`phase: Running, conditions: [{type: DatabaseReady, status: Unknown}]`:                    "DatabaseReady is Unknown",
	} {
		expectUnmet(t, readiness, "{apiVersion: example.test/v1, kind: Queue, metadata: {generation: 1}, status: {"+status+"}}", want)
	}
	expectUnmet(t, readiness, "{apiVersion: example.test/v1, kind: Ruled, status: {phase: New}}", "")
}

func TestChecksQuoteNoValue(t *testing.T) {
	check, err := ParseCheck("jsonpath={.data.password}=d2FudGVk==")
	if err != nil {
		t.Fatal(err)
	}
	expectUnmet(t, check, "data: {password: d2FudGVk==}", "")
	if got := check.Unmet(objectFromYAML(t, "data: {password: cGxhbnRlZA==}")); got != ".data.password has another value" {
		t.Errorf("got %q", got)
	}
}

func TestMalformedChecksAreRefused(t *testing.T) {
	for _, text := range []string{"", "Ready", "condition=", "condition=Ready=", "jsonpath=", "jsonpath={.a}=", "jsonpath={.a", "jsonpath={.a[}"} {
		if _, err := ParseCheck(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}

func TestAnObjectThatIsBeingDeletedIsNotReady(t *testing.T) {
	readiness := Readiness{IsBuiltIn: func(string) bool { return true }}
	expectUnmet(t, readiness, `{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}`, "")
	expectUnmet(t, readiness, `{apiVersion: v1, kind: ConfigMap, metadata: {name: a, deletionTimestamp: "2026-03-01T10:00:00Z"}}`, "being deleted")
}

func objectFromYAML(t *testing.T, text string) (object map[string]any) {
	t.Helper()
	if err := yaml.Unmarshal([]byte(text), &object); err != nil {
		t.Fatal(err)
	}
	return object
}
