package kube

import (
	"fmt"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/yaml"
)

// withStatus returns a custom resource of the second generation, with a status given in YAML.
func withStatus(t *testing.T, status string) Object {
	t.Helper()
	o := Object{Meta: &metav1.ObjectMeta{Name: "orders", Generation: 2}}
	o.Group, o.Kind = "example.test", "Queue"
	if err := yaml.Unmarshal([]byte("status: {"+status+"}"), &o.Fields); err != nil {
		t.Fatal(err)
	}
	return o
}

// judged sums up an object's sign as "weight: sign", or "" if it has none.
func judged(o Object) string {
	sign, troubled := Trouble(o)
	if !troubled {
		return ""
	}
	return map[Weight]string{Unclear: "unclear", Unready: "unready", Failed: "failed"}[sign.Weight] + ": " + sign.String()
}

func expectSign(t *testing.T, status, want string) {
	t.Helper()
	if got := judged(withStatus(t, status)); !strings.HasPrefix(got, want) || want == "" && got != "" {
		t.Errorf("{%s} gives %q, want %q", status, got, want)
	}
}

const (
	isReady     = `{type: Ready, status: "True"}`
	isAvailable = `{type: Available, status: "True"}`
)

func TestAFalseConditionWithAnErrorCountsWhateverItsName(t *testing.T) {
	for _, name := range []string{"Installed", "valid", "APPLIED", "example.test/disk-attached"} {
		for _, status := range []string{`"False"`, `"false"`, `"FALSE"`, `false`} {
			for _, says := range []string{
				"reason: ApplyFailed", "reason: TLSError", "reason: sync_failed", "reason: ConnectTimeout", "reason: ProgressDeadlineExceeded",
				"message: cannot unpack the package", "message: AccessDenied", `message: "dial tcp: connection refused"`,
				`message: "lookup db: no such host"`, "severity: Error",
			} {
				c := fmt.Sprintf("{type: %s, status: %s, %s}", name, status, says)
				expectSign(t, "conditions: ["+c+"]", "failed: "+name+" is False")
				expectSign(t, "conditions: ["+isReady+", "+c+"]", "unclear: "+name+" is False")
				expectSign(t, "phase: Running, conditions: ["+c+"]", "unclear: "+name+" is False")
			}
		}
	}
}

func TestASideConditionWithNoErrorIsNothing(t *testing.T) {
	for _, c := range []string{
		`{type: Degraded, status: "False", reason: AsExpected}`,
		`{type: Paused, status: "False"}`,
		`{type: Progressing, status: "False", reason: Completed, message: the rollout is done}`,
		`{type: Failed, status: "False", reason: Failed}`,
		`{type: HasErrors, status: "False", reason: NoErrors, message: "no errors were found"}`,
		`{type: Degraded, status: "False", reason: NotFailed, message: "3 ready, 0 pods failed, errors: 0"}`,
		`{type: Scaling, status: "False", message: error-pages has 3 replicas}`,
		`{type: Switching, status: "False", reason: FailoverComplete}`,
		`{type: LiveMigratable, status: "False", reason: DisksNotShared, message: "cannot migrate: the claim is not shared"}`,
		`{type: Installed, status: "True", reason: Done}`,
	} {
		expectSign(t, "conditions: ["+c+"]", "")
		expectSign(t, "conditions: ["+isReady+", "+c+"]", "")
	}
	expectSign(t, `conditions: [`+isAvailable+`, {type: OfferAvailable, status: "False", reason: NoOffer}]`, "")
}

func TestConditions(t *testing.T) {
	for conditions, want := range map[string]string{
		`{type: ready, status: "False", reason: Starting}`: "unready: ready is False",
		`{type: READY, status: "false", reason: Failed}`:   "failed: READY is False",
		`{type: ready, status: "true"}`:                    "",
		`{type: stalled, status: "True"}`:                  "failed: stalled is True",
		`{type: Ready, status: Unknown}`:                   "unclear: Ready is Unknown",
		`{type: DiskReady, status: "False"}`:               "unclear: DiskReady is False",
		`{type: x.ResourceSynced, status: Unknown}`:        "unclear: x.ResourceSynced is Unknown",
		`{type: x.ResourceSynced, status: Unknown}, {type: x.Retry, status: "True", message: AccessDenied}`:        "unclear: x.Retry is True: AccessDenied",
		`{type: Degraded, status: "False", message: failed to list the brokers}`:                                   "unclear: Degraded is False",
		`{type: Applied, status: "False", reason: ApplyFailed, observedGeneration: 1}`:                             "unclear: Applied is False",
		`{type: Established, status: "True"}, {type: NonStructuralSchema, status: "True", message: Invalid value}`: "",
		`{type: Reachable, status: "False", message: cannot connect}`:                                              "failed: Reachable is False",
		`{type: Available, status: "False", reason: Disabled}`:                                                     "unclear: Available is False",
		`{type: Available, status: "False", reason: BillingDisabled}`:                                              "unready: Available is False",
		`{type: Degraded, status: "True"}`:                                                                         "failed: Degraded is True",
		isAvailable + `, {type: Degraded, status: "True"}`:                                                         "unclear: Degraded is True",
		isAvailable + `, {type: ReconcileFailed, status: "True"}`:                                                  "failed: ReconcileFailed is True",
		isReady + `, {type: Stalled, status: "True"}`:                                                              "unclear: Stalled is True",
		isAvailable + `, {type: InvalidSpec, status: "True"}`:                                                      "failed: InvalidSpec is True",
	} {
		expectSign(t, "conditions: ["+conditions+"]", want)
	}
}

func TestStatesAndParts(t *testing.T) {
	const besideReady = "conditions: [" + isReady + "], "
	for status, want := range map[string]string{
		``:                              "",
		`phase: Running`:                "",
		`phase: Pending`:                "unclear: phase is Pending",
		`phase: Failed, message: full`:  "failed: phase is Failed: full",
		`phase: FailoverReady`:          "",
		`phase: FailoverFailed`:         "failed: phase is FailoverFailed",
		`status: "12 synced, 0 failed"`: "",
		`status: "2 synced, 10 failed"`: "failed: status is 2 synced, 10 failed",
		`observedGeneration: 1`:         "unclear: Queue generation is 2",
		`observedGeneration: -1`:        "",

		`ready: false`:                                      "unclear: ready is false",
		`clusterPhase: Failed`:                              "unclear: clusterPhase is Failed",
		`failureMessage: no quota`:                          "unclear: failureMessage is set: no quota",
		`error: {message: no disk}`:                         "unclear: error is set: no disk",
		`errors: [no disk]`:                                 "unclear: errors is set: no disk",
		`error: false, errors: []`:                          "",
		`oauthState: x9fail3k`:                              "",
		`broker: {state: Pending}`:                          "unclear: broker.state is Pending",
		`brokers: [{state: Pending}]`:                       "",
		`phase: Succeeded, steps: {first: {phase: Failed}}`: "",
		`history: [{phase: Failed}]`:                        "",
		besideReady + `broker: {state: Pending}`:            "",
		besideReady + `lastBackup: {phase: Failed}`:         "",
		besideReady + `worker: {tasks: [{state: RUNNING}, {state: FAILED}]}`: "unclear: worker.tasks.state is FAILED",
	} {
		expectSign(t, status, want)
	}
}

func TestTroubleFieldsAreOnlyThoseThatShowTrouble(t *testing.T) {
	o := withStatus(t, `ready: false, syncState: Done, output: {message: private}, disk: {phase: Lost, message: gone, key: private}`)
	if got, want := fmt.Sprint(TroubleFields(o.Fields)), "[[status ready] [status disk phase] [status disk message]]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAHealthRule(t *testing.T) {
	rule := HealthRule{Kind: "Queue", Ready: "{.status.mode}=serving", Failed: "{.status.mode}=refusing"}
	for _, test := range []struct {
		status       string
		notCollected []string
		want, lacked string
	}{
		{status: "mode: serving, phase: Failed"},
		{status: "mode: refusing", want: "failed: mode is refusing"},
		{status: "size: 1", want: "unready: mode is not set"},
		{status: "size: 1", notCollected: []string{rule.Ready}, lacked: "status.mode"},
		{status: "phase: Failed", notCollected: []string{rule.Ready}, want: "failed: phase is Failed", lacked: "status.mode"},
		{status: "mode: draining", notCollected: []string{rule.Ready}, want: "unready: mode is draining"},
	} {
		o := withStatus(t, test.status)
		o.Health, o.NotCollected = rule, test.notCollected
		if got, lacked := judged(o), o.LackedField(); got != test.want || lacked != test.lacked {
			t.Errorf("%+v gives %q and lacks %q", test, got, lacked)
		}
	}
}

func TestIsNamedLikeAReplica(t *testing.T) {
	for name, want := range map[string]bool{
		"web-6d4cf56db6-x2k4p": true, "sweep-29456784-x2k4p": false, "migrate-x2k4p": false, "hook-b8fjz-x2k4p": false, "db-0": false,
	} {
		if IsNamedLikeAReplica(name) != want {
			t.Errorf("%s: want %t", name, want)
		}
	}
}

func TestAFailureIsSeenWhateverItsWording(t *testing.T) {
	for _, status := range []string{
		`conditions: [{type: Deployed, status: "False", message: the chart needs a newer Kubernetes}]`,
		`conditions: [{type: Valid, status: "False", reason: BadSpec, message: port must be a number}]`,
		`conditions: [{type: Linked, status: "False", message: "connect: no route to host"}]`,
		`conditions: [{type: Running, status: "False", reason: OOMKilled}]`,
		`conditions: [{type: Built, status: "False", message: exit status 2}]`,
		`conditions: [{type: built, status: "false", reason: buildfailed}]`,
		`conditions: {ready: {status: "False", message: failed to connect}}`,
		`condition: {type: Ready, status: "False", message: failed to connect}`,
		`isReady: false`, `success: false`, `synced: false`, `valid: false`, `failed: true`, `result: Failed`,
		`lastError: failed to connect`, `syncError: {message: access denied}`, `message: failed to connect`,
	} {
		if judged(withStatus(t, status)) == "" {
			t.Errorf("{%s} shows no trouble", status)
		}
	}
}

func TestWordsOfErrorInAWorkingStatusAreNothing(t *testing.T) {
	for _, status := range []string{
		`conditions: [{type: Configured, status: "False", reason: NotRequired}]`,
		`conditions: [` + isReady + `, {type: Configured, status: "False"}]`,
		`conditions: [{type: Complete, status: "True"}, {type: Failed, status: "False", reason: JobFailed}]`,
		`conditions: [{type: TimedOut, status: "False", reason: WithinTimeout}]`,
		`conditions: [{type: HasErrors, status: "False", reason: noerror}]`,
		`conditions: [` + isReady + `, {type: Active, status: "False", reason: TimedOut, severity: Info}]`,
		`phase: Ready, conditions: [{type: ResourcesAwareManagement, status: "False", message: cannot compute resources}]`,
		`onError: Continue`, `phase: Ready, lastError: failed to connect`, `error: N/A`, `failed: 0`, `failed: false`,
		`result: "printed error twice"`, `message: 0 errors`, `phase: Created, message: failed once`,
	} {
		expectSign(t, status, "")
	}
	expectSign(t, `conditions: [{type: ErrorBudgetSpent, status: "False", message: the error rate is low}]`, "unclear")
}
