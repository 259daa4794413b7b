package oracle

import "kiln/spec"

// Cells of a window that are not in the input.
const (
	padding  = -1
	overhang = -2 // beyond the padding too, where ceil lets a window reach
)

// window lists, row by row, where in one input channel each cell of an output position's window lies.
func window(l *spec.Layer, position int, cells []int) []int {
	_, height, width := l.Inputs[0].CHW()
	_, _, outputWidth := l.Shape.CHW()
	rows, columns := l.Window[0], l.Window[1]
	cells = cells[:0]
	for i := range rows.Kernel {
		y := position/outputWidth*rows.Stride - rows.Before + i*rows.Dilation
		for j := range columns.Kernel {
			x := position%outputWidth*columns.Stride - columns.Before + j*columns.Dilation
			switch {
			case y >= height+rows.After || x >= width+columns.After:
				cells = append(cells, overhang)
			case y < 0 || y >= height || x < 0 || x >= width:
				cells = append(cells, padding)
			default:
				cells = append(cells, y*width+x)
			}
		}
	}
	return cells
}

// eachWindow visits every output of a layer that keeps channels apart. plane is where its input channel starts.
func eachWindow(c call, visit func(to, plane int, cells []int)) {
	var cells []int
	inputs, outputs := pixels(c.Inputs[0]), pixels(c.Shape)
	for position := range outputs {
		cells = window(c.Layer, position, cells)
		for channel := range c.pass.Samples * c.Shape[0] {
			visit(channel*outputs+position, channel*inputs, cells)
		}
	}
}
