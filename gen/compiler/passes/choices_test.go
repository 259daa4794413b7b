package passes_test

import (
	"slices"
	"testing"

	"kiln/asm/isa"
	"kiln/asm/kernel"
	"kiln/gen/compiler/ir"
	"kiln/spec"
)

func does(op *ir.Op, what string) bool { return slices.Contains(op.What, what) }

func inPieces(op *ir.Op, direction ir.Direction) bool {
	core, ok := op.Core.(kernel.Winograd)
	return ok && op.Direction == direction && core.Tiling.Pieces(core.Window) > 1
}

// gen/check/conformance holds these networks against the oracle. This holds that they reach the code that they are for.
func TestChoices(t *testing.T) {
	for _, c := range []struct {
		network, layer, choice string
		made                   func(*ir.Op) bool
	}{
		{"pieces", "planar", "Winograd on planes", func(op *ir.Op) bool {
			core, ok := op.Core.(kernel.WinogradGradient)
			return ok && core.Tiling.Planar
		}},
		{"pieces", "planar", "a stored slope", func(op *ir.Op) bool {
			return does(op, "gelu gradient") && len(op.Operands()) == 1 && op.Operands()[0].Name == "planar bias slope"
		}},
		{"pieces", "strided", "Winograd with a stride", func(op *ir.Op) bool { return inPieces(op, ir.Forward) }},
		{"pieces", "strided", "Winograd in phases", func(op *ir.Op) bool { return inPieces(op, ir.Backward) }},
		{"pieces", "long", "Winograd on a long window", func(op *ir.Op) bool { return inPieces(op, ir.Forward) }},
		{"distant", "depthwise", "an activation made by a gradient's kernel", func(op *ir.Op) bool {
			return does(op, "input gradient") && does(op, "recompute")
		}},
		{"distant", "expand", "each sample's images together", func(op *ir.Op) bool {
			return op.Direction == ir.Forward && len(op.Stores) == 1 && op.Stores[0].To.Pitch > 0
		}},
		{"distant", "depthwise", "fetching for a later kernel", func(op *ir.Op) bool { return op.Schedule.Ahead != nil }},
		{"alone", "rows", "a weight gradient in bands of rows", func(op *ir.Op) bool {
			return does(op, "weight gradient") && !op.BySample && op.Stores[0].To.Slots > 1
		}},
		{"alone", "shared", "a gradient by shares of the filters", func(op *ir.Op) bool {
			core, ok := op.Core.(kernel.DenseGradient)
			return ok && core.Share < core.Filters
		}},
	} {
		net, err := spec.Load("../../check/conformance/testdata/" + c.network + ".yaml")
		if err != nil {
			t.Fatal(err)
		}
		p := plan(t, net, isa.AVX512, ir.Train)
		if !slices.ContainsFunc(p.Ops, func(op *ir.Op) bool { return worksFor(op, c.layer) && c.made(op) }) {
			t.Errorf("layer %q: want %s, in\n%v", c.layer, c.choice, p)
		}
	}
}
