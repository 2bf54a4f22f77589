package tools

import (
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// This file decides whether a sync of Argo CD is in trouble, for the collector, the journal and the analysis alike.

// Sync is the state of an Application's latest sync operation.
type Sync struct {
	Phase string
	// AttemptEnded is set if the latest attempt is over, which the phase does not show when a retry follows.
	AttemptEnded bool
}

// WaitsToRetry reports whether an attempt has failed and another will follow. The phase says Running all the while.
func (s Sync) WaitsToRetry() bool { return s.Phase == "Running" && s.AttemptEnded }

// HasFailed reports whether the latest attempt failed, whether or not another will follow.
func (s Sync) HasFailed() bool { return IsFailedPhase(s.Phase) || s.WaitsToRetry() }

// IsRunning reports whether an attempt is in flight.
func (s Sync) IsRunning() bool {
	return (s.Phase == "Running" || s.Phase == "Terminating") && !s.WaitsToRetry()
}

// SyncResult is how one object fared in a sync.
type SyncResult struct {
	// Status is that of the apply alone. HookPhase is set for any object, hook or not.
	Status, HookPhase string
}

// WasRefused reports whether the object could not be applied.
func (r SyncResult) WasRefused() bool { return r.Status == "SyncFailed" }

// HasFailed reports whether the object could not be applied, or failed afterwards.
func (r SyncResult) HasFailed() bool { return r.WasRefused() || IsFailedPhase(r.HookPhase) }

// IsFailedPhase reports whether the phase of a sync, a hook or a hydration says that it failed for good.
func IsFailedPhase(phase string) bool { return phase == "Failed" || phase == "Error" }

// argoRelease has the fields of an Application or an ApplicationSet that this file reads.
type argoRelease struct {
	Status struct {
		Conditions     []metav1.Condition
		Sync, Health   struct{ Status string }
		Resources      []argoResource
		OperationState argoOperation
	}
}

type argoOperation struct {
	Phase, StartedAt, FinishedAt string
	RetryCount                   int
	SyncResult                   struct{ Resources []argoResource }
}

type argoResource struct {
	Kind string
	SyncResult
}

func (op argoOperation) sync() Sync { return Sync{Phase: op.Phase, AttemptEnded: op.FinishedAt != ""} }

// failedAttempt identifies the latest attempt if it failed, and otherwise returns "".
// A running attempt counts as failed once one of its objects has failed.
func (op argoOperation) failedAttempt() string {
	if !op.sync().HasFailed() && !slices.ContainsFunc(op.SyncResult.Resources, argoResource.HasFailed) {
		return ""
	}
	return fmt.Sprintln(op.StartedAt, op.FinishedAt, op.RetryCount)
}

func assessArgo(object []byte) Health {
	status := decode[argoRelease](object).Status
	sync := status.OperationState.sync()
	isSyncOver := sync.Phase == "" || sync.Phase == "Succeeded"
	isUnhealthy := slices.Contains([]string{"Degraded", "Progressing", "Missing"}, status.Health.Status)
	health := Health{
		Ready:         status.Sync.Status == "Synced" && status.Health.Status == "Healthy" && isSyncOver,
		FailedAttempt: status.OperationState.failedAttempt(),
	}
	for _, c := range status.Conditions {
		// An Application's conditions have no status: an error holds for as long as it is listed.
		if strings.HasSuffix(c.Type, "Error") {
			health.Errors = append(health.Errors, c.Type+": "+c.Message)
		}
		health.UninstallFailed = health.UninstallFailed || c.Type == "DeletionError"
	}
	isSyncUnfinished := sync.HasFailed() || sync.Phase == "Running"
	health.Troubled = isUnhealthy || isSyncUnfinished || len(health.Errors) > 0
	return health
}

func argoContents(object []byte) (kinds []string) {
	status := decode[argoRelease](object).Status
	for _, resource := range slices.Concat(status.Resources, status.OperationState.SyncResult.Resources) {
		kinds = append(kinds, resource.Kind)
	}
	return kinds
}
