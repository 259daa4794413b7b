// Package quantize turns float32 weights into int8 ones, with scales fitted to
// the user's data, and measures what that costs.
package quantize

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"kiln/gen/compiler"
	"kiln/gen/emit/describe"
	"kiln/gen/parameters"
	"kiln/runtime/child/train"
	"kiln/runtime/data"
	"kiln/runtime/model"
	"kiln/runtime/model/score"
	"kiln/runtime/weights"
	"kiln/spec"
)

// leastGain is the estimated speed-up that makes a layer worth its rounding errors.
const leastGain = 1.1

// Options is what the command line says.
type Options struct {
	Data, Test string  // Test may be empty: then Data's test part is used or, failing that, Data itself
	MaxLoss    float64 // as Result.Loss counts it
	All        bool    // quantise layers that it makes no faster, too
	Note       func(string)
}

// Run quantises a network's float32 weights. Every choice is made on the
// training part. The caller judges the result, whose loss may exceed MaxLoss.
func Run(net *spec.Network, file *weights.File, options Options) (*Result, error) {
	r := &run{Options: options, net: net, network: describe.Network(net, file.Tensors), float: file}
	defer r.close()
	if err := r.openData(); err != nil {
		return nil, err
	}
	result := &Result{Tested: r.test.Set != r.training.Set, File: &weights.File{Tensors: maps.Clone(file.Tensors), Metadata: maps.Clone(file.Metadata)}}
	delete(result.File.Metadata, train.ReceiptKey) // or train --resume would take these for its own
	candidates := result.listLayers(net, options.All)
	imitation, err := imitate(net, file.Tensors, candidates)
	if err != nil {
		return nil, err
	}
	defer imitation.Close()
	before, err := r.measure(imitation, r.test, forVerdict)
	if err != nil {
		return nil, err
	}
	if result.compare(before, before); candidates == nil {
		return result, nil
	}
	damage, chosen, err := r.choose(imitation, candidates)
	if err != nil {
		return nil, err
	}
	for _, layer := range chosen {
		copyLayer(result.File.Tensors, imitation.rounded, layer)
	}
	parameters.Mark(net, result.File.Tensors)
	result.rankLayers(candidates, damage)
	after, err := r.measureKernels(result.File.Tensors)
	if err != nil {
		return nil, err
	}
	result.compare(before, after)
	return result, nil
}

type run struct {
	Options
	net            *spec.Network
	network        model.Network
	float          *weights.File
	training, test shuffled
	opened         []*data.Set
}

func (r *run) measure(engine model.Engine, set shuffled, b budget) (measurement, error) {
	if !set.labelled() {
		return measureOutputs(engine, r.net, set.inputs(r.samples(forCosine, 1)), set.Encoding.Text != nil)
	}
	m, err := model.Wrap(engine, r.network, r.float)
	if err != nil {
		return measurement{}, err
	}
	result, err := score.Measure(m, set.Set, set.rows(r.samples(b, 1)), nil)
	return measurement{Result: result}, err
}

// outputError ranks the layers. Without labels it must see each output as the cosine does, however small or offset.
func (r *run) outputError(got, want []float32) float64 {
	if r.training.labelled() {
		return relativeError(got, want)
	}
	readsText := r.training.Encoding.Text != nil
	return worstError(judgedOutputs(r.net, got, readsText), judgedOutputs(r.net, want, readsText))
}

func (r *run) measureKernels(tensors weights.Tensors) (measurement, error) {
	kernels, err := startChild(r.net, tensors, false)
	if err != nil {
		return measurement{}, err
	}
	defer kernels.Close()
	return r.measure(kernels, r.test, forVerdict)
}

// choose calibrates the candidates, sorts them by falling damage, and returns those that are not harmful.
func (r *run) choose(m *imitation, candidates []*spec.Layer) (damage map[*spec.Layer]float64, chosen []*spec.Layer, err error) {
	before, err := r.measure(m, r.training, forChoice) // first, as it names a sample that gives no answer
	if err != nil {
		return nil, nil, err
	}
	samples := r.training.inputs(r.samples(forCalibration, 1))
	r.Note(fmt.Sprintf("calibrating on %d training samples", len(samples)/r.net.InputSize()))
	if err := m.calibrate(samples); err != nil {
		return nil, nil, err
	}
	if damage, err = m.damage(r.training.inputs(r.samples(forDamage, len(candidates))), r.outputError); err != nil {
		return nil, nil, err
	}
	slices.SortStableFunc(candidates, func(a, b *spec.Layer) int { return cmp.Compare(damage[b], damage[a]) })
	// Half the allowance is kept back, since samples that training has not seen lose more.
	harmful, err := countHarmful(len(candidates), r.MaxLoss/2, func(kept int) (float64, error) {
		m.round(candidates[kept:]...)
		after, err := r.measure(m, r.training, forChoice)
		if errors.Is(err, model.ErrNotFinite) {
			return math.Inf(1), nil
		} else if err != nil {
			return 0, err
		}
		return after.lossFrom(before), nil
	})
	return damage, candidates[harmful:], err
}

// countHarmful returns how many of the worst layers must stay in float32 for
// the loss to be allowed. If no count short of all will do, it returns the best.
func countHarmful(layers int, allowed float64, lossKeeping func(int) (float64, error)) (int, error) {
	best, least := 0, math.Inf(1)
	for kept := 0; kept < layers && least > allowed; kept += max(1, kept/3) {
		loss, err := lossKeeping(kept)
		if err != nil {
			return 0, err
		}
		if loss < least {
			best, least = kept, loss
		}
	}
	return best, nil
}

// listLayers records the dense and convolutional layers that cannot gain, and returns the others.
func (r *Result) listLayers(net *spec.Network, all bool) (candidates []*spec.Layer) {
	gains := compiler.Int8Gains(net)
	for _, layer := range net.Layers {
		switch {
		case layer.Quantisable() && (all || gains[layer] > leastGain):
			candidates = append(candidates, layer)
		case layer.Quantisable():
			r.NoFaster = append(r.NoFaster, layer.Name)
		case layer.Kind == spec.Conv:
			r.Grouped = append(r.Grouped, layer.Name)
		}
	}
	return candidates
}

func (r *Result) rankLayers(candidates []*spec.Layer, damage map[*spec.Layer]float64) {
	for _, layer := range candidates {
		r.Layers = append(r.Layers, Layer{Name: layer.Name, Int8: layer.Int8, Damage: damage[layer]})
	}
}
