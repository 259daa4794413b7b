//go:build linux || darwin

package kernel_test

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"kiln/asm/kernel"
	"kiln/asm/target"
	"kiln/gen/check/harness"
	"kiln/gen/compiler/codegen"
	"kiln/gen/emit/toolchain"
	"kiln/runtime/child/trial/guard"
)

var seed = flag.Uint64("seed", 1, "decides the shapes that are not swept")

var qemu = flag.String("qemu", "", "an arm64 processor to emulate, such as cortex-a72")

// inGrid cuts a family's last kernel through the image and the filters at once.
func inGrid(pose func(*problem)) func(*problem) {
	return func(p *problem) {
		pose(p)
		grain := p.kernels[len(p.kernels)-1].(kernel.Core).Traits().Grain
		p.schedule.Grid, p.schedule.Sequential = [4]int{0, p.between(1, 3) * grain[0], p.between(1, 3) * grain[1], p.between(1, 2) * p.Lanes}, true
	}
}

// inItsOwnParts has a family's kernel cut itself for many cores.
func inItsOwnParts(pose func(*problem)) func(*problem) {
	return func(p *problem) {
		pose(p)
		p.schedule = p.kernels[0].(kernel.Core).Split(p.Set, 64)
	}
}

// broadWindow has enough weights to be cut on every axis.
func broadWindow(p *problem) geometry {
	return square(3, 3, p.between(1, 3), p.between(60, 130), p.between(40, 140))
}

// family is a kind of case. Go compiles slowly, so the portable set gets fewer of each.
type family struct {
	name               string
	assembly, portable int
	pose               func(*problem)
}

var floatFamilies = []family{
	{"dense", 28, 7, dense},
	{"register tile", 34, 7, registerTile},
	{"conv", 28, 7, conv(plainWindow)},
	{"stacked conv", 20, 0, conv(stackedWindow)},
	{"stacked weight gradient", 20, 0, weightGradient(stackedWindow)},
	{"dense gradient", 14, 0, denseGradient},
	{"grouped conv", 8, 3, conv(groupedWindow)},
	{"depthwise conv", 14, 4, conv(depthwiseWindow)},
	{"conv in subgrids", 14, 4, conv(subgridWindow)},
	{"repeated conv", 9, 3, conv(repeatedWindow)},
	{"conv in pairs of columns", 12, 0, conv(pairedWindow)},
	{"depthwise conv in pairs of columns", 6, 0, conv(pairedDepthwiseWindow)},
	{"conv beyond the cache", 3, 3, largeConv},
	{"weight gradient", 28, 7, weightGradient(plainWindow)},
	{"dense weight gradient", 7, 2, weightGradient(denseWindow)},
	{"grouped weight gradient", 8, 3, weightGradient(groupedWindow)},
	{"depthwise weight gradient", 14, 3, weightGradient(depthwiseWindow)},
	{"weight gradient in pairs of columns", 12, 0, weightGradient(pairedSingleWindow)},
	{"depthwise weight gradient in pairs of columns", 6, 0, weightGradient(pairedDepthwiseWindow)},
	{"weight gradient in bands", 2, 1, weightGradient(wideWindow)},
	{"winograd", 21, 7, winograd(tiledWindow)},
	{"winograd in pieces", 14, 2, winograd(piecedWindow)},
	{"winograd in subgrids", 8, 1, winograd(piecedSubgrids)},
	{"winograd gradient in pieces", 14, 2, winogradGradient(piecedWindow)},
	{"grouped winograd", 4, 1, winograd(tiledGroups)},
	{"grouped winograd gradient", 4, 1, winogradGradient(tiledGroups)},
	{"grouped winograd gradient in a grid of parts", 2, 1, inItsOwnParts(winogradGradient(tiledGroups))},
	{"winograd in phases", 8, 2, winograd(dilatedSignal)},
	{"winograd gradient in phases", 8, 2, winogradGradient(dilatedSignal)},
	{"winograd on planes", 10, 2, winograd(planarWindow)},
	{"winograd gradient on planes", 10, 2, winogradGradient(planarWindow)},
	{"winograd beyond the cache", 2, 1, winograd(deepTiledWindow)},
	{"winograd on raw weights", 14, 4, rawWinograd},
	{"conv in a grid of parts", 7, 2, inGrid(conv(plainWindow))},
	{"winograd in a grid of parts", 7, 1, inGrid(winograd(tiledWindow))},
	{"weight gradient in a grid of parts", 7, 2, inItsOwnParts(weightGradient(broadWindow))},
	{"winograd gradient in a grid of parts", 2, 1, inItsOwnParts(winogradGradient(deepTiledWindow))},
	{"winograd gradient", 21, 7, winogradGradient(tiledWindow)},
	{"winograd gradient beyond the cache", 2, 1, winogradGradient(deepTiledWindow)},
	{"dense of varying rows", 7, 1, varyingDense},
	{"attention", 6, 2, attention},
	{"attention gradient", 6, 2, attentionGradient},
	{"step product", 7, 2, stepProduct},
	{"step formulas", 4, 1, stepFormulas},
	{"pool", 28, 8, pool},
	{"long mean", 2, 1, longMean},
	{"pool gradient", 28, 8, poolGradient},
	{"gathered pool gradient", 14, 3, gatheredPoolGradient},
	{"map", 28, 7, elementwise},
	{"map over weights", 7, 3, update},
	{"map across channels", 28, 4, across},
	{"transpose", 28, 4, transpose},
	{"spills", 3, 1, spills},
	{"function", len(functions), len(functions), accuracy},
}

// familiesOf leaves float32 to the sets that the others only add to.
func familiesOf(set target.Set) []family {
	switch {
	case set.BF16:
		return bfloat16Families
	case set.VNNI, set.SDOT:
		return integerFamilies
	}
	families := slices.Concat(floatFamilies, integerFamilies)
	if set.AddsPerCycle > 0 {
		families = append(families, fastInnerFamilies...)
	}
	if set.HasFlags() {
		families = append(families, skippingFamilies...)
	}
	return families
}

// TestKernels holds every family against plain float64 loops, with each buffer
// starting, and then ending, at a guard page.
func TestKernels(t *testing.T) { checkKernels(t, harness.Processor(*qemu), target.All) }

func checkKernels(t *testing.T, processor harness.Processor, sets []target.Set) {
	var p program
	var cases []testCase
	for _, set := range sets {
		if processor.Runs(set.Name) {
			cases = append(cases, p.addCases(t, set.Tuned("zen"))...)
		}
	}
	run := p.start(t, processor)
	for _, c := range cases {
		t.Run(fmt.Sprintf("%s/%s/%d", c.set.Name, c.name, c.number), func(t *testing.T) { c.check(t, run) })
	}
}

type testCase struct {
	family
	set     target.Set
	number  int
	calls   []guard.Call
	counts  []int // of samples
	scratch int
}

func (c testCase) problem(samples int) *problem {
	p := newProblem(c.set, c.name, c.number, samples)
	c.pose(p)
	return p
}

func (c testCase) check(t *testing.T, run func(guard.Request) (guard.Response, error)) {
	for _, samples := range c.counts {
		p := c.problem(samples)
		p.solve()
		arrays := map[string][]uint32{}
		for _, a := range p.arrays {
			arrays[a.Name] = a.memory
		}
		if c.scratch > 0 {
			arrays[guard.Scratch] = make([]uint32, c.scratch)
		}
		for _, side := range guard.Sides {
			response, err := run(guard.Request{Calls: c.calls, Samples: samples, Arrays: arrays, Side: side})
			for _, a := range p.arrays {
				if err == nil {
					err = a.compare(response.Arrays[a.Name])
				}
			}
			if err != nil {
				t.Fatalf("%d samples, guarded at the %s: %v\n%+v\n%+v", samples, side, err, p.schedule, p.kernels)
			}
		}
	}
}

// program is the source of the one child process that holds every kernel.
type program struct {
	files   toolchain.Files
	kernels []string
}

func (p *program) addCases(t *testing.T, set target.Set) (cases []testCase) {
	backend := codegen.NewBackend(set, set.Name, codegen.Package{Engine: toolchain.Engine})
	for _, f := range familiesOf(set) {
		count := f.portable
		if set.Assembly {
			count = f.assembly
		}
		for number := range count {
			c := testCase{family: f, set: set, number: number}
			posed := c.problem(0)
			c.counts = posed.sampleCounts()
			for _, d := range posed.kernels {
				code := kernel.Generate(set, d, posed.schedule)
				if parts := kernel.Parts(set, d, posed.schedule); parts != code.Parts {
					t.Errorf("%s %d: counted %d parts, and made %d", f.name, number, parts, code.Parts)
				}
				call, name := guard.Call{Kernel: len(p.kernels), Parts: code.Parts}, fmt.Sprint("kernel", len(p.kernels))
				for _, buffer := range code.Buffers {
					array, _ := buffer.(string)
					call.Args = append(call.Args, cmp.Or(array, guard.Scratch))
				}
				backend.Add(name, fmt.Sprintf("%s is %s %d.", name, f.name, number), code.Program)
				p.kernels, c.calls, c.scratch = append(p.kernels, name), append(c.calls, call), max(c.scratch, code.Scratch)
			}
			cases = append(cases, c)
		}
	}
	sources, err := backend.Sources("main")
	if err != nil {
		t.Fatal(err)
	}
	if p.files == nil {
		p.files = toolchain.Files{}
	}
	for suffix, source := range sources {
		p.files[set.Name+suffix] = source
	}
	return cases
}

const mainSource = `package main

import (
	"log"
	"os"

	"kiln/runtime/child/trial/guard"
)

func main() {
	if err := guard.Serve([]any{%s}, os.Stdin, os.Stdout); err != nil {
		log.Fatal(err)
	}
}
`

func (p *program) start(t *testing.T, processor harness.Processor) func(guard.Request) (guard.Response, error) {
	p.files["main.go"] = fmt.Appendf(nil, mainSource, strings.Join(p.kernels, ", "))
	child, err := processor.NewChild(p.files, t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(child.Close)
	return func(request guard.Request) (response guard.Response, err error) {
		if err := child.Call(request, &response); err != nil || response.Error == "" {
			return response, err
		}
		return response, errors.New(response.Error)
	}
}

// sampleCounts leaves every kind of remainder after the kernel's groups of samples.
func (p *problem) sampleCounts() []int {
	if p.counts != nil {
		return p.counts
	}
	microbatch := max(p.schedule.Microbatch, 1)
	counts := []int{1, max(1, microbatch-1), microbatch, microbatch + 1, 2*microbatch + 5}
	slices.Sort(counts)
	return slices.Compact(counts)
}
