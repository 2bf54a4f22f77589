package tools

import (
	"maps"
	"reflect"
	"slices"
)

// This file finds an Application whose status describes an earlier spec.

// isStaleApplication compares the spec with status.sync.comparedTo, as Argo CD's controller does when it decides on a refresh.
// The generation is no help, because it also rises with each change of the status.
func isStaleApplication(object map[string]any) bool {
	// In YAML the sync status follows comparedTo, so without it the text may have been cut short.
	if textAt(object, "status", "sync", "status") == "" {
		return false
	}
	spec, compared := mapAt(object, "spec"), mapAt(object, "status", "sync", "comparedTo")
	return sourcesDiffer(spec, compared) || destinationsDiffer(spec, compared) || ignoredFieldsDiffer(spec, compared)
}

func sourcesDiffer(spec, compared map[string]any) bool {
	// A hydrator takes the place of the source that the spec names.
	if spec["sourceHydrator"] != nil {
		return false
	}
	wanted, seen := sourcesOf(spec), sourcesOf(compared)
	return len(wanted) > 0 && len(seen) > 0 && !reflect.DeepEqual(wanted, seen)
}

// sourcesOf returns the source or sources in a part of an Application, without their default values, so that two parts
// can be compared.
func sourcesOf(parent map[string]any) (sources []any) {
	listed, _ := parent["sources"].([]any)
	if len(listed) == 0 {
		listed = []any{parent["source"]}
	}
	for _, source := range listed {
		fields, _ := withoutDefaults(source).(map[string]any)
		// Argo CD clears a path of "." before it compares.
		if textAt(fields, "path") == "." {
			delete(fields, "path")
		}
		if len(fields) > 0 {
			sources = append(sources, fields)
		}
	}
	return sources
}

// destinationsDiffer reports whether the spec has another destination than the status. A server or a name that only the
// status has is no difference, since Argo CD infers one from the other.
func destinationsDiffer(spec, compared map[string]any) bool {
	wanted, seen := mapAt(spec, "destination"), mapAt(compared, "destination")
	if len(wanted) == 0 || len(seen) == 0 {
		return false
	}
	differs := func(field string) bool { return textAt(wanted, field) != textAt(seen, field) }
	isSetAndDiffers := func(field string) bool { return textAt(wanted, field) != "" && differs(field) }
	return differs("namespace") || slices.ContainsFunc([]string{"server", "name"}, isSetAndDiffers)
}

// ignoredFieldsDiffer reports whether the spec has other ignoreDifferences than the status. It is false if the status
// has none, as older versions of Argo CD write it.
func ignoredFieldsDiffer(spec, compared map[string]any) bool {
	seen := withoutDefaults(compared["ignoreDifferences"])
	return seen != nil && !reflect.DeepEqual(seen, withoutDefaults(spec["ignoreDifferences"]))
}

// withoutDefaults returns a copy without what Argo CD omits when it writes a status, such as "recurse: false" or "helm: {}".
// It returns nil if nothing is left.
func withoutDefaults(value any) any {
	switch value := value.(type) {
	case map[string]any:
		kept := map[string]any{}
		for key, member := range value {
			if key == "valuesObject" {
				kept[key] = withoutNulls(member) // in Helm's values, false differs from not set
			} else {
				kept[key] = withoutDefaults(member)
			}
		}
		return setMembers(kept)
	case []any:
		if len(value) == 0 {
			return nil
		}
		kept := make([]any, len(value))
		for i, item := range value {
			kept[i] = withoutDefaults(item)
		}
		return kept
	}
	if value == "" || value == false {
		return nil
	}
	return value
}

// withoutNulls returns a copy without null members. The status is written by a merge patch, which cannot hold them.
func withoutNulls(value any) any {
	members, isMap := value.(map[string]any)
	if !isMap {
		return value
	}
	kept := map[string]any{}
	for key, member := range members {
		kept[key] = withoutNulls(member)
	}
	return setMembers(kept)
}

// setMembers removes the members that are nil, and returns nil if there are no others.
func setMembers(members map[string]any) any {
	maps.DeleteFunc(members, func(_ string, member any) bool { return member == nil })
	if len(members) == 0 {
		return nil
	}
	return members
}
