package message

import "testing"

// Each line has one sign only, so a sign that the quick check does not know fails here.
func TestEachSignOfAFailureIsReported(t *testing.T) {
	for _, line := range []string{
		"error: x", "fatal: x", "panic: x", "exception: x", "Traceback(x)", "FAIL", "ABORTED", "KeyError: x", "exited with code 2",
		"non-zero", "level=fatal", `status: "False"`, "phase: Degraded", "E0102 10:00:00 x", "F0102 10:00:00 x", "not ok 1 x",
		"✗ x", "✘ x", "✖ x", "❌ x", "2 failing", "it was refused", "unable to connect", "+ exit 1", "Finished: UNSTABLE",
		"Finished: NOT_BUILT", "Too long with no output", "the script ended with code 1", "job had status 1",
		"The connection to the server x",
	} {
		if !ReportsFailure(line) {
			t.Errorf("%q is not taken for a report of a failure", line)
		}
	}
}

func TestEachWordForAFailureIsMentioned(t *testing.T) {
	for _, word := range []string{
		"err", "fails", "fatal", "panicked", "exception", "crashed", "refuses", "denied", "forbidden", "unauthorised", "unable",
		"cannot", "not found", "no such", "timed out", "deadline", "killed", "aborts", "fault", "back-off",
	} {
		if line := "it " + word + " here"; !MentionsFailure(line) {
			t.Errorf("%q is not taken for a mention of a failure", line)
		}
	}
}

func TestKubectlsPrefixIsRemoved(t *testing.T) {
	const refusal = `admission webhook "guard.example.test" denied the request: error: no owner`
	for _, prefix := range []string{"", "error: ", "Error from server: ", `- Error from server (BadRequest): error when creating "STDIN": `} {
		if got := WithoutKubectlPrefix(prefix + refusal); got != refusal {
			t.Errorf("after %q: got %q", prefix, got)
		}
	}
}
