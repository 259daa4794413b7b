package train

import (
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"kiln/runtime/data"
)

// linearModel is ridge or logistic regression on a table's columns, whose score shows what the network adds.
type linearModel struct {
	rows    data.Rows
	outputs int
	weights []float32     // each feature's, for each output; the first feature is the constant
	targets []data.Target // of a regression. The weights give them scaled but with no knee, whose undoing would blow up an error

	features []data.Feature // of the last row
}

// The steps of a fit are enough for several passes, unless they would take more than a second or so.
const (
	linearPasses                      = 8
	leastLinearSteps, mostLinearSteps = 30_000, 300_000
	linearBudget                      = 5e8 // weights met
)

func (m *linearModel) read(row int32) {
	m.features = m.rows.Features(m.features[:0], int(row))
	for i := range m.features {
		m.features[i].Index++
	}
	m.features = append(m.features, data.Feature{Value: 1})
}

// predict gives outputs as a network does.
func (m *linearModel) predict(outputs []float32, row int32) {
	m.weigh(outputs, row)
	for k, t := range m.targets {
		outputs[k] = t.Output(float64(outputs[k])*t.Scale + t.Offset)
	}
}

// weigh takes a feature that fitting never met to weigh nothing.
func (m *linearModel) weigh(outputs []float32, row int32) {
	m.read(row)
	clear(outputs)
	for _, f := range m.features {
		if first := int(f.Index) * m.outputs; first < len(m.weights) {
			for k, weight := range m.weights[first:][:len(outputs)] {
				outputs[k] += weight * f.Value
			}
		}
	}
}

// usage is how a feature occurs in the rows, and what its gradients have been.
type usage struct{ count, squares, gradients float32 }

// survey returns each feature's usage, and how many features a row has.
func (m *linearModel) survey(rows []int32) (usages []usage, perRow float64) {
	for _, row := range rows {
		m.read(row)
		for _, f := range m.features {
			for int(f.Index) >= len(usages) {
				usages = append(usages, usage{})
			}
			usages[f.Index].count++
			usages[f.Index].squares += f.Value * f.Value
		}
		perRow += float64(len(m.features)) / float64(len(rows))
	}
	return usages, perRow
}

// fit runs AdaGrad with a falling rate. Steps and the penalty follow each feature's scale, so that this does not matter.
func (m *linearModel) fit(b *batch, rows []int32, seed uint64) {
	random := rand.New(rand.NewPCG(seed, 0))
	shuffle(rows, random)
	rows = rows[:min(len(rows), mostLinearSteps)]
	usages, perRow := m.survey(rows)
	scaled := func(row, k int) float64 { return (b.set.Quantity(row, k) - m.targets[k].Offset) / m.targets[k].Scale }
	if b.objective.regression {
		m.targets = b.set.Encoding.Targets
		if len(usages) <= mostSolved {
			m.solve(scaled, rows, usages, perRow)
			return
		}
	}
	steps := min(max(linearPasses*len(rows), leastLinearSteps), mostLinearSteps, max(len(rows), int(linearBudget/perRow/float64(m.outputs))))
	m.weights = make([]float32, len(usages)*m.outputs)
	outputs, gradient := make([]float32, m.outputs), make([]float32, m.outputs)
	leastSquare := float32(0.1) // a text's terms are small because they are many, and must not be scaled up
	if b.objective.regression {
		leastSquare = 1
	}
	for step := 0; step < steps && len(rows) > 0; step++ {
		at := step % len(rows)
		if at == 0 {
			shuffle(rows, random)
		}
		m.weigh(outputs, rows[at])
		if b.objective.regression {
			for k := range gradient {
				gradient[k] = float32(scaled(int(rows[at]), k))
			}
			b.compare(outputs, gradient, 1)
		} else {
			b.load(rows[at : at+1])
			b.scale = 1 // the mean of a batch of one would undo its class's weight
			b.score(0, outputs, gradient)
		}
		m.descend(usages, gradient, leastSquare, float32(4*(1-float64(step)/float64(steps))/math.Sqrt(perRow)))
	}
}

func (m *linearModel) descend(usages []usage, gradient []float32, leastSquare, rate float32) {
	var size float32
	for _, g := range gradient {
		size += g * g
	}
	for _, f := range m.features {
		u := &usages[f.Index]
		square := max(u.squares/u.count, leastSquare)
		u.gradients += size * f.Value * f.Value
		step := rate / float32(math.Sqrt(float64((u.gradients+square)*square)))
		kept := 1 / (1 + step*square/u.count)
		weights := m.weights[int(f.Index)*m.outputs:][:len(gradient)]
		for k, g := range gradient {
			weights[k] = (weights[k] - step*f.Value*g) * kept
		}
	}
}

// linearModels is a model for each fold, or a single one.
type linearModels struct {
	models    []linearModel
	objective *objective
	ensemble  *ensemble
}

// fitLinear returns nil unless the data is a table.
func (r *run) fitLinear() *linearModels {
	rows, isTable := r.set.Samples.(data.Rows)
	if !isTable || r.set.Encoding.Table == nil {
		return nil
	}
	count := max(min(r.ensemble.folds, r.ensemble.members), 1)
	if r.job.holdsOutAnEnd() {
		count = min(count, 2) // the members of the other folds all train on every row
	}
	l := &linearModels{make([]linearModel, count), r.objective.onLogits(r.job.Options), &ensemble{count, r.ensemble.folds, r.ensemble.foldOf}}
	var group sync.WaitGroup
	for i := range l.models {
		l.models[i] = linearModel{rows: rows, outputs: r.objective.outputs}
		seen := slices.DeleteFunc(slices.Clone(r.order.samples), func(row int32) bool { return l.ensemble.holdsOut(i, row) })
		group.Go(func() { l.models[i].fit(newBatch(r.set, l.objective, 1), seen, r.job.Seed) })
	}
	group.Wait()
	return l
}

// score returns how the models do on held-out samples or, for another set, on any. It is nil if that is not finite.
func (l *linearModels) score(set *data.Set, samples []int32, heldOut bool) *Score {
	rows, isTable := set.Samples.(data.Rows)
	if l == nil || !isTable {
		return nil
	}
	members, size := l.ensemble, l.objective.outputs
	if !heldOut {
		members = members.whole()
	}
	j := judge{objective: l.objective, ensemble: members, forward: func(outputs []float32, samples []int32) error {
		for i, sample := range samples {
			for member, m := range l.models {
				if m.rows = rows; !heldOut || members.folds == 0 || members.holdsOut(member, sample) {
					m.predict(outputs[(i*len(l.models)+member)*size:][:size], sample)
				}
			}
		}
		return nil
	}}
	score, _ := j.score(set, samples) // forward never fails
	if !finite(score.Loss) || !finite(score.RMSE) {
		return nil
	}
	return &score
}
