// Package order compares what package cmp cannot, for sorting.
package order

// FalseFirst orders two booleans. Swap the arguments to put true first.
func FalseFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}
