//go:build e2e

package deployers_test

import (
	"encoding/json"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/deploy"
	"github.com/inquest/inquest/analyze/internal/deploy/deployers"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/tools"
)

// This file is a whole deployer, Ferry, which exists only here. Its releases are called Voyages.

func init() {
	kinds.Register(ferry)
	voyageTool.Kind = kinds.Named(voyage.Name)
	deployers.All = append(deployers.All, voyages{})
}

// The description, which for a real deployer is a file in internal/kube/tools.

const voyageLabel = "ferry.example.com/voyage"

var ferry = &tools.Tool{
	Name: "Ferry", Kinds: []*tools.Kind{voyage}, OwnerLabels: []string{voyageLabel},
	Secrets: tools.Secrets{YAMLKeys: []string{"cargo"}},
}

var voyage = &tools.Kind{
	Group: "ferry.example.com", Name: "Voyage", Plural: "voyages", Versions: []string{"v1"},
	Kept: tools.Paths("status.crossing", "id outcome complaint"), AttemptFields: []string{"crossing"},
	Assess: func(object []byte) tools.Health {
		switch c := crossingOf(object); c.Outcome {
		case "Aground":
			return tools.Health{Troubled: true, FailedAttempt: c.ID}
		case "Arrived":
			return tools.Health{Ready: true}
		}
		return tools.Health{}
	},
}

// crossing is a Voyage's latest attempt. A retry overwrites it.
type crossing struct{ ID, Outcome, Complaint string }

func crossingOf(object []byte) crossing {
	var typed struct{ Status struct{ Crossing crossing } }
	_ = json.Unmarshal(object, &typed)
	return typed.Status.Crossing
}

// The reader, which for a real deployer is a folder in analyze/internal/deploy.

type voyages struct{}

var voyageTool = &deploy.Tool{Name: "Ferry", Waiter: "Ferry", Advice: deploy.Advice{Noun: "Voyage"}}

func (voyages) Tool() *deploy.Tool { return voyageTool }

func (voyages) Needs(*cluster.Index, *deploy.Set) []deploy.Need { return nil }

func (voyages) Owner(o *cluster.Object) cluster.Key {
	return cluster.KeyOf(voyageTool.Kind, o.Namespace, o.Label(voyageLabel))
}

func (voyages) Units(ix *cluster.Index, _ *deploy.Set) (units []*deploy.Unit) {
	for _, o := range ix.OfKind(voyageTool.Kind) {
		u := &deploy.Unit{Key: o.Key, Tool: voyageTool, Origin: o.Origin, State: deploy.Working, WaitsForObjects: true}
		for _, earlier := range ix.Evidence().EarlierStates {
			if earlier.UID == o.Meta.UID {
				addFailure(u, earlier)
			}
		}
		switch health := voyage.Assess(statusOf(o.Resource())); {
		case health.Ready:
			u.State = deploy.Ready
		case health.Troubled:
			addFailure(u, o.Resource())
			u.State, u.First, u.Latest = deploy.Failed, u.Failures[0], u.Failures[len(u.Failures)-1]
			u.Retried = u.First.Err != u.Latest.Err
		}
		units = append(units, u)
	}
	return units
}

func statusOf(state *bundle.Resource) []byte {
	document, _ := json.Marshal(state.Fields)
	return document
}

func addFailure(u *deploy.Unit, state *bundle.Resource) {
	c, at := crossingOf(statusOf(state)), state.Origin.Seen
	u.Failures = append(u.Failures, &deploy.Failure{
		Reason: c.Outcome, Message: c.Complaint, Err: c.Complaint, First: at, Last: at, Count: 1, Record: deploy.InStatus, Origin: state.Origin,
	})
}
