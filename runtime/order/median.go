// Package order has statistics of sorted values.
package order

import (
	"cmp"
	"slices"
)

// Median sorts the values. Of two in the middle it returns the lower, since the other may be an outlier.
func Median[T cmp.Ordered](values []T) T {
	slices.Sort(values)
	return values[(len(values)-1)/2]
}
