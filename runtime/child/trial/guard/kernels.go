//go:build linux || darwin

package guard

import (
	"io"
	"math"
	"reflect"
	"runtime"
	"unsafe"

	"kiln/runtime/child/requests"
)

// Scratch names the array that holds nothing but NaNs when each part of a kernel starts.
const Scratch = "scratch"

// Request asks a child process to run some of its kernels, one after another.
type Request struct {
	Calls   []Call
	Samples int
	Arrays  map[string][]uint32 // as bits, which gob leaves alone
	Side    Side                // End also runs the parts last first
}

// Call is a kernel, and the array that each of its arguments points to.
type Call struct {
	Kernel, Parts int
	Args          []string
}

// Response holds the arrays as the kernels left them.
type Response struct {
	Arrays map[string][]uint32
	Error  string
}

// Serve answers requests until there are no more. Each kernel is a
// func(pointers..., samples, part int).
func Serve(kernels []any, in io.Reader, out io.Writer) error {
	runtime.LockOSThread() // the floating-point mode is the thread's
	return requests.Serve(in, out, func(r Request) Response {
		flushed := flushesSubnormals() // only after a fault
		err := Run(r.Arrays, r.Side, func(arrays map[string][]uint32) {
			for _, call := range r.Calls {
				r.run(reflect.ValueOf(kernels[call.Kernel]), call, arrays)
			}
		})
		response := Response{Arrays: r.Arrays}
		if err != nil {
			response.Error = err.Error()
		} else if flushesSubnormals() != flushed {
			response.Error = "the floating-point mode was not restored"
		}
		return response
	})
}

func (r Request) run(kernel reflect.Value, call Call, arrays map[string][]uint32) {
	var args []reflect.Value
	for _, name := range call.Args {
		args = append(args, reflect.ValueOf((*float32)(unsafe.Pointer(&arrays[name][0]))))
	}
	for part := range call.Parts {
		if r.Side == End {
			part = call.Parts - 1 - part
		}
		scratch := arrays[Scratch]
		for i := range scratch {
			scratch[i] = math.Float32bits(float32(math.NaN()))
		}
		kernel.Call(append(args, reflect.ValueOf(r.Samples), reflect.ValueOf(part)))
	}
}

var subnormal float32 = math.SmallestNonzeroFloat32

//go:noinline
func flushesSubnormals() bool { return math.Float32bits(subnormal*3) == 0 }
