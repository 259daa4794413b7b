package control

import (
	"fmt"

	"kiln/asm/regalloc"
	"kiln/asm/vec"
)

func loopLabel(begin int) string { return fmt.Sprintf("loop%d", begin) }
func doneLabel(begin int) string { return fmt.Sprintf("done%d", begin) }

// loop writes either end of a loop.
func (w *Walker[H]) loop(in *regalloc.Instr) {
	if in.Op == vec.Begin {
		w.open = append(w.open, in.At)
		w.beginLoop(in)
	} else {
		w.endLoop(w.open[len(w.open)-1], in.Loop)
		w.open = w.open[:len(w.open)-1]
	}
	w.ScratchChanged()
}

func (w *Walker[H]) beginLoop(in *regalloc.Instr) {
	begin, loop := in.At, in.Loop
	switch loop.Kind {
	case vec.Counted:
		w.startPointers(begin)
		w.emit.Set(loop.Count, w.frame.Counters[begin])
		w.emit.Mark(loopLabel(begin))
	case vec.Part:
		w.emit.SelectPart(loop.Count, w.frame.Part, doneLabel(begin))
		w.startPointersAt(begin, w.frame.Part)
	case vec.Samples:
		if loop.Resume {
			w.startPointersAt(begin, w.frame.SamplesDone)
		} else {
			w.emit.Set(0, w.frame.SamplesDone)
			w.startPointers(begin)
		}
		w.emit.Mark(loopLabel(begin))
		w.emit.NeedSamples(w.frame.SamplesDone, loop.Count, doneLabel(begin))
	case vec.Flagged:
		w.beginFlagged(in)
	}
}

// startPointers sets a loop's pointers for a counter that starts at 0.
func (w *Walker[H]) startPointers(begin int) {
	for _, id := range w.stepping.OfLoop[begin] {
		w.emit.Copy(w.frame.Pointers[w.stepping.All[id].Parent], w.frame.Pointers[id])
	}
}

// startPointersAt sets a loop's pointers for a counter that starts at first.
func (w *Walker[H]) startPointersAt(begin int, first H) {
	for _, id := range w.stepping.OfLoop[begin] {
		pointer := w.stepping.All[id]
		w.emit.Index(w.frame.Pointers[pointer.Parent], first, WordBytes*pointer.Step, w.frame.Pointers[id])
	}
}

func (w *Walker[H]) endLoop(begin int, loop vec.Loop) {
	if loop.Kind == vec.Flagged {
		w.emit.(FlagEmitter[H]).NextFlag(w.frame.Counters[begin], loopLabel(begin))
	}
	if loop.Kind == vec.Part || loop.Kind == vec.Flagged {
		w.emit.Mark(doneLabel(begin))
		return
	}
	for _, id := range w.stepping.OfLoop[begin] {
		w.emit.Advance(WordBytes*w.stepping.All[id].Step*loop.Stride(), w.frame.Pointers[id])
	}
	if loop.Kind == vec.Counted {
		w.emit.CountDown(w.frame.Counters[begin], loopLabel(begin))
		return
	}
	w.emit.Advance(loop.Count, w.frame.SamplesDone)
	w.emit.Jump(loopLabel(begin))
	w.emit.Mark(doneLabel(begin))
}
