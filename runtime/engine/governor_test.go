package engine

import (
	"slices"
	"testing"
	"time"
)

func (g *Governor) shares(cycles, turns int) (shared []bool) {
	for range turns {
		g.Run(cycles, func(share bool) { shared = append(shared, share) })
	}
	return shared
}

// The times are made up: one real turn cannot move a median.
func TestGovernorTriesBothWaysAndKeepsTheFaster(t *testing.T) {
	for _, alone := range []bool{false, true} {
		for faster := range 2 {
			g := Governor{alone: alone}
			want := slices.Concat(slices.Repeat([]bool{!alone}, trialTurns), slices.Repeat([]bool{alone}, trialTurns))
			got := g.shares(1, 2*trialTurns-1)
			for i := range trialTurns {
				g.times[faster][i], g.times[1-faster][i] = time.Minute, time.Hour
			}
			want = append(want, slices.Repeat(want[faster*trialTurns:][:1], periodTurns-len(want))...)
			if got = append(got, g.shares(1, periodTurns-len(got))...); !slices.Equal(got, want) {
				t.Errorf("alone=%v, and way %d is faster: it shared on %v", alone, faster, got[:3*trialTurns])
			}
		}
	}
}

func TestLongWorkIsAlwaysShared(t *testing.T) {
	if slices.Contains((&Governor{alone: true}).shares(governedCycles+1, 2*periodTurns), false) {
		t.Error("it ran alone")
	}
}

func TestSharingMustSaveTheMargin(t *testing.T) {
	for shared, wantAlone := range map[time.Duration]bool{70: false, 90: true, 110: true} {
		g := Governor{margin: wakingMargin}
		for i := range trialTurns {
			g.times[0][i], g.times[1][i] = shared, 100
		}
		if g.decide(); g.alone != wantAlone {
			t.Errorf("sharing takes %d%% of the time, and alone is %v", shared, g.alone)
		}
	}
}
