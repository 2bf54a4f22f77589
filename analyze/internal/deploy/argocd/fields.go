package argocd

import (
	"encoding/json"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/internal/kube/tools"
)

// This file has the fields of an Application that are read. Argo CD's own module is too large to import.

// Values of the sync status, the health and the phases.
const (
	synced    = "Synced"
	outOfSync = "OutOfSync"
	unknown   = "Unknown"

	healthy  = "Healthy"
	degraded = "Degraded"
	paused   = "Suspended"

	running    = "Running"
	succeeded  = "Succeeded"
	syncFailed = "SyncFailed"
)

type application struct {
	Spec spec
	// Operation is set while a sync is requested or running.
	Operation *struct{}
	Status    status
}

type spec struct {
	target
	Project    string
	SyncPolicy struct {
		Automated *struct {
			Enabled                     *bool
			Prune, SelfHeal, AllowEmpty bool
		}
	}
}

// target is what is to be deployed, and where.
type target struct {
	Source      source
	Sources     []source
	Destination struct{ Server, Name, Namespace string }
}

type source struct{ RepoURL, Path, Chart, TargetRevision string }

func (t target) sources() []source {
	if len(t.Sources) > 0 || t.Source == (source{}) {
		return t.Sources
	}
	return []source{t.Source}
}

type status struct {
	Sync struct {
		revision
		Status     string
		ComparedTo target
		// SpecChanged is set by inquest, not Argo CD, if the status describes an earlier spec. It is the StaleMark of
		// tools.Application.
		SpecChanged bool `json:"inquestSpecChanged"`
	}
	Health              health
	Conditions          []metav1.Condition
	OperationState      operation
	Resources           []entry
	ReconciledAt        metav1.Time
	ControllerNamespace string
}

// revision is a commit or a chart's version, or one for each source.
type revision struct {
	Revision  string
	Revisions []string
}

// differsFrom reports whether two revisions differ. It is false if either is unknown.
func (r revision) differsFrom(other revision) bool {
	isKnown := func(r revision) bool { return r.Revision != "" || len(r.Revisions) > 0 }
	isSame := r.Revision == other.Revision && slices.Equal(r.Revisions, other.Revisions)
	return isKnown(r) && isKnown(other) && !isSame
}

type health struct {
	Status, Message    string
	LastTransitionTime metav1.Time
}

type operation struct {
	Phase, Message        string
	StartedAt, FinishedAt metav1.Time
	RetryCount            int
	SyncResult            struct {
		revision
		Resources []result
	}
}

type resource struct{ Group, Kind, Namespace, Name string }

// entry is an item of status.resources: an object that the Application declares or tracks. Since Argo CD 3.0, it has
// no health by default.
type entry struct {
	resource
	Status          string
	Health          health
	RequiresPruning bool
	SyncWave        int
}

// result is the outcome of a sync for one object. Status covers only the apply. HookPhase, despite its name, is set
// for objects that are not hooks too.
type result struct {
	resource
	tools.SyncResult
	Message, HookType string
}

// decode converts an object's fields to T. A field of an unexpected type is skipped, and the others are still decoded.
func decode[T any](o *cluster.Object) (typed T) {
	if resource := o.Resource(); resource != nil {
		document, _ := json.Marshal(resource.Fields)
		_ = json.Unmarshal(document, &typed)
	}
	return typed
}
