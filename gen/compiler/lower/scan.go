package lower

import (
	"slices"

	"kiln/asm/expr"
	"kiln/asm/kernel"
	"kiln/asm/target"
	"kiln/gen/compiler/graph"
	"kiln/gen/compiler/plan"
	"kiln/runtime/engine"
)

// scanner lowers a scan to one call of the engine's driver, with a part for each sweep and a subroutine for each step.
type scanner struct {
	*lowerer
	op      *plan.Op
	units   int
	tensors map[*graph.Value]*plan.Tensor

	// Of the current sweep.
	offsets map[*graph.Register]int
	pitch   int
}

// sharedRows is how many sequences fill a register tile, and hide the wait for weights that come from L2.
const sharedRows = 8

func (l *lowerer) scan(n *graph.Node, scan graph.Scan) (results []*value) {
	host := &plan.Host{Method: "Scan", Parts: len(scan.Sweeps)}
	s := &scanner{lowerer: l, op: &plan.Op{Host: host}, units: scan.Units, tensors: map[*graph.Value]*plan.Tensor{}}
	for _, v := range n.Out {
		t, result := l.resultOf(n.What, v)
		s.tensors[v], results = t, append(results, result)
		s.op.Stores = append(s.op.Stores, plan.Write{To: t})
	}
	s.op.Space = s.tensors[n.Out[0]].Size
	sweeps := plan.Literal{Type: "[]engine.Sweep"}
	for _, sweep := range scan.Sweeps {
		sweeps.Elements = append(sweeps.Elements, s.sweep(sweep, s.tensors[n.Out[0]]))
	}
	host.Args = []any{sweeps}
	s.estimate()
	l.emit(n.What, s.op)
	for _, v := range results {
		v.ready = len(l.Ops)
	}
	return results
}

// estimate turns the costs of one position of one sequence into those that the passes ask for.
func (s *scanner) estimate() {
	host, sequences, length := s.op.Host, s.op.Space[1], s.op.Space[2]
	host.Cycles *= float64(sequences * length)
	host.Weights.Rows = sequences * kernel.EnoughRows / sharedRows
	host.Weights.TaskWords = length * host.Weights.Words * s.ISA.MemoryWordsPerCycle / (2 * s.ISA.L2WordsPerCycle)
}

func (s *scanner) sweep(sweep graph.Sweep, along *plan.Tensor) plan.Literal {
	s.offsets, s.pitch = map[*graph.Register]int{}, 0
	starts, ends, steps := plan.Literal{Type: "[]engine.State"}, plan.Literal{Type: "[]engine.State"}, plan.Literal{Type: "[]engine.ScanStep"}
	for _, r := range sweep.Registers {
		s.offsets[r], s.pitch = s.pitch, s.pitch+s.ISA.Padded(r.Size)
		starts.Elements, ends.Elements = append(starts.Elements, s.state(r, r.Start)...), append(ends.Elements, s.state(r, r.End)...)
	}
	s.pitch = target.InOddLines(s.pitch)
	s.op.Host.Scratch = max(s.op.Host.Scratch, engine.ScanWidth*s.pitch)
	for _, step := range sweep.Steps {
		if step.Product != nil {
			steps.Elements = append(steps.Elements, s.product(step.Product))
		} else {
			steps.Elements = append(steps.Elements, s.formulas(step, sweep.Backward))
		}
	}
	return plan.Literal{
		Keys:     []string{"Backward", "Along", "Pitch", "Starts", "Ends", "Steps"},
		Elements: []any{sweep.Backward, along, s.pitch, starts, ends, steps},
	}
}

// state returns the engine.State of a span, if it has a value.
func (s *scanner) state(r *graph.Register, span graph.Span) []any {
	if span.Value == nil {
		return nil
	}
	t := s.tensorOf(span.Value)
	size := t.Size
	size[3] = r.Size
	share := t.Aliased(size, plan.Packed, [4]int{3: span.First}, plan.Unit)
	return []any{plan.Literal{Keys: []string{"View", "Register"}, Elements: []any{share, s.offsets[r]}}}
}

func (s *scanner) tensorOf(v *graph.Value) *plan.Tensor {
	if s.tensors[v] == nil {
		s.tensors[v] = s.read(s.vectors(s.values[v]))
	}
	return s.tensors[v]
}

func (s *scanner) read(t *plan.Tensor) *plan.Tensor {
	s.op.Inputs = append(s.op.Inputs, t)
	return t
}

func (s *scanner) register(r *graph.Register) kernel.View {
	return kernel.View{Buffer: kernel.Argument(0), Offset: s.offsets[r], Stride: [4]int{0: s.pitch, 3: 1}}
}

func (s *scanner) product(p *graph.ScanProduct) plan.Literal {
	c, to := s.convolutions[p.Convolution], s.register(p.To)
	weights := c.weights.Tensor
	if p.Transposed {
		weights = s.transposedWeights(c)
	}
	var bias *plan.Tensor
	if p.Bias != nil {
		bias = s.read(s.nhwc(s.values[p.Bias]))
	}
	core := kernel.StepProduct{Depth: p.From.Size, Columns: p.To.Size, In: s.register(p.From), Weights: s.read(weights).View(s.ISA)}
	s.op.Host.Cycles += core.Cycles(s.ISA, sharedRows/2)
	s.op.Host.Weights.Words += weights.Words(s.ISA)
	s.op.Operations += s.productOperations(weights)
	describe := func() kernel.Descriptor {
		result := kernel.Result
		if bias != nil {
			channels := bias.View(s.ISA)
			channels.Stride[0] = 0
			result = result.Add(expr.Leaf(channels))
		}
		if p.Accumulates {
			result = result.Add(expr.Leaf(to))
		}
		core.Epilogue.Stores = []kernel.Write{{To: to, Value: result}}
		return core
	}
	return plan.Literal{Keys: []string{"Run"}, Elements: []any{plan.Subroutine{Name: "step product", Describe: describe}}}
}

func (s *scanner) formulas(step graph.ScanStep, backward bool) plan.Literal {
	arrays, registers := plan.Literal{Type: "[]engine.View"}, map[*graph.Register]kernel.View{}
	for _, span := range step.Spans() {
		if span.Register != nil {
			registers[span.Register] = s.register(span.Register)
		} else if t := s.tensorOf(span.Value); !slices.Contains(arrays.Elements, any(t)) {
			arrays.Elements = append(arrays.Elements, t)
		}
	}
	view := func(span graph.Span) kernel.View {
		v := registers[span.Register]
		if t := s.tensors[span.Value]; t != nil {
			v = s.bundled(t, kernel.Argument(1+slices.Index(arrays.Elements, any(t))))
		}
		v.Offset, v.Exact = v.Offset+span.First, s.units%s.ISA.Lanes != 0
		return v
	}
	describe := func() kernel.Descriptor {
		m, merged := kernel.StepFormulas{Units: s.units, Ahead: map[any]int{}}, expr.Merge()
		withViews := expr.Substitute(func(span graph.Span) *expr.Expr { return expr.Leaf(view(span)) })
		for _, w := range step.Writes {
			m.Epilogue.Stores = append(m.Epilogue.Stores, kernel.Write{To: view(w.To), Value: merged(withViews(w.Formula))})
		}
		for i, t := range arrays.Elements {
			m.Ahead[kernel.Argument(1+i)] = s.ahead(t.(*plan.Tensor), backward)
		}
		return m
	}
	const cyclesPerWrite, callCycles = 8, 40
	s.op.Host.Cycles += float64(cyclesPerWrite*len(step.Writes)*s.ISA.Vectors(s.units) + callCycles)
	return plan.Literal{Keys: []string{"Arrays", "Run"}, Elements: []any{arrays, plan.Subroutine{Name: "gates", Describe: describe}}}
}

// bundled views one position of an array, with neighbouring sequences as the kernel's samples.
func (s *scanner) bundled(t *plan.Tensor, argument kernel.Argument) kernel.View {
	between := t.View(s.ISA).Stride[0]
	if t.Size[1] > 1 {
		between = t.View(s.ISA).Stride[1]
	}
	return kernel.View{Buffer: argument, Stride: [4]int{0: between, 3: 1}}
}

// ahead returns the words to a sweep's next position in an array, or 0 if that is likely to be in cache anyway.
func (s *scanner) ahead(t *plan.Tensor, backward bool) int {
	if !t.Ragged() && t.Words(s.ISA) < s.ISA.L1Words {
		return 0
	}
	pitch := t.Sequence(s.ISA, 0).Stride[0]
	if backward {
		return -pitch
	}
	return pitch
}
