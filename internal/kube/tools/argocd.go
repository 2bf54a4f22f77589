package tools

import (
	"slices"
)

// The marks that Argo CD puts on objects, or reads from them.
const (
	ArgoTrackingAnnotation = "argocd.argoproj.io/tracking-id"
	ArgoInstanceLabel      = "argocd.argoproj.io/instance"
	ArgoSkipAnnotation     = "argocd.argoproj.io/skip-reconcile"
)

// specChangedField is added to an Application's status.sync if that status was compared to another spec.
const specChangedField = "inquestSpecChanged"

// ArgoCD describes Argo CD.
var ArgoCD = &Tool{
	Name:             "Argo CD",
	Kinds:            []*Kind{Application, ApplicationSet},
	Controllers:      []*Controller{ApplicationController, ApplicationSetController, RepoServer},
	OwnerAnnotations: []string{ArgoTrackingAnnotation},
	HookAnnotation:   "argocd.argoproj.io/hook",
	OtherAnnotations: []string{"argocd.argoproj.io/sync-wave", ArgoSkipAnnotation},
	Finalizers:       map[string]string{"resources-finalizer.argocd.argoproj.io": "by Argo CD's application controller"},
	Operations:       []string{"operationState"},
	Secrets: Secrets{
		Dropped: map[string][]string{"helm": {"values", "valuesObject", "parameters"}},
		// These hold the settings of an Application's sources, and what an ApplicationSet makes them from.
		SettingKeys: []string{"helm", "plugin", "jsonnet", "kustomize", "elements", "values", "info"},
		YAMLKeys:    []string{"values", "patch", "templatePatch", "elementsYaml", "manifests"},
	},
}

// Argo CD's controllers.
var (
	ApplicationController    = &Controller{Name: "application-controller", Tool: "Argo CD", Prefix: "argocd-"}
	ApplicationSetController = &Controller{Name: "applicationset-controller", Tool: "Argo CD", Prefix: "argocd-"}
	RepoServer               = &Controller{Name: "repo-server", Tool: "Argo CD", Prefix: "argocd-"}
)

// Argo CD's kinds.
var (
	Application = &Kind{
		Group: "argoproj.io", Name: "Application", Plural: "applications", Aliases: []string{"app", "apps"},
		Versions: []string{"v1alpha1"}, Controller: ApplicationController,
		Kept: applicationFields, Values: applicationValues,
		IsStale: isStaleApplication, StaleMark: []string{"status", "sync", specChangedField},
		Assess: assessArgo, Contents: argoContents,
		AttemptFields: []string{"conditions", "operationState"}, Heartbeat: "reconciledAt",
	}
	ApplicationSet = &Kind{
		Group: "argoproj.io", Name: "ApplicationSet", Plural: "applicationsets", Aliases: []string{"appset", "appsets"},
		Versions: []string{"v1alpha1"}, Controller: ApplicationSetController,
		Kept: applicationSetFields, Assess: assessArgo, Contents: argoContents,
	}
)

// What is kept of Argo CD's kinds, beyond what is kept of any custom resource. An Application repeats its
// sources in six places, and each can hold Helm values and plugin variables, so only a source's address is kept.
var (
	applicationFields = slices.Concat(
		Paths("spec", "project destination.server destination.name destination.namespace"),
		sourcesUnder("spec"),
		Paths("spec.sourceHydrator", "drySource.repoURL drySource.path drySource.targetRevision syncSource.path syncSource.targetBranch"),
		Paths("spec.syncPolicy", "automated.{} automated.enabled automated.prune automated.selfHeal automated.allowEmpty retry.limit syncOptions"),
		Paths("operation", "{} initiatedBy.automated"),
		Paths("status", `reconciledAt controllerNamespace resourceHealthSource sourceType sourceTypes health.* resources.* resources.health.*`),
		Paths("status.sourceHydrator.currentOperation", "phase message finishedAt"),
		Paths("status.sync", "status revision revisions comparedTo.destination.server comparedTo.destination.name comparedTo.destination.namespace"),
		Paths("status.sync", specChangedField),
		sourcesUnder("status.sync.comparedTo"),
		Paths("status.history", "id revision revisions deployStartedAt deployedAt"),
		Paths("status.operationState", "phase message startedAt finishedAt retryCount syncResult.revision syncResult.revisions syncResult.resources.*"),
		Paths("status.operationState.operation", "retry.limit initiatedBy.automated sync.revision sync.revisions sync.dryRun sync.resources.*"),
	)
	applicationSetFields = slices.Concat(
		Paths("spec.strategy", "type deletionOrder rollingSync.steps.maxUpdate rollingSync.steps.matchExpressions.*"),
		Paths("status", "resourcesCount resources.* resources.health.* applicationStatus.*"),
	)
)

func sourcesUnder(parent string) [][]string {
	const address = "repoURL path chart targetRevision ref name"
	return append(Paths(parent+".source", address), Paths(parent+".sources", address)...)
}
