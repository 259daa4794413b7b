package importer

import (
	"slices"

	"kiln/gen/onnx/tensor"
)

// The operators that trade an image's size for channels.

func (n *node) block() int {
	block := n.int("blocksize", 0)
	if n.rank() != 4 || block < 1 {
		tensor.Fail("blocks of %d do not fit the shape %v", block, shapeOf(n.input(0)))
	}
	return block
}

func depthToSpace(n *node) value {
	block := n.block()
	channels := shapeOf(n.input(0))[1] / block / block
	parts, order := []int{block, block, channels}, []int{0, 3, 4, 1, 5, 2}
	if n.text("mode", "DCR") == "CRD" {
		parts, order = []int{channels, block, block}, []int{0, 1, 4, 2, 5, 3}
	}
	blocks := n.regrouped(n.input(0), func(shape []int) []int { return slices.Concat(shape[:1], parts, shape[2:]) })
	return n.regrouped(n.transposed(blocks, order...), func(s []int) []int { return []int{s[0], channels, s[2] * block, s[4] * block} })
}

// spaceToDepth is a join of subgrids, so that a convolution after it can read the image itself.
func spaceToDepth(n *node) value {
	block, shape := n.block(), shapeOf(n.input(0))
	if shape[2]%block != 0 || shape[3]%block != 0 || block > largestBlock {
		tensor.Fail("blocks of %d do not fit the shape %v", block, shape)
	}
	var parts []value
	for cell := range block * block {
		rows := n.taken(n.input(0), 2, sliced(shape[2], cell/block, shape[2], block))
		parts = append(parts, n.taken(rows, 3, sliced(shape[3], cell%block, shape[3], block)))
	}
	return n.joined(1, parts...)
}
