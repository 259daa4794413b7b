package importer

import (
	"kiln/spec"
)

// subgrid is every so many cells of an image, along its rows and its columns.
type subgrid struct {
	image        *layer
	first, steps [2]int
}

func subgridOf(l *layer) subgrid {
	g := subgrid{image: l, steps: [2]int{1, 1}}
	for ; l.Kind == spec.Slice && l.Axis > 0 && g.steps[l.Axis-1] == 1; l = l.from[0] {
		if r := l.Range; r.Start >= r.Step || r.Count()*r.Step != l.from[0].Shape[l.Axis] {
			break
		}
		g.image, g.first[l.Axis-1], g.steps[l.Axis-1] = l.from[0], l.Range.Start, l.Range.Step
	}
	return g
}

// unfocus turns a convolution of all of an image's subgrids, joined as channels (YOLO's
// Focus), into one of the image itself, with a kernel and stride that many times as large.
func unfocus(l *layer) *layer {
	if !l.mixesChannels() || len(l.Shape) != 3 || l.Window[0].Dilation*l.Window[1].Dilation > 1 || !l.from[0].routesChannels() {
		return nil
	}
	parts := l.from[0].from
	common, cells := subgridOf(parts[0]), make([]int, len(parts))
	for i, part := range parts {
		g := subgridOf(part)
		if g.image != common.image || g.steps != common.steps {
			return nil
		}
		cells[i] = g.first[0]*g.steps[1] + g.first[1]
	}
	if len(parts) == 1 || !isPermutation(cells, common.steps[0]*common.steps[1]) {
		return nil
	}
	filters, channels, rows, columns := l.Shape[0], common.image.Shape[0], l.Window[0].Kernel, l.Window[1].Kernel
	weight := l.tensors[spec.Weight].Reshape(filters, len(parts), channels, rows, columns).Take(1, inverse(cells))
	weight = weight.Reshape(filters, common.steps[0], common.steps[1], channels, rows, columns).Transpose([]int{0, 3, 4, 1, 5, 2})
	for i, step := range common.steps {
		a := l.Window[i]
		l.Window[i] = spec.Axis{Kernel: a.Kernel * step, Stride: a.Stride * step, Dilation: 1, Before: a.Before * step, After: a.After * step}
	}
	l.from[0], l.tensors[spec.Weight] = common.image, weight
	return nil
}
