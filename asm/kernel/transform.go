package kernel

import (
	"math"
	"slices"

	"kiln/asm/vec"
)

// transform computes y * in * transpose(x) for a small grid of vectors. Only
// the first rows and columns of in are read; the rest count as zero.
func (g *generator) transform(y, x matrix, rows, columns int, in func(i, j int) vec.Value, out func(i int, row []vec.Value)) {
	g.transformIn(floats, y, x, rows, columns, in, out)
}

// transformIn is transform for any kind of number.
func (g *generator) transformIn(n numbers, y, x matrix, rows, columns int, in func(i, j int) vec.Value, out func(i int, row []vec.Value)) {
	half, down, along := make([][]vec.Value, len(y)), g.combiner(n), g.combiner(n)
	for j := range columns {
		g.transformLine(rows, func() {
			column := make([]vec.Value, rows)
			for i := range column {
				column[i] = in(i, j)
			}
			for i, v := range down.apply(y, column) {
				half[i] = append(half[i], v)
			}
		})
	}
	for i, row := range half {
		g.transformLine(columns, func() { out(i, along.apply(x, row)) })
	}
}

func (g *generator) transformLine(points int, body func()) {
	if points > 2 {
		g.recurring("transform", body)
	} else {
		body()
	}
}

// combiner makes sums of multiples of vectors. It keeps the factors in registers
// if there are enough: loading one for each multiply-add would bound its speed.
type combiner struct {
	*generator
	numbers
	factors map[float32]vec.Value
	shifted map[term]vec.Value
}

func (g *generator) combiner(n numbers) combiner {
	return combiner{g, n, map[float32]vec.Value{}, map[term]vec.Value{}}
}

func (g combiner) factor(x float64) vec.Value {
	if g.factors[float32(x)] == 0 || g.Registers < 4*MaxPoints {
		g.factors[float32(x)] = g.Word(g.word(x))
	}
	return g.factors[float32(x)]
}

type term struct {
	factor float64
	value  vec.Value
}

func near(a, b float64) bool { return math.Abs(a-b) < 1e-12 }

// mirrored reports whether b is a with every other sign changed, as the rows
// for the points p and -p are. kept is the first position that keeps its sign.
func mirrored(a, b []float64, kept int) bool {
	for k := range a {
		if !near(b[k], float64(a[k]*float64(1-(k+kept)%2*2))) {
			return false
		}
	}
	return len(a) > 1
}

// apply multiplies a matrix by a list of vectors, sharing the work that a pair
// of mirrored columns or rows has in common.
func (g combiner) apply(m matrix, in []vec.Value) []vec.Value {
	columns := m.transposed()
	terms := make([][]term, len(m))
	paired := false
	for j := 0; j < len(in); j++ {
		byParity := [2]vec.Value{in[j], in[j]}
		pair := j+1 < len(in) && len(columns) > len(m) && mirrored(columns[j], columns[j+1], 0)
		if pair {
			byParity = [2]vec.Value{g.Do(g.add, in[j], in[j+1]), g.Do(g.sub, in[j], in[j+1])}
		}
		for i, factor := range columns[j] {
			terms[i] = append(terms[i], term{factor, byParity[i%2]})
		}
		if pair {
			j, paired = j+1, true
		}
	}
	out := make([]vec.Value, len(m))
	for i := 0; i < len(m); i++ {
		kept := -1
		if !paired && i+1 < len(m) {
			kept = slices.IndexFunc([]int{0, 1}, func(kept int) bool { return mirrored(m[i], m[i+1], kept) })
		}
		if kept < 0 {
			out[i] = g.combine(terms[i]...)
			continue
		}
		var even, odd []term
		for j, t := range terms[i] {
			if j%2 == kept {
				even = append(even, t)
			} else {
				odd = append(odd, t)
			}
		}
		e, o := g.factored(even), g.factored(odd)
		if !near(e.factor, 1) && !near(math.Abs(o.factor), 1) {
			e = term{1, g.combine(e)}
		}
		if g.numbers != floats && o.factor > 1 { // with no multiply-add, the two rows had better share the product
			o = term{1, g.combine(o)}
		}
		out[i], out[i+1] = g.combine(e, o), g.combine(e, term{-o.factor, o.value})
		i++
	}
	return out
}

func nonzero(terms []term) []term {
	return slices.DeleteFunc(slices.Clone(terms), func(t term) bool { return near(t.factor, 0) })
}

// factored returns a sum as one term, which leaves a multiplication for its user to fuse.
func (g combiner) factored(terms []term) term {
	terms = nonzero(terms)
	if len(terms) == 0 {
		return term{}
	}
	common := terms[len(terms)-1].factor
	if slices.ContainsFunc(terms, func(t term) bool { return near(t.factor, 1) || !g.holds(t.factor/common) }) {
		common = 1
	}
	for i := range terms {
		terms[i].factor /= common
	}
	return term{common, g.combine(terms...)}
}

// combine sums terms in one operation for each after the first.
func (g combiner) combine(terms ...term) vec.Value {
	terms = nonzero(terms)
	if len(terms) == 0 {
		return g.Const(0)
	}
	first := max(0, slices.IndexFunc(terms, func(t term) bool { return near(t.factor, 1) }))
	sum := terms[first].value
	if !near(terms[first].factor, 1) {
		sum = g.times(sum, terms[first].factor)
	}
	for _, t := range slices.Delete(terms, first, first+1) {
		switch {
		case near(t.factor, 1):
			sum = g.Do(g.add, sum, t.value)
		case near(t.factor, -1):
			sum = g.Do(g.sub, sum, t.value)
		case g.numbers == floats:
			sum = g.Do(vec.MulAdd, t.value, g.factor(t.factor), sum)
		case t.factor < 0:
			sum = g.Do(g.sub, sum, g.times(t.value, -t.factor))
		default:
			sum = g.Do(g.add, sum, g.times(t.value, t.factor))
		}
	}
	return sum
}

func (g combiner) times(v vec.Value, factor float64) vec.Value {
	fraction, exponent := math.Frexp(factor)
	if g.numbers != ints || fraction != 0.5 {
		return g.Do(g.mul, v, g.factor(factor))
	}
	if g.shifted[term{factor, v}] == 0 { // some processors multiply integers slowly
		g.shifted[term{factor, v}] = g.DoWith(vec.ShiftLeft, exponent-1, v)
	}
	return g.shifted[term{factor, v}]
}
