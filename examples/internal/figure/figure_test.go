package figure

import (
	"os"
	"strings"
	"testing"

	"kiln/examples/internal/lab"
)

func TestOneEpochIsDrawn(t *testing.T) {
	t.Chdir(t.TempDir())
	runs := []lab.Run{{Epochs: []lab.Epoch{{Epoch: 1, Loss: 0.3}}}}
	for _, p := range []Plot{New("plain", "", ""), New("logarithmic", "", "").LogX().LogY()} {
		p.Epochs(Series{}, runs, lab.Loss)
		Save(1, p)
		if p.X.Min >= 1 || p.X.Max <= 1 || p.Y.Min >= 0.3 || p.Y.Max <= 0.3 {
			t.Errorf("%s: the axes run from %g to %g, and from %g to %g", p.Title.Text, p.X.Min, p.X.Max, p.Y.Min, p.Y.Max)
		}
	}
	if _, err := os.Stat("figure.png"); err != nil {
		t.Error(err)
	}
}

func TestALogarithmicAxisRefusesZero(t *testing.T) {
	p := New("", "epoch", "error").LogY()
	p.Line(Series{}, Count(2), []float64{1, 0})
	if err := fitLogarithmic(&p.Y); err == nil || !strings.Contains(err.Error(), `"error"`) {
		t.Errorf("got %v", err)
	}
}
