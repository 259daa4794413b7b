// Probe runs one experiment on generated networks, which the test adds in networks.go.
// Their weights come on standard input, and the figures go to standard output.
package main

import (
	"encoding/gob"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"

	"kiln/runtime/child/trial/guard"
	"kiln/runtime/engine"
	"kiln/runtime/weights"
)

type network struct {
	name           string
	predict, train []*engine.Program
	tensors        weights.Tensors
}

type recorder func(what string, figure float64)

var experiments = map[string]func(network, recorder){
	"guards": guards, "mode": mode, "subnormals": subnormals, "idle": idle, "callers": callers, "portable": portable,
}

func main() {
	var tensors map[string]weights.Tensors
	must(gob.NewDecoder(os.Stdin).Decode(&tensors))
	figures := map[string]float64{}
	for _, n := range networks {
		n.tensors = tensors[n.name]
		log.SetPrefix(n.name + ": ")
		experiments[os.Args[1]](n, func(what string, figure float64) { figures[n.name+"/"+what] += figure })
	}
	must(gob.NewEncoder(os.Stdout).Encode(figures))
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func (n network) predictor(isa string, threads int) *engine.Predictor {
	p, err := engine.NewPredictor(n.predict, n.tensors, engine.Options{ISA: isa, Threads: threads})
	must(err)
	return p
}

// slices returns room for some samples' results, and samples no larger than scale.
func (n network) slices(samples int, scale float32) (dst, src []float32) {
	random := rand.New(rand.NewPCG(1, uint64(samples)))
	for range samples * n.predict[0].InputSize {
		src = append(src, scale*(2*random.Float32()-1))
	}
	return make([]float32, samples*n.predict[0].OutputSize), src
}

// guards holds that slices at guard pages give the same results, and that the samples stay as they were.
func guards(n network, record recorder) {
	for _, isa := range engine.Supported(n.predict) {
		for _, threads := range []int{1, 3} {
			p := n.predictor(isa, threads)
			for _, samples := range []int{1, 2, 5, 33} {
				want, src := n.slices(samples, 1)
				must(p.Forward(want, src))
				for _, side := range guard.Sides {
					dst, original := n.slices(samples, 1)
					err := guard.Run(map[string][]float32{"dst": dst, "src": src}, side, func(arrays map[string][]float32) {
						must(p.Forward(arrays["dst"], arrays["src"]))
					})
					if err != nil || !slices.Equal(dst, want) || !slices.Equal(src, original) {
						log.Fatalf("%s, %d threads, %d samples, guarded at the %s: other values, or %v", isa, threads, samples, side, err)
					}
					record(fmt.Sprint(isa, "/calls"), 1)
				}
			}
		}
	}
}

// smallest is a variable, so that Go cannot double it while compiling.
var smallest float32 = math.SmallestNonzeroFloat32

// mode gives the bits of a subnormal sum in Go, just after kernels that take such numbers as zero.
func mode(n network, record recorder) {
	runtime.LockOSThread()
	for _, isa := range engine.Supported(n.predict) {
		must(n.predictor(isa, 1).Forward(n.slices(1, 1)))
		record(isa, float64(math.Float32bits(smallest+smallest)))
	}
}
