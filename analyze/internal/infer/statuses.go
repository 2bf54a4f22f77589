package infer

import (
	"encoding/json"
	"maps"
	"slices"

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
