package spec

// Operations returns the floating-point operations of predicting one sample. A multiply-add
// is two, convolution is direct, and a bias or an activation is one for each value.
func (l *Layer) Operations() int {
	count := 0
	if d := define(string(l.Kind)); d.operations != nil {
		count = d.operations(l)
	}
	if l.Activation.Name != "" {
		count += l.Shape.Size()
	}
	return count
}

func productOperations(l *Layer) int {
	perPosition := 2 * l.weightCount()
	if l.Bias {
		perPosition += l.Shape[0]
	}
	return perPosition * l.Shape[1:].Size()
}

func convTransposeOperations(l *Layer) int {
	count := 2 * l.weightCount() * l.Inputs[0][1:].Size()
	if l.Bias {
		count += l.Shape.Size()
	}
	return count
}

func matMulOperations(l *Layer) int { return 2 * l.Shape.Size() * l.Inputs[0][len(l.Shape)-1] }

func (w Window) cells() int { return w[0].Kernel * w[1].Kernel }

func poolOperations(l *Layer) int { return l.Shape.Size() * l.Window.cells() }

func joinOperations(l *Layer) int { return l.Shape.Size() * (len(l.From) - 1) }

func perInputValue(count int) func(*Layer) int {
	return func(l *Layer) int { return count * l.Inputs[0].Size() }
}

// Operations returns the sum of the layers' operations.
func (n *Network) Operations() int {
	total := 0
	for _, l := range n.Layers {
		total += l.Operations()
	}
	return total
}
