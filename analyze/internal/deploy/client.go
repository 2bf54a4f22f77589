package deploy

import (
	"strings"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/message"
)

// client stands for kubectl, a test, or whatever else printed an error about an object.
var client = &Tool{
	Name: "The client", Waiter: "the test",
	Advice: Advice{
		Noun:            "manifest",
		CreateNamespace: "create the namespace first",
		NextSteps: map[string]string{
			"webhook-unavailable": "wait until the webhook's pods are ready before you apply, or remove its configuration if its server is gone",
			"crd-missing":         "apply the CRD first, and wait until it is established",
			"manifest-invalid":    "correct that field in the manifest",
		},
	},
}

// StandInForError returns a unit whose failure is a client's error. It is not added to the set.
func (s *Set) StandInForError(key cluster.Key, err bundle.ClientError) *Unit {
	failure := &Failure{
		Reason: "Error", Message: err.Text, Err: message.Error(strings.TrimPrefix(err.Text, "Error: ")),
		Count: 1, Record: InLog, Origin: err.Origin, Waited: err.Waited,
	}
	if err.Deleting {
		failure.Stage = Removing
	}
	u := &Unit{Key: key, Tool: client, Origin: err.Origin, State: Failed}
	u.History = History{Failures: []*Failure{failure}, Latest: failure, First: failure}
	if known := s.Get(key); known != nil {
		u.Objects, u.Pods = known.Objects, known.Pods
	}
	return u
}
