package kinds

import (
	"slices"
	"strings"

	"github.com/inquest/inquest/internal/base/lazy"
)

var apiVersion = lazy.Regexp(`^v\d+(?:(?:alpha|beta)\d+)?(?:\.|$)`)

// Means reports whether a resource, spelled as kubectl takes it, can mean a kind: "deploy", "Widgets", "cert" or "widgets.v1.example.test".
func Means(resource, group, kind string) bool {
	name, qualifier, _ := strings.Cut(strings.ToLower(resource), ".")
	qualifier = apiVersion.ReplaceAllString(qualifier, "")
	if row := InGroup(group, kind); row != nil && !row.Virtual {
		return row == Spelled(name+"."+qualifier)
	}
	// A text may show a custom resource without its group.
	isInGroup := strings.HasPrefix(group, qualifier) || group == "" || group == UnknownGroup
	lower := strings.ToLower(kind)
	spellings := []string{lower, lower + "s", lower + "es", strings.TrimSuffix(lower, "y") + "ies"}
	hasShortName := slices.ContainsFunc(printed, func(p Printed) bool {
		return p.Name == kind && p.Group == group && slices.Contains(p.Short, name)
	})
	return isInGroup && (slices.Contains(spellings, name) || hasShortName)
}
