package serve

import (
	"slices"

	"kiln/runtime/model"
)

// port describes a tensor that the model takes or gives.
type port struct {
	Name     string `json:"name"`
	Datatype string `json:"datatype"`
	Shape    []int  `json:"shape"` // of one sample, until batch adds their axis
}

// anySamples stands for the batch size in metadata.
const anySamples = -1

func (p port) batch(samples int) port {
	p.Shape = slices.Concat([]int{samples}, p.Shape)
	return p
}

// output is a tensor that the model can answer with.
type output struct {
	port
	// elements returns one sample's, as a slice of strings or of numbers of the port's datatype.
	elements func(lastLayer []float32, p model.Prediction) any
}

func inputsOf(about model.Description) []port { return []port{{"input", fp32, about.InputShape}} }

// outputsOf lists the last layer's values, then the parts of a prediction.
func outputsOf(about model.Description) []output {
	last := output{port{"output", fp32, about.OutputShape}, func(values []float32, _ model.Prediction) any { return values }}
	if about.Task == model.Regress {
		return []output{last, {port{"value", fp32, about.OutputShape}, func(_ []float32, p model.Prediction) any { return p.Values }}}
	}
	return []output{
		last,
		{port{"label", bytesType, nil}, func(_ []float32, p model.Prediction) any { return []string{p.Label} }},
		{port{"probabilities", fp32, []int{len(about.Classes)}}, func(_ []float32, p model.Prediction) any { return p.Scores }},
	}
}
