package cause

import (
	"strings"

	"github.com/inquest/inquest/analyze/internal/deploy"
	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/kube/message"
	"github.com/inquest/inquest/internal/kube/tools"
)

var kindNotServed = lazy.Regexp(`no matches for kind|the server could not find the requested resource( \(|$)`)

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
		r, refused := a.refusedFor(tools.KindNotServed, kindNotServed)
		if !refused || strings.Contains(r.text, "namespace not specified") {
			return nil
		}
		kind, group, ok := message.MissingKind(r.text)
		if !ok {
			return r.finding("The "+a.Unit.Noun()+" holds an object of a kind that the cluster does not serve.", "")
		}
		verb := "holds"
		if strings.Contains(r.text, "error calling lookup") {
			verb = "looks up"
		}
		f := r.finding("The "+a.Unit.Noun()+" "+verb+" a "+kind+", a kind that the cluster does not serve in "+group+".", "")
		switch stored := tools.Recognise(tools.StoredKindRemoved, r.text); {
		case !builtInGroup.MatchString(group):
			f.Lacks = wantCRD{kind, group}
		case stored != nil:
			f.Next = stored.Next
		default:
			f.Next = moveToServedVersion
		}
		return f
	},
}

var (
	fieldConflict = lazy.Regexp(`Apply failed with \d+ conflict|conflict occurred while applying`)
	otherOwner    = lazy.Regexp(`release-name\\?" must equal \S+ current value is \\?"([^"\\]+)`)
)

var ownershipConflict = &Rule{
	Cause: Cause{
		Code: "ownership-conflict", Family: "Helm", Stage: Starting, Final: true,
		Meaning: "An object, a field or the release's name already belongs to someone else.",
		Next:    "delete or rename the object, or let this release take ownership of it",
	},
	find: func(a *Attempt) *Finding {
		r, refused := a.refusedFor(tools.OwnedElsewhere, fieldConflict)
		if !refused {
			return nil
		}
		if owner := otherOwner.FindStringSubmatch(r.text); owner != nil {
			return r.finding("One of the release's objects already belongs to the release "+owner[1]+".", "")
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
		isBadYAML := message.BadYAML.MatchString(err)
		if !a.failedIn(deploy.Rendering) && !isBadYAML && !tools.Shows(tools.DoesNotRender, err) {
			return nil
		}
		unanswered := message.IsUnanswered(err)
		if unanswered && tool.RendersFromCluster {
			return nil // the server is at fault, and not the template that asked it
		}
		f := a.byFailure(tool.RenderFailed)
		mayLackObject := tool.RendersFromCluster && !isBadYAML && !tools.Shows(tools.NeverRenders, err)
		f.Next, f.Mendable = tool.ReproduceRender, unanswered || mayLackObject
		if message.PathAbsent.MatchString(err) {
			f.Text, f.Next = "Its spec.path does not exist in that revision of its source.", "correct the path, or check the source's branch and ignore rules"
		}
		return f
	},
}

var rejectedManifest = lazy.Regexp(`namespace not specified|is invalid[:.]|is immutable|error validating (data|")|unknown field|` +
	`field not declared in schema|failed to create typed patch|cannot be handled as a|strict decoding error|` +
	`cannot unmarshal \w+ into Go struct field|Request entity too large|Too long: (must have at most|may not be more)|dry-run failed \(Invalid\)|` +
	`namespaces \\?"[^"]+" not found|unable to build kubernetes objects|duplicate entries for key|error decoding from json|dry-run failed, reason: Invalid`)

var manifestInvalid = &Rule{
	Cause: Cause{
		Code: "manifest-invalid", Family: "Helm", Stage: Starting, Final: true,
		Meaning: "The API server refused an object as invalid, or a change to an immutable field. Or the deployer refused the release's own spec.",
		Next:    "correct that field in the chart or its values",
	},
	find: func(a *Attempt) *Finding {
		r, match := a.refusedWith(rejectedManifest)
		switch tooLarge := tools.Recognise(tools.TooLarge, r.text); {
		case a.failedIn(deploy.Validating):
			return a.explainInvalidSpec()
		case match == nil, message.IsUnanswered(r.text):
			return nil
		case tooLarge != nil:
			return r.finding(tooLarge.Text, tooLarge.Next)
		case strings.Contains(r.text, "metadata.annotations: Too long") && a.Unit.Tool.ApplyLarge != "":
			return r.finding("One of its objects is too large for a client-side apply, which copies it into an annotation.", a.Unit.Tool.ApplyLarge)
		case message.AddressTaken.MatchString(r.text):
			f := r.finding("A Service asks for a node port or an address that is taken.", "pick another or let Kubernetes pick, or remove the Service that has it")
			f.Mendable = true
			return f
		case message.Immutable.MatchString(r.text):
			return r.finding("The "+a.Unit.Noun()+" changes a field that cannot be changed.", "keep the old value, or delete the object so that it is created anew")
		case strings.HasPrefix(match[0], "namespaces"):
			f := r.finding("The "+a.Unit.Noun()+" installs into a namespace that does not exist.", a.Unit.Tool.CreateNamespace)
			f.Mendable = true
			return f
		case match[0] == "namespace not specified":
			return r.finding("One of the release's objects has no namespace.", "give it one, or set targetNamespace")
		}
		return r.finding("The API server refused "+r.subject()+" as invalid.", "")
	},
}

func (a *Attempt) explainInvalidSpec() *Finding {
	f := a.byFailure(a.Unit.Tool.Name + " refuses " + a.itself() + "'s own spec.")
	switch {
	case message.GateDisabled.MatchString(a.Failure.Err):
		f.Next = enableTheGate
	case message.BadExpression.MatchString(a.Failure.Err):
		f.Next = "correct the CEL expression in its healthCheckExprs or readyExpr"
	default:
		f.Next = "correct that in " + a.itself()
	}
	return f
}
