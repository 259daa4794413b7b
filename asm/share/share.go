// Package share lets a back end write once the straight code that recurs in a
// file. The copies differ only in their addresses, since every stride is baked
// in; this package recovers the strides, to be the shared code's parameters.
package share

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Block is straight code, and all of its uses.
type Block struct {
	Name     string
	Pointers []int // for each access to memory, the pointer that it goes through; they count up from 0
	Uses     []*Use

	Offsets []Offset // for each access, from its pointer's start; Fit sets them
}

// Use is one copy of a block.
type Use struct {
	*Block
	offsets []int // for each access, from its pointer

	Starts, Strides []int // the arguments, which Fit sets: an offset for each pointer, and the strides
}

// Offset is a constant plus a multiple of each stride.
type Offset struct {
	Const int
	Steps []int // nil if it is constant
}

// Stride names one of a block's strides.
func Stride(i int) string { return "s" + strconv.Itoa(i) }

// String writes the offset as Go and its assembler take it.
func (o Offset) String() string {
	var text strings.Builder
	for i, step := range o.Steps {
		switch {
		case step == 1:
			fmt.Fprintf(&text, "+%s", Stride(i))
		case step > 1:
			fmt.Fprintf(&text, "+%d*%s", step, Stride(i))
		}
	}
	if o.Const != 0 || text.Len() == 0 {
		fmt.Fprintf(&text, "%+d", o.Const)
	}
	return strings.TrimPrefix(text.String(), "+")
}

// Blocks collects the blocks of a file. The zero value is empty.
type Blocks struct {
	All   []*Block
	known map[string]*Block
	named map[string]int
}

// Add records a use of some code, whose text must leave out its addresses. A new block is named after a purpose.
func (b *Blocks) Add(purpose, code string, pointers, offsets []int) *Use {
	if b.known == nil {
		b.known, b.named = map[string]*Block{}, map[string]int{}
	}
	key := fmt.Sprint(pointers, code)
	block := b.known[key]
	if block == nil {
		b.named[purpose]++
		block = &Block{Name: fmt.Sprint(purpose, " ", b.named[purpose]), Pointers: pointers}
		b.known[key], b.All = block, append(b.All, block)
	}
	use := &Use{Block: block, offsets: offsets}
	block.Uses = append(block.Uses, use)
	return use
}

// Fit finds the offsets and arguments that give every use its own addresses.
// Each pointer starts at its lowest access in the first use, so no constant offset is negative.
func (b *Block) Fit() {
	b.Offsets = make([]Offset, len(b.Pointers))
	var accesses [][]int // by pointer
	for access, pointer := range b.Pointers {
		if pointer == len(accesses) {
			accesses = append(accesses, nil)
		}
		accesses[pointer] = append(accesses[pointer], access)
	}
	var grid grid
	for _, own := range accesses {
		slices.SortStableFunc(own, func(i, j int) int { return b.Uses[0].offsets[i] - b.Uses[0].offsets[j] })
		start := b.across(own[0])
		for _, access := range own {
			b.Offsets[access] = grid.place(b.across(access).minus(start))
		}
		for i, use := range b.Uses {
			use.Starts = append(use.Starts, start[i])
		}
	}
	for _, stride := range grid.strides {
		for i, use := range b.Uses {
			use.Strides = append(use.Strides, stride[i])
		}
	}
}

func (b *Block) across(access int) (offsets series) {
	for _, use := range b.Uses {
		offsets = append(offsets, use.offsets[access])
	}
	return offsets
}
