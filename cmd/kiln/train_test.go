package main

import (
	"io"
	"math"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"kiln/runtime/weights"
)

func (w *workspace) tensors(name string) weights.Tensors {
	w.Helper()
	file, err := weights.Read(w.path(name))
	w.must(err)
	return file.Tensors
}

func TestTrainLearnsAndTestsWhatItWrote(t *testing.T) {
	w := newWorkspace(t, map[string]string{
		"net.yaml": sides("lr: 0.02, epochs: 9, validation: 0.2"), "train.csv": points(503, 1, 0), "test.csv": points(200, 2, 0),
	})
	const train = "kiln train net.yaml --data train.csv --test test.csv --epochs 5 --json -o "
	lines := w.records(train + "w")
	if len(lines) != 6 || lines[4]["epoch"] != 5 || lines[4]["loss"] > lines[0]["loss"]/2 || lines[4]["seconds"] <= 0 {
		t.Fatalf("got %v", lines)
	}
	test := lines[5]
	if test["test_accuracy"] < 0.95 || math.Abs(test["baseline_accuracy"]-0.5) > 0.1 || w.exists("w.checkpoint") {
		t.Errorf("got %v", test)
	}
	if eval := w.records("kiln eval net.yaml --weights w test.csv --json")[0]; eval["accuracy"] != test["test_accuracy"] {
		t.Errorf("eval gives %v, and train %v", eval, test)
	}
	w.write("new.csv", "y,x\n2,-1\n")
	w.run("kiln predict net.yaml new.csv --weights w --json", `"label":"above"`)
	w.fail("kiln predict net.yaml --weights w missing.csv", "missing.csv")

	for _, threads := range []string{"1", "7"} {
		if w.with("GOMAXPROCS=" + threads).run(train + "again"); w.read("again") != w.read("w") {
			t.Errorf("%s threads give other weights", threads)
		}
	}
	if w.run(train + "other --seed 1"); slices.Equal(w.tensors("other")["out.bias"].Data, w.tensors("w")["out.bias"].Data) {
		t.Error("the seed does not matter")
	}
}

func TestTheBestEpochIsKept(t *testing.T) {
	w := newWorkspace(t, map[string]string{"net.yaml": sides("lr: 0.05, epochs: 500, validation: 0.5, patience: 4"), "d.csv": points(80, 1, 0.6)})
	lines := w.records("kiln train net.yaml --data d.csv --json -o w", "has not fallen since")
	best := lines[len(lines)-5]
	for _, line := range lines {
		if line["validation_loss"] < best["validation_loss"] {
			t.Errorf("%v is better than %v", line, best)
		}
	}
	w.run("kiln train net.yaml --data d.csv -o short --epochs " + strconv.Itoa(int(best["epoch"])))
	if !reflect.DeepEqual(w.tensors("w"), w.tensors("short")) {
		t.Error("the weights are not the best epoch's")
	}

	w.write("net.yaml", sides("lr: 0.01, epochs: 500, target_loss: 0.1"))
	w.write("d.csv", points(80, 1, 0))
	lines = w.records("kiln train net.yaml --data d.csv --test d.csv --json -o w", "reached its target")
	if last := len(lines) - 2; lines[last]["loss"] > 0.1 || lines[last-1]["loss"] <= 0.1 {
		t.Errorf("stopped at %v", lines[last-1:])
	}
}

const straightLine = `input: {shape: [1]}
layers: [{dense: {name: first, units: 1}}, {dense: {name: second, units: 1}}]
loss: mse
train: {optimizer: sgd, batch: 4, epochs: 200, lr: RATE}
`

func TestRegressionAndDivergence(t *testing.T) {
	w := newWorkspace(t, map[string]string{"d.csv": "x,y\n1,100.5\n2,300.5\n3,500.5\n4,700.5\n", "net.yaml": strings.Replace(straightLine, "RATE", "0.1", 1)})
	const train = "kiln train net.yaml --data d.csv --test d.csv --json -o "
	if test := w.records(train + "w")[200]; test["test_rmse"] > 0.1 || math.Abs(test["baseline_rmse"]-223.6) > 0.1 {
		t.Errorf("got %v", test)
	}
	w.write("net.yaml", strings.Replace(straightLine, "RATE", "[0.1, 50]", 1))
	w.fail(train+"kept", "NaN or an infinity", `layer "`, "last good weights are in kept.salvaged")
	// Training on from them fails in its second step, and not in its first.
	w.write("net.yaml", strings.Replace(straightLine, "RATE", "50", 1))
	w.fail(train+"later --init kept.salvaged", "after step 1 ")
}

func TestInitWithAnotherHead(t *testing.T) {
	spec := sides("lr: 0, epochs: 1, validation: 0.1")
	w := newWorkspace(t, map[string]string{
		"net.yaml": spec, "d.csv": points(40, 1, 0),
		"head.yaml": strings.Replace(spec, "units: 2}", "units: 5}", 1), "body.yaml": strings.Replace(spec, "units: 24", "units: 5", 1),
	})
	w.writeFresh("head.yaml", "head")
	w.writeFresh("body.yaml", "body")
	w.run("kiln train net.yaml --data d.csv --seed 3 --init head -o w", "loaded from head: hidden; new: out")
	if !reflect.DeepEqual(w.tensors("w")["hidden.weight"], w.tensors("head")["hidden.weight"]) {
		t.Error("the body was not loaded")
	}
	w.fail("kiln train net.yaml --data d.csv --init body -o w", "body: ", "hidden.weight", "hidden.bias")
}

// stop sends a signal to a run as soon as it has a checkpoint.
func (w *workspace) stop(line, checkpoint string, signal os.Signal) {
	w.Helper()
	command := w.command(line)
	stdout, err := command.StdoutPipe()
	w.must(err)
	w.must(command.Start())
	// While nothing more is read, the pipes fill and hold the run back from its end.
	_, err = stdout.Read(make([]byte, 1))
	w.must(err)
	for tries := 0; !w.exists(checkpoint) && tries < 6000; tries++ {
		time.Sleep(10 * time.Millisecond)
	}
	w.must(command.Process.Signal(signal))
	// timeout(1) sends its signal twice. The second fails if the run has ended already.
	time.Sleep(2 * time.Millisecond)
	_ = command.Process.Signal(signal)
	_, err = io.Copy(io.Discard, stdout)
	w.must(err)
	if err := command.Wait(); err == nil || !w.exists(checkpoint) {
		w.Fatalf("%v: the run ended with %v, or left no checkpoint", signal, err)
	}
	if signal != os.Kill && command.ProcessState.ExitCode() != 130 {
		w.Fatalf("%v: the run did not stop in good order: %v", signal, command.ProcessState)
	}
}

func TestResume(t *testing.T) {
	spec, table := sides("lr: 0.01, schedule: cosine, epochs: 4000, validation: 0.1"), points(600, 1, 0.3)
	w := newWorkspace(t, map[string]string{"net.yaml": spec, "d.csv": table})
	const train = "kiln train net.yaml --data d.csv --json --resume -o "
	w.run(train+"whole", "starting afresh")
	for _, signal := range []os.Signal{os.Kill, os.Interrupt} {
		name := signal.String()
		w.stop(train+name, name+".checkpoint", signal)

		w.write("d.csv", table+"1,2,above\n")
		w.fail(train+name, "the data has changed")
		w.write("d.csv", table)
		w.write("net.yaml", strings.Replace(spec, "0.01", "0.02", 1))
		w.fail(train+name, "the spec has changed")
		w.write("net.yaml", spec+"# a comment changes nothing\n")

		if w.run(train+name, "resuming in epoch"); w.read(name) != w.read("whole") {
			t.Errorf("%v: resuming gives other weights", signal)
		}
	}
	if out := w.run(train+"whole", "finished already"); out != "" || w.read("whole") != w.read("killed") {
		t.Errorf("resuming a finished run printed %q, or changed its weights", out)
	}
}

func TestResumeAnEnsemble(t *testing.T) {
	spec := sides("lr: 0.01, epochs: 1500, folds: 3") + "ensemble: 3\n"
	w := newWorkspace(t, map[string]string{"net.yaml": spec, "d.csv": points(90, 1, 0.3)})
	const train = "kiln train net.yaml --data d.csv --json --resume -o "
	scores := func(out string) string { return out[strings.LastIndex(out, "{"):] }
	whole := w.run(train + "whole")
	w.stop(train+"stopped", "stopped.checkpoint", os.Interrupt)
	resumed := w.run(train+"stopped", "resuming in epoch")
	if w.read("stopped") != w.read("whole") || scores(resumed) != scores(whole) || !strings.Contains(scores(whole), `"validation_samples":90`) {
		t.Errorf("resuming gives other weights, or the scores %s for %s", scores(resumed), scores(whole))
	}
}

func TestBadInputIsExplainedAndDamagesNothing(t *testing.T) {
	w := newWorkspace(t, map[string]string{
		"net.yaml": sides("validation: 0.1"), "d.csv": points(40, 1, 0), "three.csv": points(40, 1, 0) + "1,1,on\n",
		"bare.yaml": "input: {shape: [2]}\nlayers: [{dense: {units: 2}}]\n",
	})
	w.writeFresh("net.yaml", "w")
	w.write("out", w.read("w"))
	w.write("cut", w.read("w")[:400])
	for line, want := range map[string]string{
		"train net.yaml --data missing.csv -o out":                "missing.csv",
		"train net.yaml --data three.csv -o out":                  "3 classes",
		"train net.yaml --data d.csv --test three.csv -o out":     "three.csv",
		"train net.yaml --data d.csv --init cut -o out":           "cut: truncated",
		"train net.yaml --data d.csv --epochs 0 -o out":           "at least 1",
		"train net.yaml --data d.csv -o missing/out":              "cannot write missing/out",
		"train net.yaml --data d.csv -o d.csv":                    "would overwrite an input",
		"train bare.yaml --data d.csv -o out":                     "bare.yaml: training needs",
		"build bare.yaml --weights w -o program":                  `"dense1.weight" is missing`,
		"build net.yaml --weights net.yaml -o program":            "net.yaml: not a safetensors file",
		"gen net.yaml --weights cut -o model":                     "cut: truncated",
		"gen net.yaml --weights w --package not-a-name -o model":  "not-a-name",
		"gen net.yaml --weights w --package model -o out/nothing": "not a directory",
	} {
		w.fail("kiln "+line, want)
	}
	w.with("PATH=").fail("kiln train net.yaml --data d.csv -o out", "the go command is not on PATH")
	w.with("KILN_ISA=z80").fail("kiln train net.yaml --data d.csv -o out", "z80")
	if w.read("out") != w.read("w") || w.exists("model") || w.exists("program") {
		t.Error("an output was touched")
	}
}
