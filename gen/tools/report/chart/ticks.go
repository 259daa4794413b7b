package chart

import (
	"math"
	"strconv"

	"gonum.org/v1/plot"
)

// mostTicks are on an axis. The library's own are fewer, and fall at such places as 40, 160 and 280.
const mostTicks = 7

// roundTicks are at multiples of 1, 2 or 5 times a power of ten.
func roundTicks(low, high float64) []plot.Tick {
	least := (high - low) / mostTicks
	power := math.Pow(10, math.Floor(math.Log10(least)))
	step := 10 * power
	for _, factor := range []float64{5, 2, 1} {
		if factor*power >= least {
			step = factor * power
		}
	}
	var ticks []plot.Tick
	for i := int(math.Ceil(low / step)); float64(i)*step <= high; i++ {
		ticks = append(ticks, tick(float64(i)*step))
	}
	return ticks
}

// decadeTicks are at powers of ten.
func decadeTicks(low, high float64) []plot.Tick {
	first, last := int(math.Round(math.Log10(low))), int(math.Floor(math.Log10(high)))
	var ticks []plot.Tick
	for power := first; power <= last; power += (last-first)/mostTicks + 1 {
		ticks = append(ticks, tick(max(math.Pow10(power), low)))
	}
	return ticks
}

func tick(value float64) plot.Tick {
	return plot.Tick{Value: value, Label: strconv.FormatFloat(value, 'g', 7, 64)}
}
