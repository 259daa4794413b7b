package passes_test

import (
	"slices"
	"testing"

	"kiln/asm/kernel"
	"kiln/asm/target"
	"kiln/gen/compiler/plan"
	"kiln/spec"
)

func does(op *plan.Op, what string) bool { return slices.Contains(op.What, what) }

func inPieces(op *plan.Op, direction plan.Direction) bool {
	core, ok := op.Core.(kernel.Winograd)
	return ok && op.Direction == direction && core.Tiling.Pieces(core.Window) > 1
}

// gen/check/conformance holds these networks against the oracle. This holds that they reach the code that they are for.
func TestChoices(t *testing.T) {
	for _, c := range []struct {
		network, layer, choice string
		made                   func(*plan.Op) bool
	}{
		{"pieces", "planar", "Winograd on planes", func(op *plan.Op) bool {
			core, ok := op.Core.(kernel.WinogradGradient)
			return ok && core.Tiling.Planar
		}},
		{"pieces", "planar", "a stored slope", func(op *plan.Op) bool {
			return does(op, "gelu gradient") && len(op.Operands()) == 1 && op.Operands()[0].Name == "planar bias slope"
		}},
		{"pieces", "strided", "Winograd with a stride", func(op *plan.Op) bool { return inPieces(op, plan.Forward) }},
		{"pieces", "strided", "Winograd in subgrids", func(op *plan.Op) bool { return inPieces(op, plan.Backward) }},
		{"pieces", "long", "Winograd on a long window", func(op *plan.Op) bool { return inPieces(op, plan.Forward) }},
		{"distant", "depthwise", "an activation made by a gradient's kernel", func(op *plan.Op) bool {
			return does(op, "input gradient") && does(op, "recompute")
		}},
		{"distant", "expand", "each sample's images together", func(op *plan.Op) bool {
			return op.Direction == plan.Forward && len(op.Stores) == 1 && op.Stores[0].To.Pitch > 0
		}},
		{"distant", "depthwise", "fetching for a later kernel", func(op *plan.Op) bool { return op.Schedule.Ahead != nil }},
		{"alone", "rows", "a weight gradient in bands of rows", func(op *plan.Op) bool {
			return does(op, "weight gradient") && !op.BySample && op.Stores[0].To.Slots > 1
		}},
		{"alone", "shared", "a gradient by shares of the filters", func(op *plan.Op) bool {
			core, ok := op.Core.(kernel.DenseGradient)
			return ok && core.Share < core.Filters
		}},
	} {
		net, err := spec.Load("../../check/conformance/testdata/" + c.network + ".yaml")
		if err != nil {
			t.Fatal(err)
		}
		p := planned(t, net, target.AVX512, plan.Train)
		if !slices.ContainsFunc(p.Ops, func(op *plan.Op) bool { return worksFor(op, c.layer) && c.made(op) }) {
			t.Errorf("layer %q: want %s, in\n%v", c.layer, c.choice, p)
		}
	}
}
