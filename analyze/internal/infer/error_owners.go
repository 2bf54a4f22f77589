package infer

import (
	"cmp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/message"
	"github.com/inquest/inquest/internal/kube/record"
)

// This file finds the object that an error is about.

// neededKinds are what a failing object uses. An error that names one, as in `secret "tls" not found`, is about its user.
var neededKinds = []string{"Secret", "ConfigMap", "Namespace", "Lease", "StorageClass", "ServiceAccount", "Endpoints", "Event"}

// ownerOfError returns the first of these that there is: the server of a webhook that failed, the program that was refused,
// the object that a controller was reconciling, the pod that logged the error, and an object that the error names.
func (t *text) ownerOfError(w weighedError) owner {
	names := record.Names(record.Record{Message: w.Text})
	logger := owner{Ref: w.LogOf}
	if _, service, isWebhook := message.Webhook(w.Text); isWebhook && service.Name != "" && service.Name != "kubernetes" {
		return owner{Ref: bundle.Ref{Kind: kinds.Service.Name, Namespace: service.Namespace, Name: service.Name}}
	}
	if caller := firstIn(names, record.Caller); w.cause == rbacDenied && !strings.HasPrefix(w.Text, "Error from server") && cmp.Or(logger.Name, caller.Name) != "" {
		return firstNamed(logger, owner{Ref: caller})
	}
	mentioned := firstIn(names, record.Mentioned)
	if kind := kinds.Named(mentioned.Kind); kind == nil || !kind.ClusterScoped {
		mentioned.Namespace = cmp.Or(mentioned.Namespace, message.NamespaceIn(w.Text), w.Command.Namespace)
	}
	return firstNamed(owner{Ref: resolved(w.Subject)}, logger, owner{Ref: mentioned}, t.podShownAndNamedIn(w.Text), awaitedBy(w))
}

// awaitedBy returns what a program was waiting for when it timed out.
func awaitedBy(w weighedError) owner {
	if !message.SpeaksOfTimeout(w.Text) {
		return owner{}
	}
	return owner{resolved(w.Awaited), isNamedNearby}
}

// ownerOfWrapper returns the object of an error on the line before or after that says only that a command failed.
// Tools often print such an error, and the command's own beside it.
func ownerOfWrapper(inner weighedError, all []weighedError) owner {
	for _, w := range all {
		isBeside := max(w.Origin.Line-inner.Origin.Line, inner.Origin.Line-w.Origin.Line) == 1
		if isBeside && w.owner.Name != "" && w.Voice > bundle.InProse && message.IsSymptom(w.Text) {
			return owner{w.owner.Ref, isNamedNearby}
		}
	}
	return owner{}
}

func firstNamed(options ...owner) owner {
	for _, option := range options {
		if option.Name != "" {
			return option
		}
	}
	return owner{}
}

// firstIn returns the first object with a role that an error can be about, or the zero Ref.
func firstIn(names []record.Name, role record.Role) bundle.Ref {
	for _, name := range names {
		ref := resolved(bundle.Ref{Kind: name.Resource(), Namespace: name.Namespace, Name: name.Name})
		if name.Role == role && (role == record.Caller || !slices.Contains(neededKinds, ref.Kind)) {
			return ref
		}
	}
	return bundle.Ref{}
}

// resolved turns a kind as a message spells it, such as "deployments.apps" or "backup-storage-location", into its name.
func resolved(ref bundle.Ref) bundle.Ref {
	spelled := strings.NewReplacer("-", "", "_", "").Replace(ref.Kind)
	if kind := kinds.Spelled(spelled); kind != nil {
		ref.Kind = kind.Name
	} else {
		ref.Kind = cmp.Or(kinds.PrintedAs(spelled).Name, bundle.AnyKind)
	}
	return ref
}

// podShownAndNamedIn looks the words of an error up among the pods of the text.
func (t *text) podShownAndNamedIn(text string) owner {
	words := strings.FieldsFunc(text, func(c rune) bool { return strings.ContainsRune(` "'/:,[]()=`, c) })
	for _, pod := range t.pods {
		if strings.Contains(pod.Name, "-") && slices.Contains(words, pod.Name) {
			return owner{pod.Object().Ref(), "has a name that is among its words"}
		}
	}
	return owner{}
}

// addAwaitedWorkload adds a workload that appears only in an error, so that the pods and events below are known to be its own.
func (t *text) addAwaitedWorkload(ref bundle.Ref) {
	isShown := func(w *bundle.Workload) bool { return sameObject(w.Object().Ref(), ref) }
	if kind := kinds.Named(ref.Kind); !kind.Is(kinds.Workload) || kind == kinds.Pod || slices.ContainsFunc(t.workloads, isShown) {
		return
	}
	workload := &bundle.Workload{Origin: t.origin()}
	workload.Kind, workload.Namespace, workload.Name = ref.Kind, ref.Namespace, ref.Name
	t.workloads = append(t.workloads, workload)
}

// errorsOfUnnamedStatuses returns the messages of each failing status whose object the text does not name. They may name it.
func errorsOfUnnamedStatuses(e *bundle.Evidence) (errors []bundle.TextError) {
	for _, resource := range e.Resources {
		if resource.Name != bundle.Unnamed || resource.Kind != bundle.AnyKind {
			continue
		}
		for _, condition := range resource.Status.Conditions {
			if condition.Status == metav1.ConditionFalse && condition.Message != "" {
				errors = append(errors, bundle.TextError{Text: condition.Message, Voice: bundle.AsError, OfStatus: true, Origin: resource.Origin})
			}
		}
	}
	return errors
}
