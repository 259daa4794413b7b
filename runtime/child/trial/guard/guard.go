//go:build linux || darwin

// Package guard lets tests run generated code on memory that lies against an
// inaccessible page, so that a stray read or write cannot go unnoticed.
package guard

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"syscall"
	"unsafe"
)

// Side is the end of an array that touches a guard page.
type Side string

// The sides.
const (
	Start Side = "start"
	End   Side = "end"
)

// Sides lists both.
var Sides = []Side{Start, End}

// moat is how far on either side of an array an access is caught.
const moat = 1 << 20

// Run calls work with guarded copies of arrays, and copies them back. A fault on
// the calling goroutine becomes an error that says which array was overrun.
func Run[T float32 | uint32](arrays map[string][]T, side Side, work func(map[string][]T)) (err error) {
	guarded, page := map[string][]T{}, os.Getpagesize()
	for name, values := range arrays {
		size := (4*len(values) + page - 1) / page * page
		memory, failed := syscall.Mmap(-1, 0, moat+size+moat, syscall.PROT_NONE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
		if failed != nil {
			return failed
		}
		defer func() { err = errors.Join(err, syscall.Munmap(memory)) }()
		if err := syscall.Mprotect(memory[moat:][:size], syscall.PROT_READ|syscall.PROT_WRITE); err != nil {
			return err
		}
		first := moat
		if side == End {
			first += size - 4*len(values)
		}
		guarded[name] = unsafe.Slice((*T)(unsafe.Pointer(&memory[first])), len(values))
		copy(guarded[name], values)
	}
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			err = blame(cause, guarded)
		}
	}()
	work(guarded)
	for name, values := range arrays {
		copy(values, guarded[name])
	}
	return nil
}

func blame[T any](cause any, arrays map[string][]T) error {
	if fault, ok := cause.(interface{ Addr() uintptr }); ok {
		for name, values := range arrays {
			word := int(fault.Addr()-uintptr(unsafe.Pointer(&values[0]))) / 4
			if word >= -moat/4 && word < len(values)+moat/4 {
				return fmt.Errorf("fault at word %d of %q, which has %d", word, name, len(values))
			}
		}
	}
	return fmt.Errorf("panic: %v", cause)
}
