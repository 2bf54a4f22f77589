package kinds

// KeptFields returns the paths that a bundle keeps of a kind of custom resource, beyond those that it keeps of all.
func KeptFields(group, kind string) [][]string { return nil }
