package tables

import "slices"

// footerRows is how near the end a row of totals or averages is, with room for the deviations or extremes that may follow.
const footerRows = 4

// suspect is a row that is held back, since it or one above it may belong to a footer.
type suspect struct {
	record
	faultIfLast error
}

// sift passes a row on, once it is known to be no part of a footer.
func (w *walk) sift(r record) error {
	fault := w.judgeRow(&r)
	if fault == nil && len(w.held) == 0 {
		return w.pass(r)
	}
	r.cells, r.exact = slices.Clone(r.cells), slices.Clone(r.exact)
	w.held = append(w.held, suspect{r, fault})
	for len(w.held) > footerRows || len(w.held) > 0 && w.held[0].faultIfLast == nil {
		first := w.held[0]
		if w.held = w.held[1:]; first.faultIfLast != nil {
			w.summary.read(first.cells)
			w.summary.enter()
		}
		if err := w.pass(first.record); err != nil {
			return err
		}
	}
	return nil
}

// judgeRow says what a row would be in a footer, or else enters it in the summary. A row that is no sample anywhere gets its fault at once.
func (w *walk) judgeRow(r *record) error {
	if w.summary == nil || r.fault != nil || len(r.cells) == 0 {
		return nil
	}
	switch w.summary.read(r.cells); {
	case isTotal(r.cells[0]) && w.summary.isOutsized(): // a subtotal, or sums that went stale when rows were changed
		r.fault = errTotals
		return nil
	case w.summary.holdsTotals():
		return errTotals
	case (w.areSamples || len(w.held) > 0) && w.summary.holdsAverages(): // one may well ask about the average case
		return errAverages
	}
	w.summary.enter()
	return nil
}

// passFooter passes on the rows that are still held at the table's end.
func (w *walk) passFooter() error {
	for _, s := range w.held {
		if s.faultIfLast != nil {
			s.fault = s.faultIfLast
		}
		if err := w.pass(s.record); err != nil {
			return err
		}
	}
	return nil
}
