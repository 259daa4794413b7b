package vec

func (b *Builder) loop(header Loop, body func(Index)) {
	var counter Index
	counter.Steps[b.depth] = 1
	b.emit(Instr{Op: Begin, Loop: header})
	b.depth++
	body(counter)
	b.depth--
	b.emit(Instr{Op: End, Loop: header})
}

// Loop runs body for each index from 0 to count-1.
func (b *Builder) Loop(count int, body func(Index)) {
	switch {
	case count == 1:
		body(Index{})
	case count > 1:
		before := b.program.Parts
		b.loop(Loop{Count: count}, body)
		b.program.Parts += (count - 1) * (b.program.Parts - before)
	}
}

// Tiler covers total positions with tiles of a size, and a smaller last one.
// It calls body once for each size of tile, with the tile's first position.
type Tiler func(total, size int, body func(first Index, size int))

// Tiles is the Tiler that runs every tile in turn.
func (b *Builder) Tiles(total, size int, body func(first Index, size int)) {
	tile(b.Loop, total, size, body)
}

// TilesBackward is Tiles with the whole tiles in the opposite order.
func (b *Builder) TilesBackward(total, size int, body func(first Index, size int)) {
	tile(func(count int, body func(Index)) {
		b.Loop(count, func(i Index) { body(At(count-1).Add(i, -1)) })
	}, total, size, body)
}

// Parts is the Tiler that makes each tile a part of the kernel. If a kernel
// has parts, all of its code must be in them. Inside Tiles, each turn has parts of its own.
func (b *Builder) Parts(total, size int, body func(first Index, size int)) {
	tile(func(count int, body func(Index)) {
		b.program.Parts += count
		if count > 0 && !b.counting {
			b.loop(Loop{Kind: Part, Count: count}, body)
		}
	}, total, size, body)
}

func tile(loop func(int, func(Index)), total, size int, body func(Index, int)) {
	loop(total/size, func(i Index) { body(i.Times(size), size) })
	if rest := total % size; rest > 0 {
		loop(1, func(Index) { body(At(total-rest), rest) })
	}
}

// Samples runs through the kernel's samples in groups: as many of the first
// size as there are, then of the next. The last size should be 1.
func (b *Builder) Samples(sizes []int, body func(first Index, size int)) {
	for i, size := range sizes {
		b.loop(Loop{Kind: Samples, Count: size, Resume: i > 0}, func(first Index) { body(first, size) })
	}
}
