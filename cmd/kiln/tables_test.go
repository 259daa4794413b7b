package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"
)

// visits has a class that takes a word of the note, the weekday and the amount to tell.
func visits(rows int, seed uint64) string {
	text, random := "day,note,amount,happy\n", rand.New(rand.NewPCG(seed, 1))
	for range rows {
		day, amount, mood := time.Date(2023, 1, random.IntN(500), 0, 0, 0, 0, time.UTC), random.Float64(), random.IntN(4)
		happy := mood > 0 && day.Weekday() != time.Monday && amount > 0.2
		text += fmt.Sprintf("%s,visit %d was %s,%.3f,%t\n", day.Format("1/2/2006"), random.IntN(1000), []string{"awful", "fine", "good", "great"}[mood], amount, happy)
	}
	return text
}

func TestATableOfDatesAndTextsIsLearnedAndScoredHonestly(t *testing.T) {
	w := newWorkspace(t, map[string]string{"train.csv": visits(600, 1), "test.csv": visits(300, 2)})
	w.run("kiln init train.csv -o net.yaml")
	lines := strings.Split(strings.TrimSpace(w.run("kiln train net.yaml --data train.csv --test test.csv --json -o w.safetensors")), "\n")
	var validation, test map[string]float64
	w.must(json.Unmarshal([]byte(lines[len(lines)-2]), &validation))
	w.must(json.Unmarshal([]byte(lines[len(lines)-1]), &test))
	if validation["validation_samples"] != 600 || validation["validation_accuracy"] < 0.9 || test["test_accuracy"] < 0.9 || test["test_auc"] < 0.95 || test["linear_accuracy"] == 0 {
		t.Errorf("the scores are\n%s", strings.Join(lines[len(lines)-2:], "\n"))
	}
	// The trainer averages the members itself, and a built program does so in its kernels.
	var built struct{ Accuracy, AUC float64 }
	w.must(json.Unmarshal([]byte(w.run("kiln eval net.yaml -w w.safetensors test.csv --json")), &built))
	if built.Accuracy != test["test_accuracy"] || built.AUC < test["test_auc"]-1e-3 || built.AUC > test["test_auc"]+1e-3 {
		t.Errorf("eval gives %+v, and train %s", built, lines[len(lines)-1])
	}
	if _, stderr, err := w.try("kiln eval net.yaml -w w.safetensors train.csv"); err != nil || !strings.Contains(stderr, "these are the training rows") {
		t.Errorf("on the training rows, eval says %q (%v)", stderr, err)
	}
}
