package oracle

import (
	"math"

	"kiln/spec"
)

// operand returns a function from the index of a result to that of the input's value which it reads.
func (c call) operand(input int) func(int) int { return repeating(c.Inputs[input], c.Shape) }

func sum(c call, add term) {
	for input := range c.inputs {
		from := c.operand(input)
		for to := range c.results() {
			add(to, input, from(to), 1)
		}
	}
}

// pairwise makes the rule of a function of two inputs, which returns its value and its slope by each.
func pairwise(f func(a, b float64) (y, byA, byB float64)) rule {
	return rule{
		forward: func(c call, y []float64) {
			a, b := c.operand(0), c.operand(1)
			for i := range y {
				y[i], _, _ = f(c.inputs[0][a(i)], c.inputs[1][b(i)])
			}
		},
		backward: func(c call, dy []float64, into derivatives) {
			a, b := c.operand(0), c.operand(1)
			for i, d := range dy {
				_, byA, byB := f(c.inputs[0][a(i)], c.inputs[1][b(i)])
				into.inputs[0][a(i)] += d * byA
				into.inputs[1][b(i)] += d * byB
			}
		},
	}
}

func difference(a, b float64) (y, byA, byB float64) { return a - b, 1, -1 }

func product(a, b float64) (y, byA, byB float64) { return a * b, b, a }

func quotient(a, b float64) (y, byA, byB float64) { return a / b, 1 / b, -a / (b * b) }

// above reports whether x replaces the largest value so far: the first of equals stays, and so does the first NaN.
func above(x, best float64) bool { return !math.IsNaN(best) && beats(x, best) }

func below(x, best float64) bool { return above(-x, -best) }

// extreme takes the second input where it is better than the first.
func extreme(better func(x, best float64) bool) func(call, term) {
	return func(c call, add term) {
		a, b := c.operand(0), c.operand(1)
		for to := range c.results() {
			if better(c.inputs[1][b(to)], c.inputs[0][a(to)]) {
				add(to, 1, b(to), 1)
			} else {
				add(to, 0, a(to), 1)
			}
		}
	}
}

func where(c call, add term) {
	condition, yes, no := c.operand(0), c.operand(1), c.operand(2)
	for to := range c.results() {
		if c.inputs[0][condition(to)] != 0 {
			add(to, 1, yes(to), 1)
		} else {
			add(to, 2, no(to), 1)
		}
	}
}

var comparisons = map[spec.Comparison]func(a, b float64) bool{
	spec.Equal:          func(a, b float64) bool { return a == b },
	spec.NotEqual:       func(a, b float64) bool { return a != b },
	spec.Less:           func(a, b float64) bool { return a < b },
	spec.LessOrEqual:    func(a, b float64) bool { return a <= b },
	spec.Greater:        func(a, b float64) bool { return a > b },
	spec.GreaterOrEqual: func(a, b float64) bool { return a >= b },
}

func compare(c call, y []float64) {
	a, b, holds := c.operand(0), c.operand(1), comparisons[c.Comparison]
	for i := range y {
		y[i] = indicator(holds(c.inputs[0][a(i)], c.inputs[1][b(i)]))
	}
}
