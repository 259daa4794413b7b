package share_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"kiln/asm/share"
)

func TestStridesOfAnArrayAreRecovered(t *testing.T) {
	var blocks share.Blocks
	for _, a := range []struct{ start, row, column int }{{0, 1000, 16}, {-64, 777, 32}, {8, 5000, 24}} {
		var offsets []int
		for row := range 3 {
			for column := range 2 {
				offsets = append(offsets, a.start+row*a.row+column*a.column)
			}
		}
		blocks.Add("tile", "code", make([]int, 7), append(offsets, a.start+a.row+4))
	}
	block := blocks.All[0]
	block.Fit()
	got := fmt.Sprint(len(blocks.All), block.Offsets, block.Uses[1].Starts, block.Uses[1].Strides)
	if want := "1 [0 s0 s1 s0+s1 2*s1 s0+2*s1 s1+4] [-64] [32 777]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestEveryUseGetsItsOwnAddresses(t *testing.T) {
	random, pointers := rand.New(rand.NewPCG(1, 1)), []int{0, 1, 0, 2, 1, 0, 0, 1, 2, 0}
	for trial := range 500 {
		var blocks share.Blocks
		wanted := make([][]int, 1+trial%4)
		for i := range wanted {
			for range pointers {
				wanted[i] = append(wanted[i], random.IntN(7)-3) // few values, so that they coincide
			}
			blocks.Add("any", "code", pointers, wanted[i])
		}
		blocks.All[0].Fit()
		for i, use := range blocks.All[0].Uses {
			for access, offset := range use.Offsets {
				got := use.Starts[pointers[access]] + offset.Const
				for k, step := range offset.Steps {
					got += step * use.Strides[k]
				}
				if got != wanted[i][access] || offset.Steps == nil && offset.Const < 0 {
					t.Fatalf("%v: access %d of use %d is %v, which gives %d", wanted, access, i, offset, got)
				}
			}
		}
	}
}
