// Package list filters a slice without changing it, which the standard library cannot do.
package list

// Where returns the items that pass a test, in a new slice.
func Where[T any](items []T, keep func(T) bool) []T {
	var kept []T
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}
