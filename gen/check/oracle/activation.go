package oracle

import (
	"math"
	"slices"

	"kiln/spec"
)

// curve returns an activation's value and slope at x. At a kink the slope is PyTorch's.
type curve func(x, alpha, beta float64) (y, slope float64)

var curves = map[string]curve{
	spec.ReLU:      func(x, _, _ float64) (float64, float64) { return max(x, 0), indicator(x > 0) },
	spec.ReLU6:     func(x, _, _ float64) (float64, float64) { return hold(x, 0, 6) },
	spec.Clip:      hold,
	spec.LeakyReLU: func(x, a, _ float64) (float64, float64) { return choose(x > 0, x, a*x), choose(x > 0, 1, a) },
	spec.Sigmoid:   func(x, _, _ float64) (float64, float64) { return sigmoid(x), sigmoid(x) * sigmoid(-x) },
	spec.Tanh: func(x, _, _ float64) (float64, float64) {
		y := math.Tanh(x)
		return y, 1 - y*y
	},
	spec.GELU: func(x, _, _ float64) (float64, float64) {
		return gated(x, math.Erfc(-x/math.Sqrt2)/2, math.Exp(-x*x/2)/(math.Sqrt2*math.SqrtPi))
	},
	spec.GELUTanh: func(x, _, _ float64) (float64, float64) {
		const scale, cubic = math.Sqrt2 / math.SqrtPi, 0.044715
		t := math.Tanh(scale * (x + cubic*x*x*x))
		return gated(x, (1+t)/2, (1-t*t)/2*scale*(1+3*cubic*x*x))
	},
	spec.SiLU: func(x, _, _ float64) (float64, float64) {
		gate := sigmoid(x)
		return gated(x, gate, gate*(1-gate))
	},
	spec.HardSwish: func(x, _, _ float64) (float64, float64) {
		gate, inside := hold(x/6+0.5, 0, 1)
		return gated(x, gate, inside/6)
	},
	spec.HardSigmoid: func(x, a, b float64) (float64, float64) {
		y, inside := hold(a*x+b, 0, 1)
		return y, a * inside
	},
	spec.Step:     func(x, _, _ float64) (float64, float64) { return choose(math.IsNaN(x), x, indicator(x >= 0)), 0 },
	spec.ELU:      func(x, a, _ float64) (float64, float64) { return selu(x, a, 1) },
	spec.SELU:     selu,
	spec.Softplus: func(x, _, _ float64) (float64, float64) { return softplus(x), sigmoid(x) },
	spec.Softsign: func(x, _, _ float64) (float64, float64) {
		divisor := 1 + math.Abs(x)
		return x / divisor, 1 / (divisor * divisor)
	},
	spec.Mish: func(x, _, _ float64) (float64, float64) {
		t := math.Tanh(softplus(x))
		return gated(x, t, (1-t*t)*sigmoid(x))
	},
	spec.Linear:     func(x, a, b float64) (float64, float64) { return a*x + b, a },
	spec.Abs:        func(x, _, _ float64) (float64, float64) { return math.Abs(x), indicator(x > 0) - indicator(x < 0) },
	spec.Exp:        func(x, _, _ float64) (float64, float64) { return math.Exp(x), math.Exp(x) },
	spec.Log:        func(x, _, _ float64) (float64, float64) { return math.Log(x), 1 / x },
	spec.Sqrt:       func(x, _, _ float64) (float64, float64) { return math.Sqrt(x), 0.5 / math.Sqrt(x) },
	spec.Reciprocal: func(x, _, _ float64) (float64, float64) { return 1 / x, -1 / (x * x) },
	spec.Erf:        func(x, _, _ float64) (float64, float64) { return math.Erf(x), 2 / math.SqrtPi * math.Exp(-x*x) },
	spec.Floor:      func(x, _, _ float64) (float64, float64) { return math.Floor(x), 0 },
	spec.Round:      func(x, _, _ float64) (float64, float64) { return math.RoundToEven(x), 0 },
}

func choose(condition bool, yes, no float64) float64 {
	if condition {
		return yes
	}
	return no
}

func indicator(condition bool) float64 { return choose(condition, 1, 0) }

func sigmoid(x float64) float64 { return 1 / (1 + math.Exp(-x)) }

func softplus(x float64) float64 { return max(x, 0) + math.Log1p(math.Exp(-math.Abs(x))) }

func hold(x, least, most float64) (y, slope float64) {
	return min(max(x, least), most), indicator(x > least && x < most)
}

func selu(x, alpha, scale float64) (y, slope float64) {
	return scale * choose(x > 0, x, alpha*math.Expm1(x)), scale * choose(x > 0, 1, alpha*math.Exp(x))
}

// gated is x times a gate, by the product rule.
func gated(x, gate, gateSlope float64) (y, slope float64) { return x * gate, gate + x*gateSlope }

// Activate applies an activation to one value. To softmax, that is a single channel.
func Activate(a spec.Activation, x float64) float64 {
	a.Axis = 0
	return activate(a, spec.Shape{1}, []float64{x})[0]
}

func activate(a spec.Activation, shape spec.Shape, x []float64) []float64 {
	if a.Name == "" {
		return x
	}
	y := make([]float64, len(x))
	if f, elementwise := curves[a.Name]; elementwise {
		for i := range x {
			y[i], _ = f(x[i], a.Alpha, a.Beta)
		}
		return y
	}
	eachLine(shape, a.Axis, len(x), func(_ int, line []int) {
		largest, total := math.Inf(-1), 0.0
		for _, i := range line {
			largest = max(largest, x[i])
		}
		for _, i := range line {
			total += math.Exp(x[i] - largest)
		}
		for _, i := range line {
			y[i] = choose(a.Name == spec.Softmax, math.Exp(x[i]-largest)/total, x[i]-largest-math.Log(total))
		}
	})
	return y
}

// deactivate turns derivatives by an activation's results y into derivatives by its inputs x.
func deactivate(a spec.Activation, shape spec.Shape, x, y, dy []float64) []float64 {
	dx := slices.Clone(dy)
	if f, elementwise := curves[a.Name]; elementwise {
		for i := range x {
			_, slope := f(x[i], a.Alpha, a.Beta)
			dx[i] *= slope
		}
	} else if a.Name != "" {
		eachLine(shape, a.Axis, len(x), func(_ int, line []int) {
			total := 0.0
			for _, i := range line {
				total += dy[i] * choose(a.Name == spec.Softmax, y[i], 1)
			}
			for _, i := range line {
				dx[i] = choose(a.Name == spec.Softmax, y[i]*(dy[i]-total), dy[i]-math.Exp(y[i])*total)
			}
		})
	}
	return dx
}
