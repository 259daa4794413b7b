package passes

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestTimelineTakesTheLowestFreeWords(t *testing.T) {
	const moments = 37
	random, line := rand.New(rand.NewPCG(1, 2)), &timeline{time: interval{0, moments - 1}}
	var taken []lease
	for range 200 {
		first, size := random.IntN(moments), 1+random.IntN(9)
		life := interval{first, first + random.IntN(moments-first)}
		want := interval{0, size - 1}
		for slices.ContainsFunc(taken, func(l lease) bool { return l.life.overlaps(life) && l.words.overlaps(want) }) {
			want = interval{want.first + 1, want.last + 1}
		}
		if got := line.take(size, life); got != want.first {
			t.Fatalf("%d words for %v are at %d, want %d", size, life, got, want.first)
		}
		taken = append(taken, lease{words: want, life: life})
	}
}
