package control

import "kiln/asm/regalloc"

// FlagEmitter is an Emitter for a set that HasFlags. Its Index changes the scratch register only if the result goes to the stack.
type FlagEmitter[H any] interface {
	// LoadFlags reads those of a loop, and jumps if there are none.
	LoadFlags(begin *regalloc.Instr, to H, otherwise string)
	// FirstFlag puts the number of the lowest flag in the scratch register.
	FirstFlag(flags H)
	// NextFlag clears the lowest flag, and jumps unless that leaves none.
	NextFlag(flags H, label string)
}

// beginFlagged sets the loop's pointers anew in each turn, since its counter leaps.
func (w *Walker[H]) beginFlagged(in *regalloc.Instr) {
	emit, flags := w.emit.(FlagEmitter[H]), w.frame.Counters[in.At]
	emit.LoadFlags(in, flags, doneLabel(in.At))
	w.emit.Mark(loopLabel(in.At))
	numbered := false
	for _, id := range w.stepping.OfLoop[in.At] {
		if !numbered {
			emit.FirstFlag(flags)
		}
		pointer, home := w.stepping.All[id], w.frame.Pointers[id]
		w.emit.Index(w.frame.Pointers[pointer.Parent], w.frame.Scratch, WordBytes*pointer.Step, home)
		numbered = w.emit.InRegister(home)
	}
}
