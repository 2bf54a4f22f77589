package cause

import (
	"cmp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/deploy"
	"github.com/inquest/inquest/analyze/internal/words"
	"github.com/inquest/inquest/internal/kube"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/message"
	"github.com/inquest/inquest/internal/kube/wording"
)

// This file has the rule for a deletion that does not finish, because of a finalizer or a terminating namespace.

var stuckDeleting = &Rule{
	Cause: Cause{
		Code: "stuck-deleting", Family: "API", Stage: Starting,
		Meaning: "A finalizer or a terminating namespace is in the way, or a kubelet cannot stop a deleted pod.",
		Next:    "bring back the controller that should remove the finalizer, or remove it by hand, which skips its clean-up",
	},
	find: func(a *Attempt) *Finding {
		if r, m := a.refusedBy(wording.NamespaceTerminating); m.Wording != nil {
			f := a.explainNamespace(cluster.KeyOf(kinds.Namespace, "", cmp.Or(m.Captured["namespace"], a.Unit.TargetNamespace())))
			f.Evidence = append(f.Evidence, r.cite())
			return f
		}
		// After a failed uninstall or wait, any remaining finalizer counts, however recent the deletion is.
		isInTheWay := func(o *cluster.Object) bool {
			wasAwaited := a.failedIn(deploy.Removing) || slices.Contains(a.Named, o.Key)
			return a.ix.IsStuckDeleting(o) || len(o.Finalizers()) > 0 && wasAwaited
		}
		i := slices.IndexFunc(a.Unit.Objects, isInTheWay)
		mayMatter := a.Waiting || a.failedIn(deploy.Removing)
		podsExplainIt := len(a.Pods) > 0 && a.Failure != nil && !a.failedIn(deploy.Removing)
		switch {
		case a.failedIn(deploy.Removing) && a.Unit.Is(kinds.Namespace) && a.ix.Living(a.Unit.Key) != nil:
			return a.explainNamespace(a.Unit.Key)
		case i < 0 && a.failedIn(deploy.Removing) && !a.Unit.IsRelease():
			f := a.byFailure("It was deleted, and had not gone when the wait for that ran out.")
			f.Next, f.Unsettled = a.Unit.Describe(), "its finalizers would show what holds it"
			return f
		case i < 0:
			return a.findLingering()
		case !a.isLatest || !mayMatter || podsExplainIt:
			return nil
		case a.Unit.Objects[i].Is(kinds.Namespace):
			return a.explainNamespace(a.Unit.Objects[i].Key)
		}
		return a.explainFinalizers(a.Unit.Objects[i])
	},
}

// findLingering recognises a stuck deletion from the deployer's error alone, when the object itself was not captured.
func (a *Attempt) findLingering() *Finding {
	if a.Failure == nil || len(a.Named) == 0 {
		return nil
	}
	awaitedRemoval := a.failedIn(deploy.Removing) && a.failedHook() == "" && strings.Contains(a.Failure.Err, "Terminating")
	if !awaitedRemoval && len(message.Lingering(a.Failure.Err)) == 0 {
		return nil
	}
	key := a.Named[0]
	f := a.byFailure(key.Kind + " " + key.Name + " was asked to go, and was still there when " + a.Unit.Tool.Waiter + " gave up.")
	f.Culprit.Key, f.Unsettled, f.Next = key, "its finalizers would show what holds it", key.Describe()
	return f
}

// explainFinalizers blames the finalizers of an object, which must have at least one.
func (a *Attempt) explainFinalizers(o *cluster.Object) *Finding {
	finalizer := o.Finalizers()[0]
	f := &Finding{
		Text:    o.Kind + " " + o.Name + " cannot go, because of the finalizer " + a.ix.Quote(words.Listed(o.Finalizers(), 2)) + ".",
		Culprit: a.blame(o), Evidence: cited(a.ix.CiteAt(o, o.Meta.DeletionTimestamp.Time, "its deletion was requested")),
	}
	if remover := kube.RemoverOf(finalizer); remover != "" {
		f.Text += " That is removed " + remover + "."
	}
	if o.Is(kinds.Claim) {
		a.nameUsers(f, o)
	}
	if o.IsCustom() {
		f.Lacks = wantOperator{o}
	}
	return f
}

// nameUsers adds the pod that keeps a claim from being deleted. Removing the claim's finalizer by hand would be bad advice then.
func (a *Attempt) nameUsers(f *Finding, claim *cluster.Object) {
	users := a.usersOf(claim)
	if len(users) == 0 {
		return
	}
	user := users[0]
	f.Evidence = append(f.Evidence, a.ix.CiteNow(user.Object, "Pod "+user.Name+" mounts it"))
	f.Next = "delete " + user.Top().Title() + " too, if it is no longer needed; the claim then goes by itself"
}

// obstaclesToDeletion lists the conditions that say why a namespace is still terminating, the most specific first.
var obstaclesToDeletion = []string{
	"NamespaceDeletionDiscoveryFailure", "NamespaceDeletionContentFailure", "NamespaceFinalizersRemaining", "NamespaceContentRemaining",
}

// explainNamespace explains a namespace that is being deleted. It blames the first object in it that has a finalizer,
// if there is one.
func (a *Attempt) explainNamespace(key cluster.Key) *Finding {
	lead := "The namespace " + key.Name + " is being deleted."
	f := &Finding{Text: lead, Culprit: Culprit{Key: key}, Next: "wait until it is gone, or find what holds it with " + key.Describe()}
	for _, o := range a.ix.Objects() {
		if o.Namespace == key.Name && len(o.Finalizers()) > 0 {
			f = a.explainFinalizers(o)
			f.Text, f.Trail = lead+" "+f.Text, []Step{{key, "Terminating"}}
			break
		}
	}
	namespace := a.ix.Living(key)
	if namespace == nil {
		f.Unsettled = "the namespace's conditions would show what holds it"
		return f
	}
	for _, kind := range obstaclesToDeletion {
		if c := namespace.Condition(kind); c.Status == metav1.ConditionTrue {
			f.Evidence = slices.Insert(f.Evidence, 0, a.ix.CiteAt(namespace, c.LastTransitionTime.Time, strings.TrimSpace(c.Message)))
			break
		}
	}
	return f
}
