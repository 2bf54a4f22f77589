package infer

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// joinUnnamedStatuses attributes an error that was copied from a deployer's UI, without a name, to the only unready
// release of its kind. If several are unready, the error is dropped, or it would count as one more failing release.
func (t *text) joinUnnamedStatuses() {
	for _, quoted := range list.Where(t.resources, isUnnamedStatus) {
		unready := list.Where(t.resources, func(r *bundle.Resource) bool { return r != quoted && r.TypeMeta == quoted.TypeMeta && !isReady(r) })
		if len(unready) == 0 {
			continue
		}
		t.resources = slices.DeleteFunc(t.resources, func(r *bundle.Resource) bool { return r == quoted })
		if release := unready[0]; len(unready) == 1 {
			release.Fields = filledIn(release.Fields, quoted.Fields)
			release.Origin.Line = max(release.Origin.Line, quoted.Origin.Line)
			release.Origin.Guess = owner{release.Object().Ref(), isOnlyFailingRelease}.guess("status")
		}
	}
}

func isUnnamedStatus(r *bundle.Resource) bool {
	kind := kinds.Of(r.APIVersion, r.Kind)
	isAssessed := kind.Is(kinds.Release) && kind.IsListed()
	return isAssessed && r.Name == bundle.Unnamed && r.Fields != nil
}

func isReady(release *bundle.Resource) bool {
	document, _ := json.Marshal(release.Fields) // they hold only what JSON has
	return kinds.Of(release.APIVersion, release.Kind).Described().Assess(document).Ready
}

// filledIn returns a copy of known, plus the fields of other that it lacks. Lists that both have are concatenated.
func filledIn(known, other map[string]any) map[string]any {
	filled := map[string]any{}
	maps.Copy(filled, other)
	for key, value := range known {
		switch value := value.(type) {
		case map[string]any:
			inner, _ := other[key].(map[string]any)
			filled[key] = filledIn(value, inner)
		case []any:
			items, _ := other[key].([]any)
			filled[key] = slices.Concat(items, value)
		default:
			filled[key] = value
		}
	}
	return filled
}

// nameStatuses names a status that was pasted without its object, if a controller's log has one of its messages and says
// what that is about.
func (t *text) nameStatuses(errors []weighedError) {
	for _, resource := range t.resources {
		if resource.Name != bundle.Unnamed || resource.Kind != bundle.AnyKind {
			continue
		}
		at := slices.IndexFunc(errors, func(w weighedError) bool { return w.Subject.Name != "" && quotesCondition(w.Text, resource) })
		if at < 0 {
			continue
		}
		if about := resolved(errors[at].Subject); kinds.Named(about.Kind) == nil {
			resource.Kind, resource.Namespace, resource.Name = about.Kind, about.Namespace, about.Name
			resource.Origin.Guess = owner{about, "has the same error in a log"}.guess("status")
		}
	}
}

func quotesCondition(err string, resource *bundle.Resource) bool {
	return slices.ContainsFunc(resource.Status.Conditions, func(c metav1.Condition) bool {
		return c.Status != metav1.ConditionTrue && strings.Contains(c.Message, " ") && strings.Contains(err, c.Message)
	})
}
