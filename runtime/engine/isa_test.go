package engine

import (
	"runtime"
	"slices"
	"testing"

	"golang.org/x/sys/cpu"
)

// pretend gives the processor no AVX-512, and AVX2 or not, for one test.
func pretend(t *testing.T, avx2 bool) {
	if runtime.GOARCH == "arm64" {
		t.Skip("NEON cannot be hidden")
	}
	actual := cpu.X86
	t.Cleanup(func() { cpu.X86 = actual })
	cpu.X86.HasAVX512F, cpu.X86.HasAVXVNNI, cpu.X86.HasAVX2, cpu.X86.HasFMA, cpu.X86.HasBMI1 = false, false, avx2, true, true
}

func TestChoiceOfKernels(t *testing.T) {
	all := []*Program{{ISA: "generic"}, {ISA: "avx512"}, {ISA: "avx2"}}
	for _, c := range []struct {
		avx2                           bool
		environment, option, want, err string
	}{
		{avx2: true, want: "avx2"},
		{avx2: false, want: "generic"},
		{avx2: true, environment: "auto", want: "avx2"},
		{avx2: true, environment: "Generic", want: "generic"},
		{avx2: true, environment: "generic", option: "AVX2", want: "avx2"},
		{avx2: true, environment: "avx512", err: "cannot run the avx512 kernels"},
		{avx2: false, option: "avx2", err: "cannot run the avx2 kernels"},
		{avx2: true, environment: "sse9", err: `"sse9": KILN_ISA takes auto, `},
	} {
		pretend(t, c.avx2)
		t.Setenv("KILN_ISA", c.environment)
		chosen, chooseErr := Choose(c.option)
		p, err := NewPredictor(all, nil, Options{ISA: c.option})
		if c.err != "" {
			_, programErr := Options{ISA: c.option}.Program(all)
			for _, err := range []error{chooseErr, err, programErr} {
				wantError(t, err, c.err)
			}
		} else if err != nil || chosen != c.want || p.ISA() != c.want {
			t.Errorf("%+v: chose %q, error %v", c, chosen, err)
		}
	}
}

func TestKernelsThatTheBuildLacks(t *testing.T) {
	pretend(t, true)
	t.Setenv("KILN_ISA", "")
	programs := []*Program{{ISA: "generic"}, {ISA: "avx512"}}
	if got := Supported(programs); !slices.Equal(got, []string{"generic"}) {
		t.Errorf("supported: %v", got)
	}
	_, err := NewPredictor(programs, nil, Options{ISA: "avx2"})
	wantError(t, err, "no avx2 kernels")
	_, err = NewPredictor(programs[1:], nil, Options{})
	wantError(t, err, "no usable kernels")
}
