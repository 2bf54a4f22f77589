package cause

import (
	"github.com/inquest/inquest/analyze/internal/deploy"
	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/kube/wording"
)

// This file has the rules for manifests that cannot be installed: they do not render, are invalid, use a kind that is
// not served, or hold an object that belongs to someone else.

// builtInGroup matches the API groups that Kubernetes itself serves. Other groups under k8s.io, such as the Gateway
// API's, come from CRDs.
var builtInGroup = lazy.Regexp(`^([a-z0-9]+|(networking|rbac\.authorization|storage|scheduling|apiextensions|apiregistration|` +
	`admissionregistration|certificates|coordination|discovery|node|flowcontrol\.apiserver)\.k8s\.io)$`)

var crdMissing = &Rule{
	Cause: Cause{
		Code: "crd-missing", Family: "Helm", Stage: Starting,
		Meaning: "The release holds an object of a kind that the cluster does not serve.",
		Next:    "install the CRD first, with a dependsOn on the release that has it",
	},
	find: func(a *Attempt) *Finding {
		r, m := a.refusedBy(wording.KindNotServed, wording.SomeKindNotServed)
		if m.Wording == nil || wording.NoNamespace.In(r.text) {
			return nil
		}
		kind, group := m.Captured["kind"], m.Captured["group"]
		if kind == "" {
			return r.finding("The "+a.Unit.Noun()+" holds an object of a kind that the cluster does not serve.", "")
		}
		verb := "holds"
		if wording.InLookup.In(r.text) {
			verb = "looks up"
		}
		f := r.finding("The "+a.Unit.Noun()+" "+verb+" a "+kind+", a kind that the cluster does not serve in "+group+".", "")
		switch {
		case !builtInGroup.MatchString(group):
			f.Lacks = wantCRD{kind, group}
		case wording.StoredKindRemoved.In(r.text):
			f.Next = "the stored release uses an API version that Kubernetes has removed; rewrite it with `helm mapkubeapis`"
		default:
			f.Next = moveToServedVersion
		}
		return f
	},
}

var ownershipConflict = &Rule{
	Cause: Cause{
		Code: "ownership-conflict", Family: "Helm", Stage: Starting, Final: true,
		Meaning: "An object, a field or the release's name already belongs to someone else.",
		Next:    "rename the object, or let this release take ownership of it; deleting it takes it from its owner",
	},
	find: func(a *Attempt) *Finding {
		r, m := a.refusedBy(wording.OwnedByRelease, wording.ArgoShared, wording.OwnedElsewhere)
		switch m.Wording {
		case nil:
			return nil
		case wording.ArgoShared:
			f := r.finding(a.ix.Quote(m.Captured["object"]+" belongs to the Application "+m.Captured["other"])+" as well.", "")
			f.Gist = "Something that " + a.itself() + " installs already exists, and is not its own."
			return f
		case wording.OwnedByRelease:
			return r.finding("One of the release's objects already belongs to the release "+m.Captured["release"]+".", "")
		}
		return r.finding("Something that "+a.itself()+" installs already exists, and is not its own.", "")
	},
}

var renderFailed = &Rule{
	Cause: Cause{
		Code: "render-failed", Family: "Helm", Stage: Starting, Final: true,
		Meaning: "The chart's templates or schema fail with these values, or a Kustomization or an Application does not build.",
		Next:    "reproduce it with `helm template` and the same values",
	},
	find: func(a *Attempt) *Finding {
		if a.Failure == nil || a.Failure.BeforeAttempt() {
			return nil
		}
		err, tool := a.Failure.Err, a.Unit.Tool
		isBadYAML := wording.BadYAML.In(err)
		if !a.failedIn(deploy.Rendering) && !isBadYAML && !wording.DoesNotRender.In(err) {
			return nil
		}
		unanswered := wording.Unanswered.In(err)
		if unanswered && tool.RendersFromCluster {
			return nil // the server is at fault, and not the template that asked it
		}
		f := a.byFailure(tool.RenderFailed)
		mayLackObject := tool.RendersFromCluster && !isBadYAML && !wording.NeverRenders.In(err)
		f.Next, f.Mendable = tool.ReproduceRender, unanswered || mayLackObject
		if wording.PathAbsent.In(err) {
			f.Text, f.Next = explanations[wording.PathAbsent].fill(nil)
		}
		return f
	},
}

var manifestInvalid = &Rule{
	Cause: Cause{
		Code: "manifest-invalid", Family: "Helm", Stage: Starting, Final: true,
		Meaning: "The API server refused an object as invalid, or a change to an immutable field. Or the deployer refused the release's own spec.",
		Next:    "correct that field in the chart or its values",
	},
	find: func(a *Attempt) *Finding {
		r, m := a.refusedBy(wording.RecordTooLarge, wording.Invalid, wording.NamespaceAbsent, wording.NoNamespace)
		switch {
		case a.failedIn(deploy.Validating):
			return a.explainInvalidSpec()
		case m.Wording == nil, wording.Unanswered.In(r.text), wording.ArgoSchemaOutdated.In(r.text):
			return nil
		case m.Wording == wording.RecordTooLarge:
			return r.explained(m)
		case wording.AnnotationsTooLarge.In(r.text) && a.Unit.Tool.ApplyLarge != "":
			return r.finding("One of its objects is too large for a client-side apply, which copies it into an annotation.", a.Unit.Tool.ApplyLarge)
		case wording.AddressTaken.In(r.text):
			f := r.finding(explanations[wording.AddressTaken].fill(nil))
			f.Mendable = true
			return f
		case wording.Immutable.In(r.text):
			return r.finding("The "+a.Unit.Noun()+" changes a field that cannot be changed.", explanations[wording.Immutable].next)
		case m.Wording == wording.NamespaceAbsent:
			f := r.finding("The "+a.Unit.Noun()+" installs into a namespace that does not exist.", a.Unit.Tool.CreateNamespace)
			f.Mendable = true
			return f
		case m.Wording == wording.NoNamespace:
			return r.finding("One of the release's objects has no namespace.", "give it one, or set targetNamespace")
		}
		return r.finding("The API server refused "+r.subject()+" as invalid.", "")
	},
}

// explainInvalidSpec explains a release whose own spec the deployer refuses.
func (a *Attempt) explainInvalidSpec() *Finding {
	f := a.byFailure(a.Unit.Tool.Name + " refuses " + a.itself() + "'s own spec.")
	switch {
	case wording.GateDisabled.In(a.Failure.Err):
		f.Next = enableTheGate
	case wording.BadExpression.In(a.Failure.Err):
		f.Next = "correct the CEL expression in its healthCheckExprs or readyExpr"
	default:
		f.Next = "correct that in " + a.itself()
	}
	return f
}
