package vec

import (
	"slices"

	"kiln/asm/target"
)

// Stream is memory to fetch: Count words that are Stride apart.
type Stream struct {
	Start         Address
	Count, Stride int
	Written       bool // so other cores must give up their copies
}

// part returns some words of a stream.
func (s Stream) part(first Index, count int) Stream {
	s.Start, s.Count = s.Start.Add(first, s.Stride), count
	return s
}

// Prefetch asks for a cache line, which need not be mapped.
func (b *Builder) Prefetch(from Address) { b.PrefetchFirst(Stream{Start: from}) }

// PrefetchFirst asks for a stream's first line.
func (b *Builder) PrefetchFirst(s Stream) {
	const reach = 1 << 29 // of a displacement
	in := Instr{Op: Prefetch, Address: s.Start}
	if s.Written {
		in.Imm = 1
	}
	if b.Assembly && s.Start.Offset.Const < reach {
		b.emit(in)
	}
}

// Prefetching runs body, and fetches streams at an even pace through it: a
// processor drops most of a long burst of requests. samples is a guess at their number.
func (b *Builder) Prefetching(streams []Stream, samples int, body func()) {
	start := len(b.program.Code)
	body()
	if b.Assembly && len(streams) > 0 {
		code := slices.Clone(b.program.Code[start:])
		b.program.Code = b.program.Code[:start]
		b.interleave(code, streams, max(samples, 1))
	}
}

// stretch is straight code or one whole loop, and about how many instructions it runs.
type stretch struct {
	code   []Instr
	length int
}

func stretches(code []Instr, samples int) (all []stretch, length int) {
	for len(code) > 0 {
		s := firstStretch(code, samples)
		all, length, code = append(all, s), length+s.length, code[len(s.code):]
	}
	return all, length
}

func firstStretch(code []Instr, samples int) stretch {
	end := 0
	if code[0].Op != Begin {
		for end < len(code) && code[end].Op != Begin {
			end++
		}
		return stretch{code[:end], end}
	}
	for depth := 1; depth > 0; {
		end++
		switch code[end].Op {
		case Begin:
			depth++
		case End:
			depth--
		}
	}
	_, body := stretches(code[1:end], samples)
	return stretch{code[:end+1], body * code[0].Loop.turns(samples)}
}

func (l Loop) turns(samples int) int {
	switch {
	case l.Kind != Samples:
		return l.Count
	case l.Resume: // it takes a few that are left
		return 0
	}
	return max(1, samples/l.Count)
}

// interleave emits code, and gives each stretch its share of each stream.
func (b *Builder) interleave(code []Instr, streams []Stream, samples int) {
	all, length := stretches(code, samples)
	done := 0
	for _, s := range all {
		var shares []Stream
		for _, whole := range streams {
			first, end := whole.Count*done/max(length, 1), whole.Count*(done+s.length)/max(length, 1)
			if end > first {
				shares = append(shares, whole.part(At(first), end-first))
			}
		}
		done += s.length
		switch first := s.code[0]; {
		case first.Op != Begin:
			b.interleaveStraight(s.code, lines(shares))
		case first.Loop.Kind == Flagged: // its turns are not known, so it cannot pace anything
			for _, line := range lines(shares) {
				b.PrefetchFirst(line)
			}
			b.program.Code = append(b.program.Code, s.code...)
		default:
			b.interleaveLoop(s.code, shares, samples)
		}
	}
}

func (b *Builder) interleaveLoop(code []Instr, streams []Stream, samples int) {
	header, total := code[0].Loop, 0
	counts := header.turns(samples) * header.Stride()
	for _, s := range streams {
		total += s.Count * min(s.Stride, target.LineWords) / target.LineWords
	}
	var paced, atOnce []Stream
	for _, s := range streams {
		if total > b.PrefetchBurst && 2*s.Count > counts {
			paced = append(paced, s)
		} else {
			atOnce = append(atOnce, s)
		}
	}
	for _, line := range lines(atOnce) {
		b.PrefetchFirst(line)
	}
	b.loop(header, func(counter Index) {
		for i, s := range paced {
			each := (s.Count + counts - 1) / counts
			paced[i] = s.part(counter.Times(each), each*header.Stride())
		}
		b.interleave(code[1:len(code)-1], paced, samples)
	})
}

// lines cuts streams into their cache lines.
func lines(streams []Stream) (all []Stream) {
	for _, s := range streams {
		for i := 0; i < s.Count; i += max(1, target.LineWords/s.Stride) {
			all = append(all, s.part(At(i), 1))
		}
	}
	return all
}

// shortSection is the length up to which a section's fetches all come before it, so that its copies stay alike.
const shortSection = 128

func (b *Builder) interleaveStraight(code []Instr, lines []Stream) {
	done, outer := 0, b.section
	for first := 0; first < len(code); {
		end := first + 1
		for end < len(code) && code[end].Section == code[first].Section {
			end++
		}
		short := end-first <= shortSection && len(lines)*(end-first) <= len(code)*b.PrefetchBurst/2
		for i := first; i < end; i++ {
			due := i + 1
			if b.section = code[i].Section; short {
				due, b.section = end, outer
			}
			for ; done*len(code) < due*len(lines); done++ {
				b.PrefetchFirst(lines[done])
			}
			b.section = code[i].Section
			b.emit(code[i])
		}
		first = end
	}
	b.section = outer
}
