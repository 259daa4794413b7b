package engine

import (
	"testing"
	"time"
)

func TestOnlyCallsThatKeepComingCloselyAreBrisk(t *testing.T) {
	const µs = time.Microsecond
	for name, c := range map[string]struct {
		call  time.Duration
		gaps  []time.Duration
		brisk bool
	}{
		"back to back":            {2 * µs, []time.Duration{0}, true},
		"some work between calls": {100 * µs, []time.Duration{150 * µs}, true},
		"a pause now and then":    {100 * µs, []time.Duration{0, 0, 0, 0, 0, 0, 0, time.Second}, true},
		"800 a second":            {300 * µs, []time.Duration{950 * µs}, false},
		"three at a time":         {300 * µs, []time.Duration{0, 0, 3000 * µs}, false},
		"short and far between":   {2 * µs, []time.Duration{100 * µs}, false},
	} {
		var p pace
		now := time.Hour
		for i := range 100 {
			now += c.gaps[i%len(c.gaps)]
			if brisk := p.begin(now); i > 2*topScore && brisk != c.brisk {
				t.Errorf("%s: at call %d, brisk is %v", name, i, brisk)
				break
			}
			now += c.call
			p.finish(now)
		}
	}
}
