package data

import "testing"

func TestFormat1PicturesAreKnownByTheirNumberAndLabels(t *testing.T) {
	now := PicturesFingerprint("c0.11111111", "10.22222222")
	for earlier, same := range map[string]bool{
		now: true, PicturesFingerprint("c0.33333333", "10.22222222"): false,
		"c0.33333333-10.22222222": true, "c00.11111111-10.22222222": false, "c0.11111111-10.33333333": false,
	} {
		if SameData(now, earlier) != same {
			t.Errorf("%s: want %v", earlier, same)
		}
	}
	if SameData("c0.11111111-10.22222222", "c0.33333333-10.22222222") {
		t.Error("other arrays are taken for the same")
	}
}
