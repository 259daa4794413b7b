package data

import (
	"math"
	"slices"

	"kiln/runtime/order"
)

// Scaling brings numbers to the size that a network learns best from.
type Scaling struct {
	Centre, Spread float64
	Knee           float64 // see compress; 0 for none
}

const (
	// TailKnee is where a heavy tail is compressed, in spreads from the centre.
	TailKnee = 3
	// A tail is heavy if it makes the deviation this many times that of the bulk.
	heavyRatio = 10
	// Fewer values than this have no bulk to tell a tail from.
	leastBulk = 8
	// More rows than this may be a kind of their own, which can be learned.
	fewOutliers = 9
	// medianSample is how many values are enough to find a median.
	medianSample = 4096
)

// FitScaling returns the mean and deviation of the given rows, whose moments
// are in fitted. If a few far values would so flatten the rest, it returns the
// median and spread of the bulk, and a knee. Rows that are held out have a say
// in that choice alone, through all. A missing value is NaN.
func FitScaling(fitted, all Moments, rows []int32, value func(row int) float64) Scaling {
	plain := Scaling{Centre: fitted.Mean, Spread: fitted.Spread()}
	if fitted.IsConstant() { // the network learns nothing of it, so a change must count for little
		plain.Spread = max(math.Abs(fitted.Mean), 1)
	}
	var sample []float64
	for i, stride := 0, fitted.Count/medianSample|1; i < len(rows); i += stride {
		if v := value(int(rows[i])); !math.IsNaN(v) {
			sample = append(sample, v)
		}
	}
	if len(sample) < leastBulk {
		return plain
	}
	robust := Scaling{Centre: order.Median(sample), Spread: plain.Spread, Knee: TailKnee}
	// Values at the centre are left out, or a column of mostly zeros would have no spread.
	if distances := distancesFrom(robust.Centre, sample); len(distances) > 0 {
		const deviationsPerMedian = 1.4826 // of a normal distribution
		robust.Spread = deviationsPerMedian * order.Median(distances)
	}
	if all.distanceFrom(robust.Centre) > heavyRatio*robust.Spread {
		return robust
	}
	return plain
}

// RangeWithoutOutliers returns the range of the values, but for a few that lie
// apart: many times farther from the median than any of the rest. It sorts them.
func RangeWithoutOutliers(values []float64) (low, high float64) {
	const gap, manyShare, gulch = 10, 20, 1000
	centre := order.Median(values)
	distances := distancesFrom(centre, values)
	slices.Sort(distances)
	reach := math.Inf(1)
	for beyond := 1; beyond <= min(len(distances)/2, len(values)/leastBulk); beyond++ {
		inner, outer := distances[len(distances)-beyond-1], distances[len(distances)-beyond]
		if beyond <= fewOutliers && outer > gap*inner || beyond <= len(values)/manyShare && outer > gulch*inner {
			reach = inner
		}
	}
	low, high = centre, centre
	for _, v := range values {
		if math.Abs(v-centre) <= reach {
			low, high = min(low, v), max(high, v)
		}
	}
	return low, high
}

// distancesFrom leaves out the values that are at the centre.
func distancesFrom(centre float64, values []float64) []float64 {
	var distances []float64
	for _, v := range values {
		if !alike(v, centre) {
			distances = append(distances, math.Abs(v-centre))
		}
	}
	return distances
}

// compress lets a scaled value grow only as its logarithm beyond the knee, if there is one.
func compress(z, knee float64) float64 {
	if knee == 0 || math.Abs(z) <= knee {
		return z
	}
	return math.Copysign(knee+math.Log1p(math.Abs(z)-knee), z)
}

// expand undoes compress.
func expand(z, knee float64) float64 {
	if knee == 0 || math.Abs(z) <= knee {
		return z
	}
	return math.Copysign(knee+math.Expm1(math.Abs(z)-knee), z)
}
