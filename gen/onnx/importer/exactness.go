package importer

import (
	"math"
	"slices"

	"kiln/gen/onnx/onnxpb"
	"kiln/gen/onnx/tensor"
	"kiln/spec"
)

// exactness is what is known of a signal's whole numbers, which float32 rounds beyond spec.MaxWhole.
// Where a bound cannot rule that out, the network checks, and the outputs that depend on it become NaN.
type exactness struct {
	bound  float64   // on its magnitude
	latest []*signal // if one of these passes the limit, it is still as near as a float would be
	relied []*signal // if one of these does, it may be anything
}

// boundOf returns a magnitude that a whole value cannot pass.
func boundOf(x value) float64 {
	element := elementOf(x)
	if element.IsFloat() {
		return math.Inf(1)
	}
	if t, ok := x.(tensor.Tensor); ok {
		return folding(0, func(bound, x float64) float64 { return max(bound, math.Abs(x)) })(t.Data)
	}
	if r := narrowRanges[element]; isNarrow(element) {
		return max(-r.least, r.least+r.count-1)
	}
	if element == onnxpb.Element_BOOL {
		return 1
	}
	return x.(*signal).bound
}

// inherited is the exactness of a value that only picks from some others.
func inherited(operands []value) (e exactness) {
	for _, x := range operands {
		e.bound = max(e.bound, boundOf(x))
		if s, ok := x.(*signal); ok {
			e.latest, e.relied = union(e.latest, s.latest), union(e.relied, s.relied)
		}
	}
	return e
}

func union(a, b []*signal) []*signal {
	all := slices.Concat(a, b)
	slices.SortFunc(all, func(a, b *signal) int { return a.serial - b.serial })
	return slices.Compact(all)
}

// needEveryDigit notes a step that can turn a rounding into any error.
func (e *exactness) needEveryDigit() { e.latest, e.relied = nil, union(e.relied, e.latest) }

// bounded gives a result its bound. If that is too high, it has peak checked, which no step towards the result exceeds.
func bounded(result value, bound float64, peak func() value) value {
	s, ok := result.(*signal)
	if !ok {
		return result
	}
	if s.bound = bound; !(bound <= spec.MaxWhole) {
		s.bound, s.latest = math.Inf(1), union(s.latest, []*signal{peak().(*signal)})
	}
	return s
}

// atMost gives a bound to a result that is exact if its operands are.
func atMost(result value, bound float64) value {
	if s, ok := result.(*signal); ok {
		s.bound = bound
	}
	return result
}

// arithmeticBound is that of a sum, difference, product or power.
func arithmeticBound(s *signal) float64 {
	switch a := boundOf(s.operands[0]); s.op {
	case "Add", "Sub":
		return a + boundOf(s.operands[1])
	case "Mul":
		return a * boundOf(s.operands[1])
	default:
		return math.Pow(max(a, 1), boundOf(s.operands[1]))
	}
}

func (n *node) magnitude(x value) value {
	if t, ok := x.(tensor.Tensor); ok {
		return n.retyped(t.Map(math.Abs), float)
	}
	return n.by(spec.Abs, n.retyped(x, float))
}

// wholeSum checks the sum of magnitudes, since terms may cancel after a partial sum was rounded.
func (n *node) wholeSum(x value, axes []int) value {
	total, terms := n.reduce("ReduceSum", x, axes), tensor.Size(tensor.Pick(shapeOf(x), axes))
	if terms == 1 {
		return total
	}
	return bounded(total, boundOf(x)*float64(terms), func() value { return n.reduce("ReduceSum", n.magnitude(x), axes) })
}

// wholeProduct is wholeSum for matrices.
func (n *node) wholeProduct(a, b value) value {
	result, terms := n.multiply(a, b), shapeOf(a)[len(shapeOf(a))-1]
	return bounded(result, boundOf(a)*boundOf(b)*float64(terms), func() value { return n.multiply(n.magnitude(a), n.magnitude(b)) })
}

// guarded makes an output's layer NaN for a sample in which a whole number behind it may have been rounded.
func (t *translation) guarded(l *layer, output value) *layer {
	s, ok := output.(*signal)
	if !ok {
		return l
	}
	one := spec.Shape{1}
	var peak *layer
	for _, checked := range union(s.latest, s.relied) {
		if checked == s {
			continue // its port checks it
		}
		v := t.activateView(t.lower(checked), spec.Activation{Name: spec.Abs})
		if v.size() > 1 {
			v = t.reduceView("ReduceMax", v, tensor.Range(0, len(v.shape())))
		}
		if own := t.arrange(v, one); peak == nil {
			peak = own
		} else {
			peak = t.add(spec.Layer{Kind: spec.Max, Shape: one}, peak, own)
		}
	}
	if peak == nil {
		return l
	}
	fits := t.add(spec.Layer{Kind: spec.Compare, Comparison: spec.Less, Shape: one}, peak, t.constant(one, []float64{spec.MaxWhole}))
	oneOrNaN := t.add(spec.Layer{Kind: spec.Div, Shape: one}, fits, fits)
	return t.add(spec.Layer{Kind: spec.Mul, Shape: l.Shape}, l, oneOrNaN)
}
