package detect

import (
	"cmp"
	"slices"
)

// Suppress is non-maximum suppression, in place. It returns the faces, best
// first, without those that overlap a better one that was kept by more than maxOverlap.
func Suppress(faces []Face, maxOverlap float32) []Face {
	slices.SortStableFunc(faces, func(a, b Face) int { return cmp.Compare(b.Score, a.Score) })
	kept := faces[:0]
	for _, face := range faces {
		hides := func(better Face) bool { return better.Box.Overlap(face.Box) > maxOverlap }
		if !slices.ContainsFunc(kept, hides) {
			kept = append(kept, face)
		}
	}
	return kept
}
