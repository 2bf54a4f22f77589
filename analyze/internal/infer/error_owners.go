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
	"github.com/inquest/inquest/internal/kube/wording"
)

// This file finds the object that an error is about.

// neededKinds are the kinds that other objects depend on. An error that names one, as in `secret "tls" not found`, is
// about the object that uses it.
var neededKinds = []string{"Secret", "ConfigMap", "Namespace", "Lease", "StorageClass", "ServiceAccount", "Endpoints", "Event"}

// ownerOfError returns the object that an error is about. In order of preference, that is the Service of a failed
// webhook, the program that RBAC refused, the object that a controller was reconciling, the pod that logged the error,
// an object that the error names or waited for, or a Service that could not be reached.
func (t *text) ownerOfError(w weighedError) owner {
	names := record.Names(record.Record{Message: w.Text})
	logger := owner{Ref: w.LogOf}
	if _, service, isWebhook := message.Webhook(w.Text); isWebhook && isOwnService(bundle.Ref(service)) {
		return owner{Ref: bundle.Ref{Kind: kinds.Service.Name, Namespace: service.Namespace, Name: service.Name}}
	}
	isProgramRefused := w.cause == rbacDenied && !strings.HasPrefix(w.Text, "Error from server")
	if refused := firstNamed(logger, owner{Ref: firstIn(names, record.Caller)}); isProgramRefused && refused.Name != "" {
		return refused
	}
	subject := owner{Ref: resolved(w.Subject)}
	// If an error about a node was logged by a pod, blame the pod. A program that fails on every node is more likely
	// at fault than the nodes are.
	if subject.Kind == kinds.Node.Name {
		subject = firstNamed(logger, subject)
	}
	return firstNamed(
		subject,
		logger,
		owner{Ref: mentionedBy(w, names)},
		t.podShownAndNamedIn(w.Text),
		owner{mentionedBy(w, record.Hints(w.Text)), isAmongItsWords},
		awaitedBy(w),
		unreachedBy(w, names),
	)
}

const isAmongItsWords = "has a name that is among its words"

func isOwnService(service bundle.Ref) bool { return service.Name != "" && service.Name != "kubernetes" }

// mentionedBy returns the object that the API server refused, or else the one that the error names first.
// Errors wrap one another, so the first is what the program was working on.
func mentionedBy(w weighedError, names []record.Name) bundle.Ref {
	place := func(name record.Name) int {
		if strings.Contains(w.Text, name.Name+`" is invalid`) || strings.Contains(w.Text, name.Name+`" is forbidden`) {
			return -1
		}
		return strings.Index(w.Text, name.Name)
	}
	names = slices.SortedStableFunc(slices.Values(names), func(a, b record.Name) int { return cmp.Compare(place(a), place(b)) })
	mentioned := firstIn(names, record.Mentioned)
	if len(names) > 0 && strings.Contains(w.Text, names[0].Name+`" is invalid`) {
		mentioned = refOf(names[0]) // an invalid object is itself at fault, even if it is one of neededKinds
	}
	if kind := kinds.Named(mentioned.Kind); kind == nil || !kind.ClusterScoped {
		mentioned.Namespace = cmp.Or(mentioned.Namespace, record.NamespaceIn(w.Text), w.Command.Namespace)
	}
	return mentioned
}

// unreachedBy returns the Service whose host name appears in a connection error.
func unreachedBy(w weighedError, names []record.Name) owner {
	service := firstIn(names, record.Called)
	if _, isUnreached := wording.First(w.Text, wording.NoSuchHost, wording.NoConnection, wording.Unanswered); isUnreached && isOwnService(service) {
		return owner{Ref: service}
	}
	return owner{}
}

func refOf(name record.Name) bundle.Ref {
	return resolved(bundle.Ref{Kind: name.Resource(), Namespace: name.Namespace, Name: name.Name})
}

// awaitedBy returns what a program was waiting for when it timed out.
func awaitedBy(w weighedError) owner {
	if !message.SpeaksOfTimeout(w.Text) {
		return owner{}
	}
	return owner{resolved(w.Awaited), isNamedNearby}
}

// ownerOfWrapper takes an error's object from a wrapper on the line before or after it. A wrapper says only that a
// command failed, and tools often print one next to the command's own error. A Java log message above an exception
// counts too.
func ownerOfWrapper(inner weighedError, all []weighedError) owner {
	for _, w := range all {
		isBeside := max(w.Origin.Line-inner.Origin.Line, inner.Origin.Line-w.Origin.Line) == 1
		introduces := w.Origin.Line < inner.Origin.Line && message.IsException(inner.Text)
		isWrapper := w.Voice > bundle.InProse && (introduces || message.IsSymptom(w.Text))
		if isBeside && isWrapper && w.owner.Name != "" {
			return owner{w.owner.Ref, isNamedNearby}
		}
	}
	return owner{}
}

// ownerOfCrash attributes a mention of a crash loop to the first pod whose log has an error.
func ownerOfCrash(crash weighedError, all []weighedError) owner {
	at := slices.IndexFunc(all, func(w weighedError) bool { return w.LogOf.Name != "" && w.Voice >= bundle.AsError })
	if at < 0 || crash.cause != wording.CrashLoop.Cause {
		return owner{}
	}
	return owner{all[at].LogOf, "has an error in its log"}
}

// tieToCrash takes an unrecognised error to be the reason for a crash loop that the text only speaks of, as in
// "the pod is in CrashLoopBackOff, and this is its log". If the text shows pods, their state says whether they crash.
func (t *text) tieToCrash(w *weighedError, all []weighedError) {
	at := slices.IndexFunc(all, func(other weighedError) bool {
		canCrash := other.owner.Name == "" || kinds.Named(other.owner.Kind).Is(kinds.Workload)
		return canCrash && wording.KeepsCrashing.In(other.Text)
	})
	isOfProgram := w.Voice >= bundle.InWords && w.Place != bundle.InJob && w.Subject.Name == "" && !w.isUnmetWait()
	if at < 0 || len(t.pods) > 0 || w.cause != "" || !isOfProgram {
		return
	}
	if crashing := all[at].owner; w.LogOf.Name == "" && (crashing.Name != "" || w.owner.Kind != kinds.Pod.Name) {
		w.owner = owner{Ref: crashing.Ref}
		if crashing.Name != "" {
			w.owner.because = "is said to keep crashing"
		}
	}
	w.crashes = true
}

// onlyUnreadyPod attributes an error to the only unready pod, from whose log it probably comes. It skips an error with
// a known cause, which could equally come from a client such as kubectl.
func (t *text) onlyUnreadyPod(w weighedError) owner {
	unready := t.podCandidates().unready
	if len(unready) != 1 || w.cause != "" || w.Place == bundle.InJob {
		return owner{}
	}
	return owner{unready[0].Object().Ref(), isOnlyUnreadyPod}
}

func firstNamed(options ...owner) owner {
	for _, option := range options {
		if option.Name != "" {
			return option
		}
	}
	return owner{}
}

// firstIn returns the first named object that has this role, or the zero Ref. It skips neededKinds, except for the
// role Caller.
func firstIn(names []record.Name, role record.Role) bundle.Ref {
	for _, name := range names {
		ref := refOf(name)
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

// podShownAndNamedIn returns a pod that the text shows and whose name is a word of the error. The name must have a
// hyphen, so that it is not an ordinary word.
func (t *text) podShownAndNamedIn(text string) owner {
	words := strings.FieldsFunc(text, func(c rune) bool { return strings.ContainsRune(` "'/:,[]()=`, c) })
	for _, pod := range t.pods {
		if strings.Contains(pod.Name, "-") && slices.Contains(words, pod.Name) {
			return owner{pod.Object().Ref(), isAmongItsWords}
		}
	}
	return owner{}
}

// addAwaitedWorkload adds a workload that appears only in an error, so that its pods and events elsewhere in the text
// can be linked to it.
func (t *text) addAwaitedWorkload(ref bundle.Ref) {
	isShown := func(w *bundle.Workload) bool { return sameObject(w.Object().Ref(), ref) }
	if kind := kinds.Named(ref.Kind); !kind.Is(kinds.Workload) || kind == kinds.Pod || slices.ContainsFunc(t.workloads, isShown) {
		return
	}
	workload := &bundle.Workload{Origin: t.origin()}
	workload.Kind, workload.Namespace, workload.Name = ref.Kind, ref.Namespace, ref.Name
	t.workloads = append(t.workloads, workload)
}

// errorsOfUnnamedStatuses returns the failing conditions of statuses that were pasted without their object's name, as
// errors. Their messages may name the object.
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
