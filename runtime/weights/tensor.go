// Package weights reads and writes safetensors files.
package weights

// Tensor is an array of values in row-major order.
type Tensor struct {
	Shape []int
	Data  []float32
}

// Tensors holds tensors by name.
type Tensors map[string]Tensor

// File is the content of a weights file.
type File struct {
	Tensors  Tensors
	Metadata map[string]string
}
