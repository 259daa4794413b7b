package recordings

import (
	"math"
	"math/rand/v2"
	"slices"

	"kiln/runtime/data"
	"kiln/runtime/data/sounds"
	"kiln/runtime/order"
)

// Survey is what some of the recordings show.
type Survey struct {
	Sound   data.Sound // that suits them
	Typical float64    // seconds
	Longer  float64    // the share that have more to hear than a spectrogram holds
}

// Describe listens to files from all over a list. The spectrogram that it chooses holds most of
// them whole, and only frequencies that all have, so that a file's rate cannot give its class away.
func Describe(files []string) (*Survey, error) {
	const mostFiles, enoughSeconds, longest, shortest, highest = 400, 3000, 10, 0.2, 10000
	var lengths []float64
	top, heard := float64(highest), 0.0
	for i, file := range rand.New(rand.NewPCG(1, 1)).Perm(len(files))[:min(len(files), mostFiles)] {
		err := withRecording(files[file], func(r sounds.Recording) error {
			seconds, err := sounds.Audible(r, min(r.TopHz(), highest))
			if err == nil {
				lengths, top, heard = append(lengths, seconds), min(top, r.TopHz()), heard+r.Seconds()
			}
			return err
		})
		if err != nil {
			return nil, err
		}
		if heard > enoughSeconds && i >= mostFiles/10 {
			break
		}
	}
	slices.Sort(lengths)
	seconds := min(max(math.Ceil(10*lengths[len(lengths)*19/20])/10, shortest), longest)
	held, _ := slices.BinarySearch(lengths, math.Nextafter(seconds, math.Inf(1)))
	return &Survey{data.Sound{Seconds: seconds, TopHz: math.Floor(top)}, order.Median(lengths), 1 - float64(held)/float64(len(lengths))}, nil
}
