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
