package train

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"kiln/runtime/data"
	"kiln/runtime/data/datatest"
)

// tableRun reads a table whose target is 3a - 2b plus noise of deviation 0.1. Its last rows repeat the first.
func tableRun(t *testing.T, job Job, copies int) *run {
	random, rows := rand.New(rand.NewPCG(1, 1)), make([]string, 200)
	for i := range rows {
		a, b := random.NormFloat64(), 100*random.NormFloat64()
		rows[i] = fmt.Sprintf("%f,%f,%f\n", a, b, 3*a-2*b/100+0.1*random.NormFloat64())
	}
	job.Options, job.Batch = data.Options{Shape: []int{2}, Outputs: 1, Loss: "mse"}, 8
	job.Data, job.Encoding = datatest.File(t, "t.csv", "a,b,y\n"+strings.Join(append(rows, rows[:copies]...), "")), data.NewEncoding(job.Options)
	r := &run{job: job}
	if err := r.readData(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(r.closeData)
	return r
}

func TestCopiesStayWithTheirOriginals(t *testing.T) {
	for name, job := range map[string]Job{"folds": {Members: 4, Folds: 4}, "share": {Members: 1, Validation: 0.25}, "last": {Members: 1, Validation: 0.25, HoldOut: "last"}} {
		folds, first := tableRun(t, job, 60).ensemble.foldOf, 0
		for _, fold := range folds[:200] {
			first += int(count(fold == 0))
		}
		if !slices.Equal(folds[200:], folds[:60]) || first != 50 {
			t.Errorf("%s: the folds are %v", name, folds)
		}
	}
}

func TestOnlyTheLatestRowsAreHeldOut(t *testing.T) {
	for end, first := range map[string]int32{"last": 160, "first": 0} {
		r := tableRun(t, Job{Members: 5, Folds: 5, HoldOut: end}, 0)
		if len(r.heldOut) != 40 || r.heldOut[0] != first || r.heldOut[39] != first+39 || len(r.order.samples) != 200 {
			t.Errorf("%s: held out %v", end, r.heldOut)
		}
	}
}

func TestTheLatestRowsCanBeThoseOfAColumn(t *testing.T) {
	r := tableRun(t, Job{Members: 1, Validation: 0.2, HoldOut: "last", OrderBy: "b"}, 0)
	byB := func(x, y int32) int {
		return cmp.Compare(r.set.Samples.(data.Rows).Cell(int(x), 1), r.set.Samples.(data.Rows).Cell(int(y), 1))
	}
	if len(r.heldOut) != 40 || byB(slices.MinFunc(r.heldOut, byB), slices.MaxFunc(r.order.samples, byB)) <= 0 {
		t.Errorf("held out %v", r.heldOut)
	}
}

func TestAMemberEitherLearnsARowOrAnswersIt(t *testing.T) {
	r := tableRun(t, Job{Members: 4, Folds: 2}, 0)
	row := int32(slices.Index(r.ensemble.foldOf, 1))
	outputs, gradients, answer := []float32{10, 20, 30, 60}, []float32{9, 9, 9, 9}, []float32{9}
	r.batch.load([]int32{row})
	r.batch.Loss(0, outputs, gradients)
	if target := r.set.Targets[row]; !slices.Equal(gradients, []float32{2 * (10 - target), 0, 2 * (30 - target), 0}) {
		t.Errorf("the gradients are %v", gradients)
	}
	if r.ensemble.answer(answer, row, outputs); answer[0] != 40 {
		t.Errorf("the answer for a held-out row is %v", answer)
	}
	if r.ensemble.whole().answer(answer, row, outputs); answer[0] != 30 {
		t.Errorf("the answer for a new row is %v", answer)
	}
}

func TestTheLinearModelFindsTheDifferenceOfColumnsThatAreNearlyAlike(t *testing.T) {
	text, random := "sales,costs,profit\n", rand.New(rand.NewPCG(1, 1))
	for range 500 {
		costs, profit := int(math.Exp(10+2*random.NormFloat64())), random.IntN(20000)
		text += fmt.Sprintf("%d,%d,%d\n", costs+profit, costs, profit)
	}
	o := data.Options{Shape: []int{2}, Outputs: 1, Loss: "mse"}
	r := &run{job: Job{Data: datatest.File(t, "t.csv", text), Options: o, Encoding: data.NewEncoding(o), Batch: 8, Members: 2, Folds: 2}}
	if err := r.readData(); err != nil {
		t.Fatal(err)
	}
	defer r.closeData()
	if score := r.fitLinear().score(r.set, r.heldOut, true); score == nil || score.RMSE > 20 {
		t.Errorf("its score is %+v", score)
	}
}

// Over 600 features are fitted by descent. The profit is 0.3 times the sales, but for noise of a heavy tail.
func TestTheLinearModelFollowsAHeavyTailAmongManyCategories(t *testing.T) {
	text, random := "shop,sales,profit\n", rand.New(rand.NewPCG(1, 1))
	var noises data.Moments
	for i := range 4200 {
		sales, noise := math.Exp(3+1.5*random.NormFloat64()), random.NormFloat64()*math.Exp(2*random.NormFloat64())
		text += fmt.Sprintf("s%d,%.2f,%.2f\n", i%700, sales, 0.3*sales+noise)
		noises.Add(noise)
	}
	columns := []data.Column{{Name: "shop", Kind: data.Category, Slots: 700, Indexed: true}, {Name: "sales", Kind: data.Number}}
	o := data.Options{Shape: []int{2}, Outputs: 1, Loss: "mse", Columns: columns}
	r := &run{job: Job{Data: datatest.File(t, "t.csv", text), Options: o, Encoding: data.NewEncoding(o), Batch: 8, Members: 4, Folds: 4}}
	if err := r.readData(); err != nil {
		t.Fatal(err)
	}
	defer r.closeData()
	if r.set.Encoding.Targets[0].Knee == 0 {
		t.Fatal("the target has no knee")
	}
	if score := r.fitLinear().score(r.set, r.heldOut, true); score == nil || score.RMSE > 1.2*noises.Spread() {
		t.Errorf("its score is %+v, and the noise is %g", score, noises.Spread())
	}
}

func TestTheRowsOfAGroupStayTogether(t *testing.T) {
	text := "who,x,y\n"
	for i := range 90 {
		text += fmt.Sprintf("p%d,%d.5,%d\n", i%30, i, i%7)
	}
	o := data.Options{Shape: []int{1}, Outputs: 1, Loss: "mse", Columns: []data.Column{{Name: "x", Kind: data.Number}}}
	r := &run{job: Job{Data: datatest.File(t, "t.csv", text), Options: o, Encoding: data.NewEncoding(o), Batch: 8, Members: 3, Folds: 3, GroupBy: "who"}}
	if err := r.readData(); err != nil {
		t.Fatal(err)
	}
	defer r.closeData()
	if folds := r.ensemble.foldOf; !slices.Equal(folds[:60], folds[30:]) || slices.Max(folds) != 2 {
		t.Errorf("the folds are %v", folds)
	}
}

func TestTheLinearModelFindsALine(t *testing.T) {
	r := tableRun(t, Job{Members: 4, Folds: 4}, 0)
	if score := r.fitLinear().score(r.set, r.heldOut, true); score == nil || math.Abs(score.RMSE-0.1) > 0.015 {
		t.Errorf("its score is %+v", score)
	}
}
