package message

import (
	"slices"
	"testing"
)

// The versions in which the wordings were read, in the source or in the released program.
const (
	helm3 = "Helm 3.19.0"
	helm4 = "Helm 4.2.0"
)

type sample struct{ version, text string }

func TestHowAWaitEnded(t *testing.T) {
	web, job := Object{"Deployment", "ns", "web"}, Object{"Job", "ns", "seed"}
	for _, test := range []struct {
		sample
		timedOut bool
		awaited  []Object
	}{
		{sample{helm3, `job is failed: ns/seed`}, false, []Object{job}},
		{sample{helm3, `Error: INSTALLATION FAILED: release web failed, and has been uninstalled due to atomic being set: context deadline exceeded`}, true, nil},
		{sample{helm4, `resource Job/ns/seed not ready. status: Failed, message: Job Failed. failed: 1/1`}, false, []Object{job}},
		{sample{helm4, "resource Deployment/ns/web not ready. status: InProgress, message: Available: 0/1\ncontext deadline exceeded"}, true, []Object{web}},
		{sample{"Helm 4.2.4", "resource Gadget//one not ready. status: InProgress, message: x\ncontext deadline exceeded"}, true, []Object{{Kind: "Gadget", Name: "one"}}},
		{sample{helm4, "resource Deployment/ns/web still exists. status: Terminating, message: x\ncontext deadline exceeded"}, true, []Object{web}},
	} {
		if timedOut, awaited := IsTimeout(Error(test.text)), WaitingFor(test.text); timedOut != test.timedOut || !slices.Equal(awaited, test.awaited) {
			t.Errorf("%s: %q: timed out %t, waiting for %v", test.version, test.text, timedOut, awaited)
		}
	}
}

// All are of Kubernetes 1.34.3.
func TestWhyAPodEnded(t *testing.T) {
	for reason, want := range map[string]PodEnd{
		"OutOfmemory": RejectedForFit, "OutOfexample.test/fpga": RejectedForFit, "UnexpectedAdmissionError": RejectedForFit,
		"SysctlForbidden": RejectedByPolicy, "DeadlineExceeded": PastDeadline, "Preempting": Preempted,
		"EvictionByEvictionAPI": Drained, "Evicted": NotEnded, "": NotEnded,
	} {
		if got := ClassifyEnd(reason, ""); got != want {
			t.Errorf("%q is %d, want %d", reason, got, want)
		}
	}
}
