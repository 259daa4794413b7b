package tensor

import "slices"

// MatMul multiplies matrices on the last two axes, and broadcasts the others.
func MatMul(a, b Tensor) Tensor {
	rows, depth, columns := a.Shape[len(a.Shape)-2], b.Shape[len(b.Shape)-2], b.Shape[len(b.Shape)-1]
	outer := Broadcast(a.Shape[:len(a.Shape)-2], b.Shape[:len(b.Shape)-2])
	a, b = a.Expand(slices.Concat(outer, []int{rows, depth})), b.Expand(slices.Concat(outer, []int{depth, columns}))
	Size([]int{len(a.Data), columns}) // bounds the work
	result := Generate(slices.Concat(outer, []int{rows, columns}), func(i int) (sum float64) {
		row := i / columns
		for k := range depth {
			sum += a.Data[row*depth+k] * b.Data[(row/rows*depth+k)*columns+i%columns]
		}
		return sum
	})
	result.Element = a.Element
	return result
}

// Reduce combines the values along some axes, which stay with size 1.
func (t Tensor) Reduce(axes []int, combine func([]float64) float64) Tensor {
	shape, rows := slices.Clone(t.Shape), t.Matrix(Others(axes, len(t.Shape)))
	for _, axis := range axes {
		shape[axis] = 1
	}
	count := rows.Shape[1]
	result := Generate(shape, func(i int) float64 { return combine(rows.Data[i*count:][:count]) })
	result.Element = t.Element
	return result
}

// IsUniform reports whether the tensor has values, and all are the same.
func (t Tensor) IsUniform() bool {
	return len(t.Data) > 0 && !slices.ContainsFunc(t.Data[1:], func(x float64) bool { return x != t.Data[0] })
}

// Compressed shrinks to size 1 each axis along which nothing changes.
func (t Tensor) Compressed() Tensor {
	for axis, length := range t.Shape {
		inner, same := Size(t.Shape[axis+1:]), length > 1
		for i := 0; same && i < len(t.Data); i++ {
			same = t.Data[i] == t.Data[i-i/inner%length*inner]
		}
		if same {
			t = t.Take(axis, []int{0})
		}
	}
	return t
}
