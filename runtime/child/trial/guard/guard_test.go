//go:build linux || darwin

package guard

import (
	"fmt"
	"testing"
	"unsafe"
)

func TestTheWordPastEachSideFaults(t *testing.T) {
	for side, word := range map[Side]int{Start: -1, End: 3} {
		err := Run(map[string][]float32{"x": {1, 2, 3}, "y": {4}}, side, func(arrays map[string][]float32) {
			arrays["y"][0] = *(*float32)(unsafe.Add(unsafe.Pointer(&arrays["x"][0]), 4*word))
		})
		if want := fmt.Sprintf(`fault at word %d of "x", which has 3`, word); fmt.Sprint(err) != want {
			t.Errorf("at the %s: got %v, want %s", side, err, want)
		}
	}
}
