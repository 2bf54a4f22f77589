// Package list has the two helpers for slices that the standard library lacks.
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

// FalseFirst orders two booleans, for sorting.
func FalseFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}
