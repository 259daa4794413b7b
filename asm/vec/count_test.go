package vec

import (
	"testing"

	"kiln/asm/target"
)

func TestMultipliesCountsEveryPartAndEveryGroupOfSamples(t *testing.T) {
	b := NewBuilder(target.AVX2)
	memory := b.Pointer("memory")
	b.Parts(5, 2, func(_ Index, columns int) {
		b.Samples([]int{4, 1}, func(_ Index, rows int) {
			x := b.Load(memory)
			b.Loop(3, func(Index) {
				for range rows * columns {
					b.Update(x, MulAdd, x, x, x)
				}
				b.Update(x, Add, x, x)
			})
			b.Store(memory, b.Do(Mul, x, x))
		})
	})
	program, _ := b.Finish()
	// Ten samples are two groups of four and two of one, in each of three parts.
	if got, want := program.Multiplies(10), 10*5*3+4*3; got != want {
		t.Errorf("counted %d, and the kernel runs %d", got, want)
	}
}
