package chart

import (
	"strings"
	"testing"

	"gonum.org/v1/plot"
)

func TestTicksAreRoundNumbers(t *testing.T) {
	for want, ticks := range map[string][]plot.Tick{
		"50 100 150 200 250 300":      roundTicks(1, 300),
		"-0.2 0 0.2 0.4 0.6":          roundTicks(-0.3, 0.7),
		"0.001 0.01 0.1 1":            decadeTicks(0.001, 2),
		"1e-09 1e-07 1e-05 0.001 0.1": decadeTicks(1e-9, 2),
	} {
		var labels []string
		for _, tick := range ticks {
			labels = append(labels, tick.Label)
		}
		if got := strings.Join(labels, " "); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
