package vec

import "slices"

// LineWords is the size of a cache line.
const LineWords = 16

// shortBurst is how many lines may be asked for at once.
const shortBurst = 16

// Stream is memory to fetch: Count words that are Stride apart.
type Stream struct {
	Start         Address
	Count, Stride int
}

// Prefetch asks for a cache line, which need not be mapped.
func (b *Builder) Prefetch(from Address) {
	const reach = 1 << 29 // of a displacement
	if b.Assembly && from.Offset.Const < reach {
		b.emit(Instr{Op: Prefetch, Address: from})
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
		switch end++; code[end].Op {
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
				shares = append(shares, Stream{whole.Start.Plus(first * whole.Stride), end - first, whole.Stride})
			}
		}
		if done += s.length; s.code[0].Op == Begin {
			b.interleaveLoop(s.code, shares, samples)
		} else {
			b.interleaveStraight(s.code, lines(shares))
		}
	}
}

func (b *Builder) interleaveLoop(code []Instr, streams []Stream, samples int) {
	header, total := code[0].Loop, 0
	counts := header.turns(samples) * header.Stride()
	for _, s := range streams {
		total += s.Count * min(s.Stride, LineWords) / LineWords
	}
	var paced, atOnce []Stream
	for _, s := range streams {
		if total > shortBurst && 2*s.Count > counts {
			paced = append(paced, s)
		} else {
			atOnce = append(atOnce, s)
		}
	}
	for _, line := range lines(atOnce) {
		b.Prefetch(line)
	}
	b.loop(header, func(counter Index) {
		for i, s := range paced {
			each := (s.Count + counts - 1) / counts
			paced[i] = Stream{s.Start.Add(counter, each*s.Stride), each * header.Stride(), s.Stride}
		}
		b.interleave(code[1:len(code)-1], paced, samples)
	})
}

func lines(streams []Stream) (all []Address) {
	for _, s := range streams {
		for word := 0; word < s.Count*s.Stride; word += max(s.Stride, LineWords) {
			all = append(all, s.Start.Plus(word))
		}
	}
	return all
}

func (b *Builder) interleaveStraight(code []Instr, lines []Address) {
	done := 0
	for i, in := range code {
		for ; done*len(code) < (i+1)*len(lines); done++ {
			b.Prefetch(lines[done])
		}
		b.emit(in)
	}
}
