package suggest

import (
	"archive/zip"
	"slices"
	"testing"

	"kiln/runtime/data/datatest"
)

func TestTimesAreRefusedUntilTheirOffsetIsSubtracted(t *testing.T) {
	const n = 61
	file := func(offset float64, ragged bool) string {
		x, y := make([]float64, 0, 2*n), make([]uint8, n)
		for i := range n {
			x, y[i] = append(x, offset+float64(i), 0), uint8(2*i/n)
		}
		arrays := map[string][]byte{"x": datatest.Npy(t, "<f8", []int{n, 2}, x), "y": datatest.Npy(t, "|u1", []int{n}, y)}
		if ragged {
			arrays["lengths"] = datatest.Npy(t, "|u1", []int{n}, slices.Repeat([]uint8{1}, n))
		}
		return datatest.File(t, "times.npz", datatest.Npz(t, zip.Store, arrays))
	}
	for noun, ragged := range map[string]bool{"column": false, "channel": true} {
		_, err := Spec(Request{Path: file(1.7e9, ragged)})
		datatest.Refused(t, err, "times.npz: "+noun+" 0 ", "lost in float32", "subtract 1700000000 from")
		if net, text := suggested(t, Request{Path: file(0, ragged)}); int(net.Input().Mean[0]+0.5) != 30 {
			t.Errorf("unexpected spec:\n%s", text)
		}
	}
}
