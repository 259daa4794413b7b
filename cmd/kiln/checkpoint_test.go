//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestARerunWithoutResumeLosesNoCheckpoint(t *testing.T) {
	w := newWorkspace(t, map[string]string{
		"net.yaml": sides("lr: 0.01, epochs: 4000, validation: 0.1"), "d.csv": points(100, 1, 0.3), "notes.checkpoint": "mine",
	})
	const train = "kiln train net.yaml --data d.csv --json -o "
	w.stop(train+"w", "w.checkpoint", syscall.SIGTERM)
	saved := w.read("w.checkpoint")

	w.run(train+"w --epochs 3", "it is kept")
	w.run(train+"w --epochs 3 --resume", "finished already")
	w.stop(train+"w --seed 1", "w.checkpoint", os.Interrupt)
	w.run(train+"w --seed 1 --resume", "resuming in epoch")
	if w.read("w.checkpoint") != saved {
		t.Fatal("another run replaced the checkpoint")
	}

	w.run(train+"w", "resuming in epoch")
	w.run(train + "notes")
	if left, _ := filepath.Glob(w.path("*checkpoint*")); w.read("w") != w.read("notes") || len(left) != 1 || w.read("notes.checkpoint") != "mine" {
		t.Errorf("the weights differ from an uninterrupted run's, or the checkpoints left are wrong: %v", left)
	}
}

func TestRoomForTheWeightsButNotTheCheckpoint(t *testing.T) {
	w := newWorkspace(t, map[string]string{
		"net.yaml": sides("epochs: 5, validation: 0.1"), "d.csv": points(100, 1, 0),
		"limit": `ulimit -f "$1"; shift; exec "$@"`, // in blocks of 512 bytes
	})
	kiln, _ := os.Executable()
	train := kiln + " train net.yaml --data d.csv -o "
	w.run(train + "roomy")
	blocks := len(w.read("roomy"))/512 + 1
	w.run(fmt.Sprintf("sh limit %d %stight", blocks, train), "goes on without this checkpoint")
	if w.read("tight") != w.read("roomy") {
		t.Error("the weights differ")
	}
	stdout, stderr, err := w.try("sh limit 1 " + train + "none")
	if err == nil || strings.Contains(stdout, "epoch") || !strings.Contains(stderr, "cannot write none: ") || len(w.contents()) != 5 {
		t.Errorf("with no room for the weights, the run did not end at once and cleanly: %v\n%s%s", err, stdout, stderr)
	}
}
