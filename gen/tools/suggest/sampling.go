package suggest

import (
	"math"
	"math/rand/v2"
	"regexp"

	"kiln/runtime/data"
)

// sampling is some of the data's samples.
type sampling struct {
	geometry data.Geometry
	samples  [][]float32
	classes  []string // of each sample, if they have any
}

// spread returns up to most indices below n, always the same, in an order of
// which any start is a fair sample.
func spread(n, most int) []int {
	return rand.New(rand.NewPCG(0, 0)).Perm(n)[:min(n, most)]
}

// statistics returns each channel's mean and standard deviation.
func (s *sampling) statistics() (mean, std []float64) {
	channel, pixel := s.geometry.Strides()
	moments := make([]data.Moments, s.geometry.Channels)
	for _, sample := range s.samples {
		for c := range moments {
			for i := range len(sample) / len(moments) {
				moments[c].Add(float64(sample[c*channel+i*pixel]))
			}
		}
	}
	for _, m := range moments {
		// A mean is rounded to what matters beside the deviation, however far from zero it is.
		spread := max(m.Spread(), 1e-30)
		exponent := 2 - int(math.Floor(math.Log10(spread)))
		round := func(v float64) float64 {
			if exponent < 0 {
				return math.Round(v/math.Pow10(-exponent)) * math.Pow10(-exponent)
			}
			return math.Round(v*math.Pow10(exponent)) / math.Pow10(exponent)
		}
		mean, std = append(mean, round(m.Mean)), append(std, round(spread))
	}
	return mean, std
}

// isSmooth reports whether flat samples are signals: whether, once each
// position's mean is taken off, a value is close to its neighbour.
func (s *sampling) isSmooth() bool {
	mean, std := s.statistics()
	var steps data.Moments
	for _, sample := range s.samples {
		for i := 1; i < len(sample); i++ {
			step := (float64(sample[i])-mean[i])/std[i] - (float64(sample[i-1])-mean[i-1])/std[i-1]
			steps.Add(step * step)
		}
	}
	return steps.Mean < 1 // 2 for unrelated columns
}

var handedName = regexp.MustCompile(`(?i)^.$|left|right|east|west|clockwise`)

// mirrors reports whether pictures can be flipped: whether no class leans or
// keeps to one side, and none is named like a character or a direction.
func (s *sampling) mirrors() bool {
	byClass := map[string]*[asymmetries]data.Moments{}
	for i, sample := range s.samples {
		if byClass[s.classes[i]] == nil {
			byClass[s.classes[i]] = new([asymmetries]data.Moments)
		}
		for k, v := range s.asymmetry(sample) {
			byClass[s.classes[i]][k].Add(v)
		}
	}
	for name, measures := range byClass {
		if handedName.MatchString(name) {
			return false
		}
		for _, m := range measures {
			if effect := math.Abs(m.Mean) / m.Spread(); effect > 0.6 && effect*math.Sqrt(float64(m.Count)) > 4 {
				return false
			}
		}
	}
	return true
}

const asymmetries = 10

// asymmetry returns measures that change sign in a mirror: left less right in
// eight regions, the slant of edges, and which way the sharp ones face.
func (s *sampling) asymmetry(sample []float32) (measures [asymmetries]float64) {
	g := s.geometry
	channel, pixel := g.Strides()
	at := func(x, y int) float64 { return float64(sample[g.Channels/2*channel+(y*g.Width+x)*pixel]) }
	for y := 1; y < g.Height-1; y++ {
		for x := 1; x < g.Width-1; x++ {
			if 2*x < g.Width {
				measures[4*y/g.Height*2+4*x/g.Width] += at(x, y) - at(g.Width-1-x, y)
			}
			across, down := at(x+1, y)-at(x-1, y), at(x, y+1)-at(x, y-1)
			measures[8] += across * down
			measures[9] += across * across * across
		}
	}
	return measures
}
