package figure

import (
	"fmt"
	"math"
	"strconv"

	"gonum.org/v1/plot"
)

// LogX makes the horizontal axis logarithmic.
func (p Plot) LogX() Plot { return p.logarithmic(&p.X) }

// LogY makes the vertical axis logarithmic.
func (p Plot) LogY() Plot { return p.logarithmic(&p.Y) }

func (p Plot) logarithmic(axis *plot.Axis) Plot {
	axis.Scale, axis.Tick.Marker = plot.LogScale{}, plot.TickerFunc(logTicks)
	return p
}

// fitLogarithmic keeps such an axis above zero, where the library would panic. It would widen a single value by 1 each way.
func fitLogarithmic(axis *plot.Axis) error {
	if _, isLogarithmic := axis.Scale.(plot.LogScale); !isLogarithmic {
		return nil
	}
	if axis.Min <= 0 {
		return fmt.Errorf("figure.png: the axis %q is logarithmic, so it cannot show %g", axis.Label.Text, axis.Min)
	}
	if axis.Min == axis.Max {
		axis.Min, axis.Max = axis.Min/2, axis.Max*2
	}
	return nil
}

var roundSteps = []float64{1, 2, 5}

// evenTicks marks up to 8 multiples of a round step.
func evenTicks(low, high float64) []plot.Tick {
	least := (high - low) / 7
	decade := math.Pow(10, math.Floor(math.Log10(least)))
	step := 10 * decade
	for _, round := range roundSteps {
		if round*decade >= least {
			step = min(step, round*decade)
		}
	}
	var ticks []plot.Tick
	for n := int(math.Ceil(low / step)); float64(n)*step <= high; n++ {
		ticks = append(ticks, tick(float64(n)*step))
	}
	return ticks
}

// logTicks marks the powers of ten, and on a short axis twice and five times each.
func logTicks(low, high float64) []plot.Tick {
	steps := roundSteps
	if high > 300*low {
		steps = steps[:1]
	}
	var ticks []plot.Tick
	for power := int(math.Floor(math.Log10(low))); math.Pow10(power) <= high; power++ {
		for _, step := range steps {
			ticks = append(ticks, tick(step*math.Pow10(power)))
		}
	}
	return ticks
}

func tick(value float64) plot.Tick {
	return plot.Tick{Value: value, Label: strconv.FormatFloat(value, 'g', 6, 64)}
}
