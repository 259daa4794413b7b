package tables

import (
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

func TestSimpleNumbersAreTheStandardLibrarys(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 100_000 {
		const characters = "-+e..00001234567890123456789"
		text := make([]byte, random.IntN(20))
		for i := range text {
			text[i] = characters[random.IntN(len(characters))]
		}
		want, err := strconv.ParseFloat(string(text), 64)
		for _, decimal := range []string{".", ","} {
			got, ok := notation{decimal: decimal}.simple(strings.ReplaceAll(string(text), ".", decimal))
			if ok != (err == nil && math.Abs(want) <= math.MaxFloat32) || ok && math.Float64bits(got) != math.Float64bits(want) {
				t.Fatalf("%q with the mark %q is %v (%t), want %v (%v)", text, decimal, got, ok, want, err)
			}
		}
	}
}
