package analyze

import (
	"slices"
	"strings"

	"github.com/inquest/inquest/internal/message"
)

// debt is something a unit lacks. Exactly one of its parts is set.
type debt struct {
	object       Ref
	kind, group  string
	webhookError string
	network      bool
}

// addOwedEdges makes a unit wait on the failing unit that should have provided what it lacks.
func (q *inquiry) addOwedEdges() {
	for _, u := range q.units {
		if !u.diagnosis.deep() || u.diagnosis.owed == nil || u.remote {
			continue
		}
		provider, what := q.provider(u.diagnosis.owed)
		// A release that Helm calls Ready is failing all the same if the pods behind its webhook are.
		if provider == nil || provider == u || provider.settled() && !provider.diagnosis.deep() || provider.reaches(u) {
			continue
		}
		if provider.settled() {
			provider.state = stateFailed
		}
		link(u, provider, true, "it needs "+what+", which "+provider.ref.Name+" should provide")
	}
}

func (q *inquiry) provider(owed *debt) (*unit, string) {
	switch {
	case owed.network:
		return q.networkProvider(), "the pod network"
	case owed.webhookError != "":
		name, _, _ := message.Webhook(owed.webhookError)
		return q.webhookOwner(owed.webhookError), "the webhook " + name
	case owed.kind != "":
		return q.crdOwner(owed.kind, owed.group), "the " + owed.kind + " CRD"
	}
	// These kinds usually make a Secret of their own name.
	for _, kind := range []string{owed.object.Kind, "Certificate", "ExternalSecret", "SealedSecret"} {
		if o := q.objects[Ref{Kind: kind, Namespace: owed.object.Namespace, Name: owed.object.Name}]; o != nil && o.unit != nil {
			return o.unit, title(owed.object)
		}
		if owed.object.Kind != "Secret" {
			break
		}
	}
	return nil, ""
}

// webhookOwner returns the unit that serves the webhook which an error names, or nil.
func (q *inquiry) webhookOwner(text string) *unit {
	name, service, ok := message.Webhook(text)
	if !ok {
		return nil
	}
	candidates := []Ref{Ref(service)}
	for _, configuration := range q.Webhooks {
		for _, webhook := range configuration.Webhooks {
			if backend := webhook.ClientConfig.Service; webhook.Name == name {
				backend.Kind = "Service"
				candidates = append(candidates, backend, refOf(configuration.Kind, &configuration.ObjectMeta))
			}
		}
	}
	slices.SortStableFunc(candidates[1:], func(a, b Ref) int { return compareRefs(b, a) })
	for _, ref := range candidates {
		if o := q.objects[ref]; o != nil && o.unit != nil {
			return o.unit
		}
	}
	if q.complete("services", service.Namespace) {
		return nil
	}
	var owner *unit
	for _, u := range q.units {
		if u.release.Namespace == service.Namespace && u.release.Name != "" && strings.HasPrefix(service.Name+"-", u.release.Name+"-") {
			owner = u // sorted by name, so the longest match comes last
		}
	}
	return owner
}

func (q *inquiry) crdOwner(kind, group string) *unit {
	// A CRD is named plural.group, and a plural may change the kind's last letter.
	stem := strings.TrimSuffix(strings.ToLower(kind), "y")
	for _, u := range q.units {
		for _, o := range u.objects {
			resource, itsGroup, _ := strings.Cut(o.ref.Name, ".")
			if o.ref.Kind == "CustomResourceDefinition" && itsGroup == group && strings.HasPrefix(resource, stem) && len(resource) <= len(stem)+3 {
				return u
			}
		}
	}
	return nil
}

// networkProvider returns the failing unit that looks like the CNI: a DaemonSet on the host's network that mounts a CNI folder.
func (q *inquiry) networkProvider() *unit {
	for _, p := range q.pods {
		if p.unit == nil || p.fine() || !p.spec.HostNetwork || p.top().ref.Kind != "DaemonSet" {
			continue
		}
		for _, volume := range p.spec.Volumes {
			if volume.HostPath != nil && strings.Contains(volume.HostPath.Path, "/cni") {
				return p.unit
			}
		}
	}
	return nil
}

// addInfrastructureEdges puts one dead node or controller behind all the units that it holds up.
func (q *inquiry) addInfrastructureEdges() {
	controllers := map[string][]instance{}
	for _, name := range fluxControllers {
		controllers[name] = q.instancesOf(name)
	}
	for _, u := range slices.Clone(q.units) {
		if d := u.diagnosis; d.rule == nodeNotReady && (!u.settled() || !q.testPassed()) {
			if d.owed == nil || !slices.ContainsFunc(u.waitsOn, func(e *edge) bool { return e.inferred }) {
				link(u, q.nodeUnit(d.culprit.Name), true, "its pods need node "+d.culprit.Name)
				u.readyButForNode, u.state = u.settled(), stateFailed
			}
			continue
		}
		name := q.controllerAwaited(u)
		if down := q.downFor(u, controllers[name]); down != nil && down.unit != u {
			if controller := q.controllerUnit(down, name); controller != nil {
				link(u, controller, true, "only "+name+" can move it on")
				if owner := down.unit; owner != nil && owner.state == stateFailed {
					link(owner, controller, true, "it deploys "+name)
				}
			}
		}
	}
	q.sortUnits()
}

// controllerAwaited names the controller whose turn it is. A unit with a fault of its own awaits none.
func (q *inquiry) controllerAwaited(u *unit) string {
	switch source, _ := q.failingSource(u.source); {
	case !u.isFlux() || u.settled():
		return ""
	case u.diagnosis.rule == sourceNotReady && source == nil:
		return "source-controller"
	case u.diagnosis.rule != inProgress:
		return ""
	case u.ref.Kind == "Kustomization":
		return "kustomize-controller"
	}
	return "helm-controller"
}

func (q *inquiry) nodeUnit(name string) *unit {
	node := q.nodes[name]
	ref := refOf("Node", &node.ObjectMeta)
	if u := q.unitByRef[ref]; u != nil {
		return u
	}
	u := q.addUnit(&unit{ref: ref, origin: node.Origin, state: stateFailed, diagnosis: q.explainNode(node)})
	u.diagnosis.rule, u.scene = nodeNotReady, &scene{inquiry: q, unit: u}
	return u
}
