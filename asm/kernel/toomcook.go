package kernel

// matrix is a linear map, by rows.
type matrix [][]float64

func (m matrix) transposed() matrix {
	t := make(matrix, len(m[0]))
	for _, row := range m {
		for j, x := range row {
			t[j] = append(t[j], x)
		}
	}
	return t
}

// MaxPoints is the most products along one axis; with more, float32 is too coarse.
const MaxPoints = 8

// magnitudes holds the interpolation points, each used with both signs, by
// their number. 0.625 and 1.5 have a third of the error of the usual 1 and 2.
var magnitudes = [][]float64{{}, {1}, {0.625, 1.5}, {1, 0.5, 2}}

// toomCook holds the transforms that compute some outputs of a correlation
// with one product for each point:
//
//	outputs = output * ((weights * taps) . (input * inputs))
type toomCook struct {
	input, weights, output matrix
}

func newToomCook(outputs, taps int) toomCook {
	count := outputs + taps - 1
	var points []float64
	if count%2 == 0 {
		points = []float64{0}
	}
	for _, p := range magnitudes[(count-1)/2] {
		points = append(points, p, -p)
	}
	return toomCookAt(points, outputs, taps)
}

// toomCookAt interpolates at some points, and at infinity.
func toomCookAt(points []float64, outputs, taps int) (t toomCook) {
	count := len(points) + 1
	for i := range count {
		vanishing, scale := []float64{1}, 1.0 // the polynomial with a root at every other point
		for j, root := range points {
			if j != i {
				vanishing = timesRoot(vanishing, root)
				if i < len(points) {
					scale *= points[i] - root
				}
			}
		}
		t.input = append(t.input, append(vanishing, make([]float64, count-len(vanishing))...))
		t.weights = append(t.weights, powers(points, i, taps, 1/scale))
		t.output = append(t.output, powers(points, i, outputs, 1))
	}
	t.output = t.output.transposed()
	return t
}

// unscaleWeights moves each point's factor to the input's transform, which leaves the weights' fewer multiplications.
func (t toomCook) unscaleWeights() {
	for i, row := range t.weights[:len(t.weights)-1] {
		factor := row[0]
		for k := range row {
			row[k] /= factor
		}
		for k := range t.input[i] {
			t.input[i][k] *= factor
		}
	}
}

// timesRoot multiplies a polynomial, lowest power first, by x - root.
func timesRoot(p []float64, root float64) []float64 {
	product := make([]float64, len(p)+1)
	for i, c := range p {
		product[i] -= float64(root * c)
		product[i+1] += c
	}
	return product
}

// powers returns the row that evaluates a polynomial of n terms at point i.
func powers(points []float64, i, n int, scale float64) []float64 {
	row := make([]float64, n)
	if i == len(points) {
		row[n-1] = 1
		return row
	}
	power := 1.0
	for k := range row {
		row[k] = scale * power
		power *= points[i]
	}
	return row
}
