package data

import "strings"

const picturesMark = "pictures:"

// PicturesFingerprint joins the fingerprints of resized pictures and of their labels.
func PicturesFingerprint(pixels, labels string) string { return picturesMark + pixels + "-" + labels }

// SameData reports whether an earlier fingerprint is of the data that has this one now.
// Format 1 rounded resized pictures otherwise, so of its pixels only the number can be compared.
func SameData(now, earlier string) bool {
	sums, isPictures := strings.CutPrefix(now, picturesMark)
	if !isPictures || strings.HasPrefix(earlier, picturesMark) {
		return now == earlier
	}
	size, _, _ := strings.Cut(sums, ".")
	_, labels, _ := strings.Cut(sums, "-")
	return strings.HasPrefix(earlier, size+".") && strings.HasSuffix(earlier, "-"+labels)
}
