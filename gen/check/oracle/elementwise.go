package oracle

func scaleForward(c call, y []float64) {
	channel := channelOf(c.Shape)
	for i, x := range c.inputs[0] {
		y[i] = c.weight[channel(i)] * x
	}
	addBias(c, y)
}

func scaleBackward(c call, dy []float64, into derivatives) {
	channel := channelOf(c.Shape)
	for i, x := range c.inputs[0] {
		into.weight[channel(i)] += dy[i] * x
		into.inputs[0][i] += dy[i] * c.weight[channel(i)]
	}
	biasBackward(c, dy, into)
}

func preluForward(c call, y []float64) {
	channel := channelOf(c.Shape)
	for i, x := range c.inputs[0] {
		y[i] = choose(x > 0, x, c.weight[channel(i)]*x)
	}
}

func preluBackward(c call, dy []float64, into derivatives) {
	channel := channelOf(c.Shape)
	for i, x := range c.inputs[0] {
		into.weight[channel(i)] += dy[i] * min(x, 0)
		into.inputs[0][i] += dy[i] * choose(x > 0, 1, c.weight[channel(i)])
	}
}

func mulForward(c call, y []float64) {
	a, b := c.inputs[0], c.inputs[1]
	shared := len(a) / len(b) // values of a for each of b
	for i := range y {
		y[i] = a[i] * b[i/shared]
	}
}

func mulBackward(c call, dy []float64, into derivatives) {
	a, b := c.inputs[0], c.inputs[1]
	shared := len(a) / len(b)
	for i, d := range dy {
		into.inputs[0][i] += d * b[i/shared]
		into.inputs[1][i/shared] += d * a[i]
	}
}
