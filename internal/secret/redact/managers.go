package redact

import "maps"

const managedFields = "managedFields"

// managerFields are the fields of a managedFields entry that say who wrote to the object and when. The rest of the
// entry lists the fields written, and is dropped because it can name the keys of any map.
const managerFields = "manager operation subresource time"

var isManagerField = wordSet(managerFields)

// reduceManagers leaves only the managerFields in each entry of an object's managedFields.
func reduceManagers(metadata map[string]any) {
	value, present := metadata[managedFields]
	if !present || value == nil {
		return
	}
	entries, _ := value.([]any)
	var kept []any
	for _, entry := range entries {
		if fields, ok := entry.(map[string]any); ok {
			maps.DeleteFunc(fields, func(key string, _ any) bool { return !isManagerField[key] })
			kept = append(kept, fields)
		}
	}
	if metadata[managedFields] = kept; kept == nil {
		delete(metadata, managedFields)
	}
}
