package passes

import (
	"math"
	"slices"

	"kiln/gen/compiler/plan"
	"kiln/runtime/engine"
)

// refine gives a costly product a second kernel, with which many cores can share one sample.
// That cuts the image and the filters at once. Its parts repeat some of each
// other's work, so a few cores keep to the first kernel.
func refine(p *plan.Program) {
	const (
		leastGain  = 0.2   // of the operation's time on commonCores
		leastShare = 0.003 // of the network's, which pays for the code
	)
	if p.Mode != plan.Predict || !p.ISA.Assembly || sampleCycles(p) < engine.CooperateCycles {
		return
	}
	ideal := sampleCycles(p) / commonCores
	for _, op := range p.Ops {
		if op.Traits().Grain == [2]int{} {
			continue
		}
		m, parts := newMatrix(p, op), op.Parts(p.ISA)
		part, fine := m.partCycles(m.oneAxis(parts, op.Schedule.ByChannel)), m.bestGrid()
		before := float64(float64(ceilDiv(parts, commonCores)) * part)
		saved := before - m.cyclesOn(commonCores, fine)
		if saved < max(leastGain*before, leastShare*ideal) || op.Kernel(p.ISA).Reordered {
			continue
		}
		schedule, grain := op.Schedule, op.Traits().Grain
		schedule.Grid = [4]int{0, fine[0] * grain[0], fine[1] * grain[1], fine[2] * p.ISA.Lanes}
		schedule.Sequential, schedule.Ahead = true, nil
		if !schedule.Varying {
			schedule.Microbatch = 1
		}
		const doubt = 1.1 // near a tie, the first kernel is the safer
		op.Fine = &plan.Fine{Schedule: schedule, Percent: int(math.Ceil(100 * doubt * m.partCycles(fine) / part))}
	}
}

// grid is the size of a product, or of one part of it: in grains down and across the image, and in vectors of filters.
type grid [3]int

// matrix is one sample's product.
type matrix struct {
	size       grid
	positions  int     // of a ragged sample, which every part takes; otherwise 1
	unitCycles float64 // of one vector of one row
	taskCycles float64
}

func newMatrix(p *plan.Program, op *plan.Op) matrix {
	grain := op.Traits().Grain
	m := matrix{positions: p.PerSample(op), taskCycles: float64(p.ISA.TaskCycles)}
	m.size = grid{ceilDiv(op.Space[1], grain[0]), ceilDiv(op.Space[2], grain[1]), p.ISA.Vectors(op.Space[3])}
	m.unitCycles = max(op.Cycles*float64(m.positions), fetchCycles(p.ISA, op.WeightUse(p.ISA).Words)) / m.units(m.size)
	return m
}

// units counts a part's work, with that which its neighbours repeat.
func (m matrix) units(part grid) float64 {
	const (
		fetchRows      = 12  // take as long as the wait for the weights, which seldom are in cache
		prepareVectors = 0.9 // take as long as fetching a row, and transforming or packing it
	)
	return float64(float64(part[0]*part[1]*m.positions+fetchRows) * (float64(part[2]) + prepareVectors))
}

func (m matrix) partCycles(part grid) float64 {
	return float64(m.units(part)*m.unitCycles) + m.taskCycles
}

func (m matrix) cyclesOn(cores int, part grid) float64 {
	parts := 1
	for axis, size := range m.size {
		parts *= ceilDiv(size, part[axis])
	}
	return float64(float64(ceilDiv(parts, cores)) * m.partCycles(part))
}

// oneAxis returns one of some parts, as a kernel.Schedule without a Grid cuts them.
func (m matrix) oneAxis(parts int, byChannel bool) grid {
	axis := 0
	if byChannel {
		axis = 2
	} else if m.size[0] == 1 {
		axis = 1
	}
	m.size[axis] = ceilDiv(m.size[axis], parts)
	return m.size
}

// bestGrid returns the part that suits commonCores, with an eye to fewer and to more.
func (m matrix) bestGrid() (best grid) {
	const remainderPenalty = 1.04 // a smaller last part needs code of its own
	least := math.Inf(1)
	for _, rows := range pieceSizes(m.size[0]) {
		for _, columns := range pieceSizes(m.size[1]) {
			for _, vectors := range pieceSizes(m.size[2]) {
				part := grid{rows, columns, vectors}
				cost := m.cyclesOn(commonCores, part) + float64(m.cyclesOn(commonCores/2, part)/4) + float64(m.cyclesOn(4*commonCores, part)/4)
				for axis, size := range m.size {
					if size%part[axis] != 0 {
						cost *= remainderPenalty
					}
				}
				if cost < least {
					best, least = part, cost
				}
			}
		}
	}
	return best
}

// pieceSizes lists the sizes that cut an axis most evenly into a few pieces, the largest first.
func pieceSizes(total int) (sizes []int) {
	for pieces := 1; pieces <= min(total, 4*commonCores); pieces++ {
		sizes = append(sizes, ceilDiv(total, pieces))
	}
	return slices.Compact(sizes)
}
