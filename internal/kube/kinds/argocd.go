package kinds

import (
	"slices"
	"strings"
)

// SpecChangedField is added to an Application's status.sync if that status was compared to another spec.
// It stands in for the settings that differ, which are not kept.
const SpecChangedField = "inquestSpecChanged"

// What is kept of Argo CD's kinds, beyond what is kept of any custom resource. An Application repeats its
// sources in six places, and each can hold Helm values and plugin variables, so only a source's address is kept.
var (
	applicationFields = slices.Concat(
		paths("spec", "project destination.server destination.name destination.namespace"),
		sourcesUnder("spec"),
		paths("spec.sourceHydrator", "drySource.repoURL drySource.path drySource.targetRevision syncSource.path syncSource.targetBranch"),
		paths("spec.syncPolicy", "automated.{} automated.enabled automated.prune automated.selfHeal automated.allowEmpty retry.limit syncOptions"),
		paths("operation", "{} initiatedBy.automated"),
		paths("status", `reconciledAt controllerNamespace resourceHealthSource sourceType sourceTypes health.* resources.* resources.health.*`),
		paths("status.sourceHydrator.currentOperation", "phase message finishedAt"),
		paths("status.sync", "status revision revisions comparedTo.destination.server comparedTo.destination.name comparedTo.destination.namespace"),
		paths("status.sync", SpecChangedField),
		sourcesUnder("status.sync.comparedTo"),
		paths("status.history", "id revision revisions deployStartedAt deployedAt"),
		paths("status.operationState", "phase message startedAt finishedAt retryCount syncResult.revision syncResult.revisions syncResult.resources.*"),
		paths("status.operationState.operation", "retry.limit initiatedBy.automated sync.revision sync.revisions sync.dryRun sync.resources.*"),
	)
	applicationSetFields = slices.Concat(
		paths("spec.strategy", "type deletionOrder rollingSync.steps.maxUpdate rollingSync.steps.matchExpressions.*"),
		paths("status", "resourcesCount resources.* resources.health.* applicationStatus.*"),
	)
)

func sourcesUnder(parent string) [][]string {
	const address = "repoURL path chart targetRevision ref name"
	return append(paths(parent+".source", address), paths(parent+".sources", address)...)
}

// paths puts a parent before each of the fields. Both are written with dots.
func paths(parent, fields string) (split [][]string) {
	for field := range strings.FieldsSeq(fields) {
		split = append(split, strings.Split(parent+"."+field, "."))
	}
	return split
}
