package report

import (
	"cmp"
	"math"

	"kiln/runtime/model/score"
)

// mistake is a wrong prediction, in words.
type mistake struct {
	row         int
	size        float64
	truth, said string
}

func worseFirst(a, b mistake) int {
	return cmp.Or(cmp.Compare(b.size, a.size), cmp.Compare(a.row, b.row))
}

// mistakeIn measures a wrong class by its probability, and other predictions by their worst value.
func mistakeIn(o score.Outcome, classes []string) (m mistake, wrong bool) {
	if o.Map != nil {
		return m, false
	}
	if o.TrueClass >= 0 {
		if o.Class == o.TrueClass {
			return m, false
		}
		return mistake{o.Row, float64(o.Probability), classes[o.TrueClass], o.Label + ", " + percent(float64(o.Probability))}, true
	}
	predicted, worst := o.Values, 0
	if predicted == nil {
		predicted = o.Scores
	}
	for k, value := range predicted {
		if miss := math.Abs(float64(value - o.TrueValues[k])); miss > m.size {
			m.size, worst = miss, k
		}
	}
	m.row, m.truth, m.said = o.Row, number(float64(o.TrueValues[worst])), number(float64(predicted[worst]))
	if o.Values != nil {
		return m, m.size > 0
	}
	m.truth, m.said = classes[worst]+": "+m.truth, classes[worst]+": "+m.said
	return m, m.size > 0.5
}

func (s *study) showMistakes(title string, mistakes []mistake) []figure {
	if mistakes == nil {
		return nil
	}
	if !s.model.Encoding().TakesImages() {
		t := &table{Head: []string{"sample", "true", "predicted"}}
		for _, m := range mistakes[:min(len(mistakes), mostMistakes/2)] {
			t.Rows = append(t.Rows, cells(s.judged.nameOf(m.row), m.truth, m.said))
		}
		return []figure{{Title: title, Table: t}}
	}
	f := figure{Title: title, Wide: true, Note: "The truth, then what the network said. A sure mistake is sometimes a wrong label."}
	for _, m := range mistakes {
		p := newPicture(s.drawSample(s.judged.sample(m.row)), s.judged.nameOf(m.row), 112)
		p.Title, p.Note = m.truth, "taken for "+m.said
		f.Pictures = append(f.Pictures, p)
	}
	return []figure{f}
}
