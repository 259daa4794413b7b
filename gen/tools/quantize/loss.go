package quantize

import (
	"fmt"
	"math"

	"kiln/runtime/model/score"
)

// Loss returns the points of accuracy that are lost, or the percentage by which the RMSE grows.
// Those hide a rare class or a target of small units, so it returns what such parts lose if that is more.
func Loss(before, after score.Result) float64 {
	amount, _ := judge(before, after)
	return amount
}

// judge returns the loss, and puts it in words.
func judge(before, after score.Result) (amount float64, words string) {
	if before.Regression != nil {
		return judgeQuantities(before.Regression, after.Regression)
	}
	return judgeClasses(before.Classification, after.Classification)
}

func judgeQuantities(before, after *score.Regression) (rise float64, words string) {
	rise = percentRise(before.RMSE, after.RMSE)
	switch ofTargets := percentRise(unitlessRMSE(before.Each), unitlessRMSE(after.Each)); {
	case ofTargets > max(rise, 0):
		return ofTargets, fmt.Sprintf("raises the RMSE of the targets, each in units of its baseline, by %.2f%%", ofTargets)
	case rise < 0:
		return rise, fmt.Sprintf("lowers the RMSE by %.2f%%", -rise)
	}
	return rise, fmt.Sprintf("raises the RMSE by %.2f%%", rise)
}

// unitlessRMSE gives each of a few targets the same weight. It is 0 for one target, and for
// many, which are such things as pixels: those share a unit, and some hardly vary.
func unitlessRMSE(targets []score.Errors) (total float64) {
	if len(targets) < 2 || len(targets) >= fewValues {
		return 0
	}
	for _, target := range targets {
		if target.BaselineRMSE > 0 {
			total = math.Hypot(total, target.RMSE/target.BaselineRMSE)
		}
	}
	return total / math.Sqrt(float64(len(targets)))
}

func percentRise(before, after float64) float64 {
	return 100 * (after - before) / max(before, math.SmallestNonzeroFloat32)
}

func judgeClasses(before, after *score.Classification) (points float64, words string) {
	points = math.Round(1e11*(before.Accuracy-after.Accuracy)) / 1e9 // so that 1 sample of 100 is exactly 1
	switch ofClasses, worst := f1Loss(before.Classes, after.Classes); {
	case ofClasses > max(points, 0):
		return ofClasses, fmt.Sprintf("loses %.2f points of the classes' mean F1 score, most in %q", ofClasses, worst)
	case points < 0:
		return points, fmt.Sprintf("gains %.2f points", -points)
	}
	return points, fmt.Sprintf("loses %.2f points", points)
}

// f1Loss returns the mean of the points that each class loses beyond chance, and the class that loses most.
func f1Loss(before, after []score.Class) (points float64, worst string) {
	var total, most, present float64
	for i, class := range before {
		if class.Samples == 0 {
			continue
		}
		chance := 1 / math.Sqrt(float64(class.Samples)) // two standard errors of a share, at most
		lost := max(0, f1(class)-f1(after[i])-chance)
		if lost > most {
			most, worst = lost, class.Label
		}
		total += lost
		present++
	}
	return 100 * total / max(present, 1), worst
}

// f1 falls both when a class is missed and when it is given wrongly.
func f1(class score.Class) float64 {
	if class.Precision == nil || *class.Precision == 0 {
		return 0
	}
	precision, recall := *class.Precision, *class.Recall
	return 2 * precision * recall / (precision + recall)
}
